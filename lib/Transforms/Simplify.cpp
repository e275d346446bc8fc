//===- Simplify.cpp - Canonicalize, without the faults --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"
#include "Views.h"

#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXSIMPLIFY
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Matched against the name of a pattern, and of the op that it rewrites.
static constexpr StringLiteral faulty[] = {
    // Several lose strides, masks or the order of lanes, or crash.
    "vector.", "memref.collapse_shape", "memref.expand_shape",
    // It takes x - y < 0 for x < y.
    "index.cmp",
    // They lose the truncation between two casts.
    "IndexCastOfIndexCast", "IndexCastUIOfIndexCastUI",
    // Their count of turns overflows.
    "SimplifyTrivialLoops", "SingleOrZeroIterationDimsFolder",
    // It mishandles a result that `scf.condition` passes on twice.
    "WhileMoveIfDown"};

/// The exceptions, which only remove constant or idle masks.
static constexpr StringLiteral sound[] = {
    "CompressStoreFolder", "::CreateMaskFolder", "EmptyMaskOp",
    "ExpandLoadFolder",    "MaskedLoadFolder",   "MaskedStoreFolder"};

static bool isFaulty(const std::unique_ptr<RewritePattern> &pattern) {
  std::optional<OperationName> root = pattern->getRootKind();
  auto matches = [&](StringRef name) {
    return pattern->getDebugName().contains(name) ||
           (root && root->getStringRef().starts_with(name));
  };
  return llvm::any_of(faulty, matches) && llvm::none_of(sound, matches);
}

/// The part of `SimplifyTrivialLoops` that matters, where nothing overflows.
static LogicalResult inlineOneTurn(scf::ForOp loop, PatternRewriter &rewriter) {
  std::optional<int64_t> start = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound());
  if (!start || !end || *start < 0 || *end < 0)
    return failure();
  return loop.promoteIfSingleIteration(rewriter);
}

/// Upstream would make such a size static, and then drop the wrong dimension.
static LogicalResult splitAtConstantOne(memref::SubViewOp op,
                                        PatternRewriter &rewriter) {
  if (op.getType().getRank() == op.getSourceType().getRank() ||
      llvm::none_of(op.getSizes(),
                    [](Value size) { return isOneInteger(size); }))
    return failure();
  splitOffDroppedDims(rewriter, op);
  return success();
}

void atomicx::eraseFaultyPatterns(RewritePatternSet &patterns) {
  llvm::erase_if(patterns.getNativePatterns(), isFaulty);
}

namespace {
struct SimplifyPass : atomicx::impl::AtomicXSimplifyBase<SimplifyPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (RegisteredOperationName op : context->getRegisteredOperations())
      op.getCanonicalizationPatterns(all, context);
    eraseFaultyPatterns(all);
    all.add(inlineOneTurn);
    all.add(splitAtConstantOne, /*benefit=*/2);
    // A transfer cannot be unrolled inside a `vector.mask`.
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(all);
    patterns = std::move(all);
    return success();
  }

  void runOnOperation() override {
    // The IR is valid whether or not this converges.
    std::ignore = applyPatternsGreedily(
        getOperation(), patterns,
        GreedyRewriteConfig()
            .setUseTopDownTraversal()
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal));
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
