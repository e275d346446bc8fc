//===- SPIRVBinary.h - Serialize a SPIR-V module ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_PIPELINES_SPIRVBINARY_H
#define ATOMICX_LIB_PIPELINES_SPIRVBINARY_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::atomicx {

/// The binary of `module`, with what the dialect has no way to say: true atomic
/// loads, and that lanes converge again after a branch.
FailureOr<std::string> serializeSPIRV(spirv::ModuleOp module, bool lineInfo);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_PIPELINES_SPIRVBINARY_H
