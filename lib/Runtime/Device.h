//===- Device.h - A launcher for each kind of device ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_DEVICE_H
#define ATOMICX_LIB_RUNTIME_DEVICE_H

#include "atomicx/Runtime/Launch.h"

namespace mlir::atomicx {

llvm::Error runOnCuda(const CompiledModule &compiled, Launch &launch);
llvm::Error runOnHip(const CompiledModule &compiled, Launch &launch);
llvm::Error runOnHost(const CompiledModule &compiled, Launch &launch);
llvm::Error runOnOpenCL(StringRef spirv, Launch &launch);
/// Those of `feature` that the device has.
llvm::Expected<unsigned> getOpenCLFeatures();

inline llvm::Error noDevice(const Twine &cause) {
  return llvm::createStringError(cause +
                                 "; pass --simulate to run in the simulator");
}

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_DEVICE_H
