//===- Device.h - A kernel that is ready to run -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_DEVICE_H
#define ATOMICX_LIB_RUNTIME_DEVICE_H

#include "atomicx/Runtime/Array.h"
#include "atomicx/Runtime/Launch.h"

namespace mlir::atomicx {

/// One kernel of a `CompiledModule`, ready to run in the simulator. Its faults
/// are diagnostics, at source locations if the module has line information.
class Simulation {
public:
  virtual ~Simulation() = default;
  virtual FailureOr<Statistics> run(Launch &launch,
                                    const SimulatorOptions &options) = 0;
};

/// Null after an error. It serves launches with this dynamic workgroup memory.
std::unique_ptr<Simulation> loadInSimulator(const CompiledModule &compiled,
                                            const Launch &launch,
                                            MLIRContext *context);

using LoadResult = llvm::Expected<std::unique_ptr<Launcher>>;

/// Loads the kernel of `launch` on its device, of the target's kind. With
/// `areIndependent`, a host may run its threads one after another.
LoadResult loadOnDevice(const CompiledModule &compiled, const Launch &launch,
                        bool areIndependent);

LoadResult loadOnCuda(const CompiledModule &compiled, const Launch &launch);
LoadResult loadOnHip(const CompiledModule &compiled, const Launch &launch);
LoadResult loadOnHost(const CompiledModule &compiled, const Launch &launch,
                      bool areIndependent);
LoadResult loadOnOpenCL(StringRef spirv, const Launch &launch);

/// Those of `feature` that the device has.
llvm::Expected<unsigned> getOpenCLFeatures();

/// The memory of a CUDA or ROCm device, in the order of a stream.
class GPU {
public:
  /// It stays open until the process ends.
  static llvm::Expected<GPU &> get(Array::Place place, int device);
  virtual ~GPU() = default;

  /// The newest target whose code it runs.
  virtual llvm::Expected<const Target &> findTarget() = 0;
  virtual llvm::Expected<void *> allocate(size_t bytes, void *stream) = 0;
  virtual llvm::Error free(void *memory, void *stream) = 0;
  virtual llvm::Error copy(void *to, const void *from, size_t bytes,
                           void *stream) = 0;
  /// Host memory that kernels reach at the same address. It is never freed.
  virtual llvm::Expected<void *> allocateShared(size_t bytes) = 0;
  /// Waits for every stream.
  virtual llvm::Error synchronize() = 0;
};

inline llvm::Error noDevice(const Twine &cause) {
  return llvm::createStringError(cause +
                                 "; pass --simulate to run in the simulator");
}

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_DEVICE_H
