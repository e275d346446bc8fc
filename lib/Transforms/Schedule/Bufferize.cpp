//===- Bufferize.cpp - Scatters on tensors become scatters on memrefs -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../PassDetail.h"
#include "Building.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"

#include "mlir/Transforms/RegionUtils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXBUFFERIZE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::bufferization;

namespace {
/// A read of the destination in the region is a conflict to the analysis, which
/// then gives the op a copy to write.
struct ScatterBufferization
    : DstBufferizableOpInterfaceExternalModel<ScatterBufferization, ScatterOp> {
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto scatter = cast<ScatterOp>(op);
    FailureOr<Value> buffer =
        getBuffer(rewriter, scatter.getDest(), options, state);
    if (failed(buffer))
      return failure();
    auto inPlace =
        ScatterOp::create(rewriter, op->getLoc(), scatter.getKind(),
                          scatter.getSizes(), *buffer, scatter.getDrop());
    rewriter.eraseBlock(inPlace.getBody());
    rewriter.inlineRegionBefore(scatter.getRegion(), inPlace.getRegion(),
                                inPlace.getRegion().end());
    replaceOpWithBufferizedValues(rewriter, op, *buffer);
    return success();
  }
};
} // namespace

void atomicx::registerBufferizableOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, AtomicXDialect *) {
    ScatterOp::attachInterface<ScatterBufferization>(*context);
  });
}

/// A `memref.copy` with strides would need upstream's run-time library.
static LogicalResult copyByLoops(OpBuilder &builder, Location loc, Value from,
                                 Value to) {
  if (from == to)
    return success();
  int64_t rank = cast<MemRefType>(from.getType()).getRank();
  Values zeros(rank, arith::ConstantIndexOp::create(builder, loc, 0));
  Values ones(rank, arith::ConstantIndexOp::create(builder, loc, 1));
  Values sizes;
  for (int64_t axis : llvm::seq(rank))
    sizes.push_back(memref::DimOp::create(builder, loc, from, axis));
  scf::buildLoopNest(builder, loc, zeros, sizes, ones,
                     [&](OpBuilder &inner, Location, ValueRange at) {
                       Value element =
                           memref::LoadOp::create(inner, loc, from, at);
                       memref::StoreOp::create(inner, loc, element, to, at);
                     });
  return success();
}

/// The analysis would copy what is written. A copy of what is read keeps the
/// result in the destination's buffer, as a loop around the op needs.
static void readFromCopy(ScatterOp op) {
  Value dest = op.getDest();
  if (!op.getResult() || llvm::none_of(dest.getUsers(), [&](Operation *user) {
        return op->isProperAncestor(user);
      }))
    return;
  OpBuilder b(op);
  Value copy = AllocTensorOp::create(b, op.getLoc(), op.getResult().getType(),
                                     ValueRange(), dest);
  replaceAllUsesInRegionWith(dest, copy, op.getRegion());
}

/// Frees each new buffer at the end of its block, unless it may leave that.
/// Upstream's deallocation would copy every argument that is returned.
static void freeTemporaries(ModuleOp module,
                            const DenseSet<Operation *> &userAllocations) {
  BufferViewFlowAnalysis flow(module);
  module.walk([&](memref::AllocOp op) {
    Operation *end = op->getBlock()->getTerminator();
    auto leaves = [&](Value alias) {
      return llvm::any_of(alias.getUsers(), [&](Operation *user) {
        return user == end || !op->getBlock()->findAncestorOpInBlock(*user);
      });
    };
    if (userAllocations.contains(op) || llvm::any_of(flow.resolve(op), leaves))
      return;
    OpBuilder b(end);
    memref::DeallocOp::create(b, op.getLoc(), op);
  });
}

namespace {
struct BufferizePass : atomicx::impl::AtomicXBufferizeBase<BufferizePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseSet<Operation *> userAllocations;
    module.walk([&](memref::AllocOp op) { userAllocations.insert(op); });

    module.walk(readFromCopy);
    OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.setFunctionBoundaryTypeConversion(
        LayoutMapOption::IdentityLayoutMap);
    options.memCpyFn = copyByLoops;
    BufferizationState state;
    if (failed(runOneShotModuleBufferize(module, options, state)))
      return signalPassFailure();
    freeTemporaries(module, userAllocations);
  }
};
} // namespace
