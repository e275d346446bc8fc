//===- Memory.h - What a simulated kernel may touch -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_MEMORY_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_MEMORY_H

#include "../Host.h"
#include "atomicx/Dialect/AtomicX.h"

namespace mlir::atomicx::sim {

/// A run of bytes that a kernel may access.
struct Extent {
  std::string name;
  uint64_t begin;
  uint64_t size;
  /// The bytes after it that complete its last word. An atomic on that word may
  /// rewrite them, but not change them.
  std::string padding = {};

  /// An extent with its padding as it is now.
  static Extent padded(std::string name, uint64_t begin, uint64_t size);

  /// Whether `address` is inside, or just past the end.
  bool reaches(uint64_t address) const { return address - begin <= size; }
};

/// A place in the kernel that calls into the simulator.
struct Site {
  Location location;

  enum class Access : uint8_t { Plain, AtomicMove, AtomicUpdate };
  Access access = Access::Plain;
  /// The memory that the instruction is for.
  Space space = Space::Generic;
  uint64_t alignment = 1;
  /// The size of the private buffer that the address comes from, if it does.
  std::optional<uint64_t> privateSize = std::nullopt;
  /// Where a lane waits to converge: the place in program order, loops whole.
  unsigned order = 0;
};

inline char *toPointer(uint64_t address) {
  return llvm::bit_cast<char *>(address);
}

/// The extent of `extents` that `base` points to or, failing that, `address`.
const Extent *findExtent(ArrayRef<Extent> extents, uint64_t address,
                         uint64_t base);

/// What is wrong with an access of `size` bytes at `address` in `extent`, which
/// may be null; empty if nothing is.
std::string checkAccess(const Site &site, const Extent *extent,
                        uint64_t address, uint64_t size);

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_MEMORY_H
