//===- AvoidFolds.cpp - Hide ops from upstream's faulty folders -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "PassDetail.h"
#include "Views.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXAVOIDFOLDS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// The folder overlooks the dimensions that a slice leaves unstated.
static void stateEveryDim(vector::ExtractStridedSliceOp op) {
  Builder b(op);
  auto offsets = extractFromIntegerArrayAttr<int64_t>(op.getOffsets());
  ArrayRef<int64_t> sizes = op.getType().getShape();
  offsets.resize(sizes.size());
  op.setOffsetsAttr(b.getI64ArrayAttr(offsets));
  op.setSizesAttr(b.getI64ArrayAttr(sizes));
  op.setStridesAttr(b.getI64ArrayAttr(SmallVector<int64_t>(sizes.size(), 1)));
}

/// With no dimension to reduce, the folder drops the accumulator.
static void keepAccumulator(vector::MultiDimReductionOp op) {
  if (!op.getReductionDims().empty())
    return;
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  Operation *root = masking ? masking : op.getOperation();
  Emitter b(root);
  root->getResult(0).replaceAllUsesWith(vector::makeArithReduction(
      b, op.getLoc(), op.getKind(), op.getSource(), op.getAcc(), {},
      masking ? masking.getMask() : Value()));
  root->erase();
}

/// Upstream misplaces the mask of a transfer that skips a dimension after its
/// first.
template <typename OpT>
static void moveSkippedDimsFirst(OpT op) {
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  AffineMap map = op.getPermutationMap();
  auto order = llvm::to_vector(llvm::seq(map.getNumDims()));
  auto rank = [&](unsigned dim) {
    return std::pair(map.isFunctionOfDim(dim), dim);
  };
  llvm::sort(order,
             [&](unsigned lhs, unsigned rhs) { return rank(lhs) < rank(rhs); });
  if (!(masking || op.getMask()) || op.getVectorType().getRank() < 2 ||
      llvm::is_sorted(order) || !isa<MemRefType>(op.getShapedType()))
    return;
  Emitter b(masking ? masking : op.getOperation());
  auto permutation = AffineMap::getPermutationMap(order, op.getContext());
  Values indices = op.getIndices();
  op.getBaseMutable().assign(memref::TransposeOp::create(
      b, op.getBase(), AffineMapAttr::get(permutation)));
  op.getIndicesMutable().assign(
      applyPermutationMap<Value>(permutation, indices));
  op.setPermutationMap(map.compose(inversePermutation(permutation)));
}

/// The folder gives NaN for two zeros. A zero and a one of the same sign have
/// the same angle.
static void leaveOrigin(math::Atan2Op op) {
  Emitter b(op);
  Expr x = b(op.getRhs());
  Expr isOrigin = x.eq(0);
  isOrigin = isOrigin & b(op.getLhs()).eq(0);
  Expr unit = b.emit<math::CopySignOp>(b.constant(x.getType(), 1), x);
  op.getRhsMutable().assign(isOrigin.select(unit, x));
}

namespace {
struct AvoidFoldsPass : atomicx::impl::AtomicXAvoidFoldsBase<AvoidFoldsPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    IRRewriter rewriter(root->getContext());
    root->walk([&](memref::SubViewOp op) {
      if (dropsSomeUnitDims(op))
        splitOffDroppedDims(rewriter, op);
    });
    root->walk(stateEveryDim);
    root->walk(moveSkippedDimsFirst<vector::TransferReadOp>);
    root->walk(moveSkippedDimsFirst<vector::TransferWriteOp>);
    SmallVector<vector::MultiDimReductionOp> reductions;
    root->walk(
        [&](vector::MultiDimReductionOp op) { reductions.push_back(op); });
    llvm::for_each(reductions, keepAccumulator);
    if (failed(expandComplex(root)))
      return signalPassFailure();
    root->walk(leaveOrigin);
  }
};
} // namespace
