//===- AIR.h - A kernel out of a metallib -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_AIR_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_AIR_H

#include "Instrumenter.h"

namespace mlir::atomicx::sim {

/// The module of the kernel `name`, which then takes only its buffers, in the
/// order of their bindings.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadMetalKernel(StringRef library, StringRef name, llvm::LLVMContext &context);

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_AIR_H
