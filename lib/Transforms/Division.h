//===- Division.h - When an integer division traps --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_DIVISION_H
#define ATOMICX_LIB_TRANSFORMS_DIVISION_H

#include "Emitter.h"

namespace mlir::atomicx {

/// Whether `op` is an integer division or remainder.
bool isDivision(Operation *op);

/// Whether the division `op` has no result for these operands, in each lane.
/// x86 traps then.
Expr emitTraps(Operation *op, Expr dividend, Expr divisor);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_DIVISION_H
