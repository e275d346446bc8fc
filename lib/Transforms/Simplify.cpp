//===- Simplify.cpp - Canonicalize, without the faults --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXSIMPLIFY
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Matched against the name of a pattern, and of the op that it rewrites.
static constexpr StringLiteral faulty[] = {
    // Several lose strides, masks or the order of lanes, and combining needs
    // none.
    "vector.", "memref.collapse_shape", "memref.expand_shape", "memref.subview",
    // It takes x - y < 0 for x < y.
    "index.cmp",
    // They lose the truncation between two casts.
    "IndexCastOfIndexCast", "IndexCastUIOfIndexCastUI",
    // Their count of turns overflows.
    "SimplifyTrivialLoops", "SingleOrZeroIterationDimsFolder",
    // It mishandles a result that `scf.condition` passes on twice.
    "WhileMoveIfDown"};

static bool isFaulty(const std::unique_ptr<RewritePattern> &pattern) {
  // Nothing else removes a `vector.mask` with no op in it.
  if (pattern->getDebugName().contains("EmptyMaskOp"))
    return false;
  std::optional<OperationName> root = pattern->getRootKind();
  return llvm::any_of(faulty, [&](StringRef name) {
    return pattern->getDebugName().contains(name) ||
           (root && root->getStringRef().starts_with(name));
  });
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
