//===- FoldViews.cpp - Fold views into the indices ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"
#include "Views.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/ViewLikeInterfaceUtils.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXFOLDVIEWS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// An `accumulate` may add -0.0 to a neighbour in its own memref, so that must
/// not grow.
static bool mayTouchNeighbors(AccessOpInterface op) {
  auto accumulate = dyn_cast<AccumulateOp>(op.getOperation());
  return accumulate &&
         llvm::is_contained({Kind::Add, Kind::Sub}, accumulate.getKind()) &&
         isa<Float16Type, BFloat16Type>(getScalarType(op.getValueType()));
}

static bool keepsRows(memref::SubViewOp view) {
  return view.getSourceType().isLastDimUnitStride() &&
         !view.getDroppedDims().test(view.getSourceType().getRank() - 1) &&
         isOneInteger(view.getMixedStrides().back());
}

namespace {
struct FoldView : OpInterfaceRewritePattern<AccessOpInterface> {
  FoldView(MLIRContext *context, bool onlyInLoops)
      : OpInterfaceRewritePattern(context), onlyInLoops(onlyInLoops) {}

  LogicalResult matchAndRewrite(AccessOpInterface op,
                                PatternRewriter &rewriter) const override {
    Operation *view = op.getBase().getDefiningOp();
    if (!isa_and_nonnull<memref::SubViewOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp>(view) ||
        (onlyInLoops && !view->getParentOfType<LoopLikeOpInterface>()))
      return failure();
    bool spansElements =
        op.getValueType() != getElementTypeOrSelf(op.getBase());
    SmallVector<Value> indices;
    if (auto subview = dyn_cast<memref::SubViewOp>(view)) {
      if (dropsSomeUnitDims(subview))
        return failure();
      if (mayTouchNeighbors(op) || (spansElements && !keepsRows(subview)))
        return rewriter.notifyMatchFailure(op, "it needs the view's bounds");
      affine::resolveIndicesIntoOpWithOffsetsAndStrides(
          rewriter, op.getLoc(), subview.getMixedOffsets(),
          subview.getMixedStrides(), subview.getDroppedDims(),
          getAsOpFoldResult(op.getIndices()), indices);
    } else if (spansElements) {
      return rewriter.notifyMatchFailure(op, "its lanes may span rows");
    } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view)) {
      memref::resolveSourceIndicesExpandShape(op.getLoc(), rewriter, expand,
                                              op.getIndices(), indices,
                                              /*startsInbounds=*/false);
    } else {
      memref::resolveSourceIndicesCollapseShape(
          op.getLoc(), rewriter, cast<memref::CollapseShapeOp>(view),
          op.getIndices(), indices);
    }
    rewriter.modifyOpInPlace(op, [&] {
      op.getBaseMutable().set(view->getOperand(0));
      op.getIndicesMutable().assign(indices);
    });
    return success();
  }

  bool onlyInLoops;
};

struct FoldViewsPass : atomicx::impl::AtomicXFoldViewsBase<FoldViewsPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<FoldView>(&getContext(), onlyInLoops);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void atomicx::populateFoldViewPatterns(RewritePatternSet &patterns) {
  patterns.add<FoldView>(patterns.getContext(), /*onlyInLoops=*/false);
}
