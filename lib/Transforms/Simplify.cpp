//===- Simplify.cpp - Canonicalize, without the faults --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXSIMPLIFY
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static constexpr StringLiteral faultyPatterns[] = {
    // They ignore the memref's stride.
    "FoldContiguousGather", "FoldContiguousScatter",
    // They lose the truncation between two casts.
    "IndexCastOfIndexCast", "IndexCastUIOfIndexCastUI",
    // Its count of turns overflows.
    "SimplifyTrivialLoops",
    // It loses track of which dimensions a subview drops.
    "SubViewCanonicalizer",
    // It mishandles a result that `scf.condition` passes on twice.
    "WhileMoveIfDown"};

static bool isFaulty(const std::unique_ptr<RewritePattern> &pattern) {
  // It takes x - y < 0 for x < y.
  if (pattern->getRootKind() ==
      OperationName(index::CmpOp::getOperationName(), pattern->getContext()))
    return true;
  return llvm::any_of(faultyPatterns, [&](StringRef name) {
    return pattern->getDebugName().contains(name);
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
