//===- Views.cpp - Views that upstream gets wrong -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Views.h"

#include "Emitter.h"
#include "PassDetail.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXEXPANDRESHAPES
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Replaces `reshape` by a view that starts where `source` does.
static void replace(RewriterBase &rewriter, Operation *reshape,
                    memref::ExtractStridedMetadataOp source, ValueRange sizes,
                    ValueRange strides) {
  rewriter.setInsertionPoint(reshape);
  auto type = cast<MemRefType>(reshape->getResult(0).getType());
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  auto preferKnown = [&](ArrayRef<int64_t> known, ValueRange computed) {
    SmallVector<OpFoldResult> fields(computed.begin(), computed.end());
    for (auto [field, number] : llvm::zip_equal(fields, known))
      if (ShapedType::isStatic(number))
        field = rewriter.getIndexAttr(number);
    return fields;
  };
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      reshape, type, source.getSource(),
      preferKnown(knownOffset, source.getOffset()).front(),
      preferKnown(type.getShape(), sizes), preferKnown(knownStrides, strides));
}

static void expand(RewriterBase &rewriter, memref::ExpandShapeOp op) {
  Emitter b(op);
  auto source = memref::ExtractStridedMetadataOp::create(b, op.getSrc());
  SmallVector<Value> sizes =
      getValueOrCreateConstantIndexOp(b, op.getLoc(), op.getMixedOutputShape());
  Values strides(sizes.size(), b.index(1));
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), source.getStrides())) {
    Expr stride = b(innermost);
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = stride;
      stride = stride * sizes[dim];
    }
  }
  replace(rewriter, op, source, sizes, strides);
}

static void collapse(RewriterBase &rewriter, memref::CollapseShapeOp op) {
  Emitter b(op);
  auto source = memref::ExtractStridedMetadataOp::create(b, op.getSrc());
  Values sizes, strides;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Expr size = b.index(1);
    Expr stride = b(source.getStrides()[group.front()]);
    for (int64_t dim : group) {
      Expr extent = b(source.getSizes()[dim]);
      size = size * extent;
      // The stride of a dimension with one element means nothing.
      stride = extent.eq(1).select(stride, source.getStrides()[dim]);
    }
    sizes.push_back(size);
    strides.push_back(stride);
  }
  replace(rewriter, op, source, sizes, strides);
}

bool atomicx::dropsSomeUnitDims(memref::SubViewOp op) {
  return op.getType().getRank() < op.getSourceType().getRank() &&
         llvm::is_contained(op.getType().getShape(), 1);
}

void atomicx::splitOffDroppedDims(RewriterBase &rewriter,
                                  memref::SubViewOp op) {
  Emitter b(op, rewriter.getListener());
  auto whole =
      memref::SubViewOp::create(b, op.getSource(), op.getMixedOffsets(),
                                op.getMixedSizes(), op.getMixedStrides());
  auto source = memref::ExtractStridedMetadataOp::create(b, whole);
  // Which of several adjacent ones goes makes no difference.
  llvm::SmallDenseSet<unsigned> dropped =
      *computeRankReductionMask(op.getStaticSizes(), op.getType().getShape());
  Values sizes, strides;
  for (unsigned dim : llvm::seq(op.getSourceType().getRank())) {
    if (dropped.contains(dim))
      continue;
    sizes.push_back(source.getSizes()[dim]);
    strides.push_back(source.getStrides()[dim]);
  }
  replace(rewriter, op, source, sizes, strides);
}

namespace {
struct ExpandReshapesPass
    : atomicx::impl::AtomicXExpandReshapesBase<ExpandReshapesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk(
        [&](memref::ExpandShapeOp op) { expand(rewriter, op); });
    getOperation()->walk(
        [&](memref::CollapseShapeOp op) { collapse(rewriter, op); });
  }
};
} // namespace
