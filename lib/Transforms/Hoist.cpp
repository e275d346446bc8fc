//===- Hoist.cpp - Move invariant ops out of loops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hoist.h"

#include "PassDetail.h"
#include "atomicx/Dialect/Search.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXHOIST
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Upstream calls these pure, though they trap as a division does.
static bool mayTrap(Operation *op) {
  APInt divisor;
  return isa<arith::FloorDivSIOp, arith::RemSIOp, arith::RemUIOp>(op) &&
         !(matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive());
}

bool atomicx::canRunEarly(Operation *op) {
  return isPure(op) && !containsOp(op, mayTrap);
}

static bool getsCheck(Operation *op) {
  return isa<RuntimeVerifiableOpInterface>(op) && !isa<memref::DimOp>(op);
}

namespace {
struct HoistPass : atomicx::impl::AtomicXHoistBase<HoistPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([&](LoopLikeOpInterface loop) {
      moveLoopInvariantCode(
          loop.getLoopRegions(),
          [&](Value value, Region *) {
            return loop.isDefinedOutsideOfLoop(value);
          },
          [&](Operation *op, Region *) {
            return canRunEarly(op) && !(isChecked && containsOp(op, getsCheck));
          },
          [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
    });
  }
};
} // namespace
