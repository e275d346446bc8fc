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
    root->walk([](memref::SubViewOp op) {
      if (dropsSomeUnitDims(op))
        splitOffDroppedDims(op);
    });
    root->walk(stateEveryDim);
    if (failed(expandComplex(root)))
      return signalPassFailure();
    root->walk(leaveOrigin);
  }
};
} // namespace
