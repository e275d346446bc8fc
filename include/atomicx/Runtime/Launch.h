//===- Launch.h - One run of a kernel ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_LAUNCH_H
#define ATOMICX_RUNTIME_LAUNCH_H

#include "atomicx/Pipelines/Compiler.h"

#include <array>

namespace mlir::atomicx {

using Dim3 = std::array<uint32_t, 3>;

/// Device memory that a kernel argument points to, as a copy on the host.
struct Buffer {
  /// What errors call it.
  std::string name;
  std::string bytes;
};

/// One parameter of a lowered kernel: a value's bytes, or a buffer's address.
struct Parameter {
  std::string bytes;
  std::optional<size_t> buffer;
};

struct Launch {
  std::string kernel;
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  uint64_t dynamicWorkgroupMemory = 0;
  /// The GPU's number, and its `CUstream` or `hipStream_t`.
  int device = 0;
  void *stream = nullptr;
  /// Whether to wait for a kernel that could be left in the queue.
  bool waits = false;
  std::vector<Parameter> parameters;
  /// A run leaves its results here.
  std::vector<Buffer> buffers;

  /// The parameters as SPIR-V takes them: each buffer once, and each number in
  /// pieces of 8 bytes.
  std::vector<Parameter> getSlots() const;

  /// The slots that are not buffers, which Vulkan and Metal take at binding 0.
  std::string getNumbers() const;
  /// The parameters as an array of pointers, given where each buffer lies.
  /// They point into this object and into `addresses`.
  std::vector<void *> getParameterPointers(MutableArrayRef<uint64_t> addresses);
};

/// Refuses a grid or a block that the target cannot launch.
llvm::Error checkLaunch(const Launch &launch, const Target &target);

/// The target that `name` stands for on this machine. For Vulkan and OpenCL
/// that is the device's own features, changed as `name` says.
llvm::Expected<const Target &> findDeviceTarget(StringRef name);

/// One kernel, loaded on a device. It may run in several threads at once.
class Launcher {
public:
  virtual ~Launcher() = default;
  virtual llvm::Error run(Launch &launch) = 0;
};

/// From now on, a signal in a thread of a kernel calls `atomicxFail`. Other
/// threads keep their handlers.
void catchKernelFaults();

struct SimulatorOptions {
  /// Picks the schedule. Any seed but 0 also takes the liberties that the
  /// target has: it splits subgroups, and fails weak compare-and-swaps.
  uint64_t seed = 0;
  /// The most memory accesses and loop iterations, over all threads.
  uint64_t maxSteps = 1'000'000'000;
  /// Whether to find `Statistics::hottestAddress`.
  bool countAddresses = false;
};

/// Counts of read-modify-write instructions, one for each lane that runs them.
struct Statistics {
  uint64_t globalAtomics = 0;
  uint64_t workgroupAtomics = 0;
  /// The most of `globalAtomics` that went to one address.
  uint64_t hottestAddress = 0;
  /// Compare-and-swaps that failed.
  uint64_t casRetries = 0;
};

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_LAUNCH_H
