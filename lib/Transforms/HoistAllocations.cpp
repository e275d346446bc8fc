//===- HoistAllocations.cpp - Allocate private buffers once ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXHOISTALLOCATIONS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;

/// Whether `buffer` may still be reached when its op has run again.
static bool mayEscape(Value buffer) {
  return llvm::any_of(buffer.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto store = dyn_cast<memref::StoreOp>(user))
      return &use == &store.getValueMutable();
    if (isa<ViewLikeOpInterface, arith::SelectOp>(user))
      return mayEscape(user->getResult(0));
    if (isa<scf::YieldOp>(user) &&
        !isa<LoopLikeOpInterface>(user->getParentOp()))
      return mayEscape(user->getParentOp()->getResult(use.getOperandNumber()));
    return !isa<memref::DimOp>(user) &&
           !hasEffect<MemoryEffects::Read>(user, use.get()) &&
           !hasEffect<MemoryEffects::Write>(user, use.get());
  });
}

namespace {
struct HoistAllocationsPass
    : atomicx::impl::AtomicXHoistAllocationsBase<HoistAllocationsPass> {
  void runOnOperation() override {
    getOperation()->walk([](memref::AllocaOp op) {
      auto function = op->getParentOfType<FunctionOpInterface>();
      if (!function || op->getBlock() == &function.front() ||
          op->getNumOperands() > 0 || op->getParentOfType<gpu::LaunchOp>())
        return;
      // An scf.for ends the lives of its buffers with each turn.
      bool diesWithTurn = isa<scf::ForOp>(op->getParentOp());
      if (diesWithTurn || !mayEscape(op))
        op->moveBefore(&function.front().front());
    });
  }
};
} // namespace
