//===- Device.h - A kernel that is ready to run -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_DEVICE_H
#define ATOMICX_LIB_RUNTIME_DEVICE_H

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

inline llvm::Error noDevice(const Twine &cause) {
  return llvm::createStringError(cause +
                                 "; pass --simulate to run in the simulator");
}

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_DEVICE_H
