//===- Host.h - Code and buffers in this process ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_HOST_H
#define ATOMICX_LIB_RUNTIME_HOST_H

#include "atomicx/Runtime/Launch.h"

#include "llvm/Support/MemAlloc.h"

namespace llvm {
class Value;
namespace orc {
class LLJIT;
} // namespace orc
} // namespace llvm

namespace mlir::atomicx {

/// What NVIDIA's chips give a thread.
constexpr uint64_t maxPrivateBytes = 512 << 10;

/// The size of `object`, if it is a buffer of a fixed size on the stack.
std::optional<uint64_t> getPrivateSize(const llvm::Value *object);

/// Zeroed, aligned bytes.
class Allocation {
public:
  explicit Allocation(size_t size)
      : bytes(static_cast<char *>(llvm::safe_calloc(size + 2 * alignment, 1))) {
  }

  char *data() const {
    return bytes.get() +
           llvm::offsetToAlignedAddr(bytes.get(), llvm::Align(alignment));
  }
  uint64_t address() const { return reinterpret_cast<uint64_t>(data()); }

  /// As the GPU allocators align.
  static constexpr size_t alignment = 256;

private:
  std::unique_ptr<char, llvm::FreeDeleter> bytes;
};

/// Aligned copies of a launch's buffers, which are copied back at the end.
class HostBuffers {
public:
  explicit HostBuffers(Launch &launch);
  ~HostBuffers();

  ArrayRef<uint64_t> getAddresses() const { return addresses; }
  void **getParameters() { return parameters.data(); }

private:
  Launch &launch;
  std::vector<Allocation> allocations;
  std::vector<uint64_t> addresses;
  std::vector<void *> parameters;
};

/// An object file for this machine, linked against this process.
class LoadedObject {
public:
  using Symbols = ArrayRef<std::pair<StringRef, void *>>;

  /// The code gets the functions of HostLaunch.h, and `symbols`.
  static llvm::Expected<LoadedObject> load(StringRef object,
                                           Symbols symbols = {});
  /// Refuses code that cannot run on this machine's threads.
  static llvm::Expected<LoadedObject> load(const CompiledModule &compiled,
                                           Symbols symbols = {});
  llvm::Expected<uint64_t> lookup(StringRef name) const;

private:
  std::shared_ptr<llvm::orc::LLJIT> jit;
};

/// The signature of what `addEntry` makes.
using Entry = void (*)(void **);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_HOST_H
