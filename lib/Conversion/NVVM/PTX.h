//===- PTX.h - Atomic instructions as inline PTX ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_NVVM_PTX_H
#define ATOMICX_LIB_CONVERSION_NVVM_PTX_H

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/IR/Builders.h"

namespace mlir::atomicx {

/// Emits the one instruction of a legalized `op` at `pointer`, after a fence if
/// it is seq_cst. `values` are its data operands; returns the old value, if
/// any.
Value emitPTX(OpBuilder &builder, AccessOpInterface op, Value pointer,
              ValueRange values);

void emitFence(OpBuilder &builder, Location loc, Scope scope, Order order);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_NVVM_PTX_H
