//===- Combine.cpp - Combine contributions --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "Subgroup.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXCOMBINE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct CombinePass : atomicx::impl::AtomicXCombineBase<CombinePass> {
  using Base::Base;

  void runOnOperation() override {
    const Target *target = Target::resolve(getOperation(), targetName);
    if (!target)
      return signalPassFailure();

    getOperation().walk([&](AccumulateOp op) {
      std::optional<Space> space = getSpace(op.getBase());
      if (!space || isa<AddressType>(op.getBase().getType()))
        return;
      StringRef obstacle = whyNotCombineLanes(op, *space, *target);
      if (explain)
        emitRemark(op.getLoc())
            << describe(op, *space) << ": "
            << (obstacle.empty()
                    ? "lanes with equal addresses combine across the subgroup"
                    : "not combined across the subgroup, since ")
            << obstacle;
      if (obstacle.empty())
        combineLanes(op, *space, *target);
    });
  }
};
} // namespace
