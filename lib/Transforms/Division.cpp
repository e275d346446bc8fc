//===- Division.cpp - When an integer division traps ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Division.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"

using namespace mlir;
using namespace mlir::atomicx;

static bool isSignedDivision(Operation *op) {
  return isa<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp,
             arith::RemSIOp, index::CeilDivSOp, index::DivSOp,
             index::FloorDivSOp, index::RemSOp>(op);
}

bool atomicx::isDivision(Operation *op) {
  return isSignedDivision(op) ||
         isa<arith::CeilDivUIOp, arith::DivUIOp, arith::RemUIOp,
             index::CeilDivUOp, index::DivUOp, index::RemUOp>(op);
}

Expr atomicx::emitTraps(Operation *op, Expr dividend, Expr divisor) {
  Expr isZero = divisor.eq(0);
  if (!isSignedDivision(op))
    return isZero;
  Expr isLeast = dividend.eq(-dividend);
  return isZero | (isLeast & dividend.ne(0) & divisor.eq(-1));
}
