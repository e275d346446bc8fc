//===- KernelsToROCDL.cpp - The rest of a kernel to ROCDL -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"

#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTKERNELSTOROCDL
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Replaces `op` by a hidden argument of the kernel, as code object 5 lays them
/// out. Upstream calls ROCm's device library for these.
static void loadHiddenArgument(Operation *op, int offset, unsigned width) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type pointer =
      LLVM::LLVMPointerType::get(b.getContext(), /*constant memory*/ 4);
  Value base = LLVM::CallIntrinsicOp::create(
                   b, pointer, b.getStringAttr("llvm.amdgcn.implicitarg.ptr"),
                   ValueRange())
                   .getResult(0);
  Value address = LLVM::GEPOp::create(b, pointer, b.getI8Type(), base,
                                      ArrayRef<LLVM::GEPArg>{offset});
  auto load = LLVM::LoadOp::create(b, b.getIntegerType(width), address);
  load.setInvariant(true);
  Value result = load;
  if (Type type = op->getResult(0).getType(); type != result.getType())
    result = LLVM::ZExtOp::create(b, type, result);
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

static void moveToPrivateSpace(LLVM::AllocaOp alloca) {
  unsigned space = ROCDL::ROCDLDialect::kPrivateMemoryAddressSpace;
  LLVM::LLVMPointerType type = alloca.getType();
  if (type.getAddressSpace() == space)
    return;
  alloca.getRes().setType(
      LLVM::LLVMPointerType::get(alloca.getContext(), space));
  ImplicitLocOpBuilder b(alloca.getLoc(), alloca->getNextNode());
  auto cast = LLVM::AddrSpaceCastOp::create(b, type, alloca);
  alloca.getRes().replaceAllUsesExcept(cast, cast);
}

/// Without this, upstream promises LLVM at most 256 threads.
static void stateBlockSize(LLVM::LLVMFuncOp kernel, const Target &target) {
  auto *rocdl = kernel.getContext()->getLoadedDialect<ROCDL::ROCDLDialect>();
  auto range = rocdl->getFlatWorkGroupSizeAttrHelper();
  if (!isKernel(kernel) || range.isAttrPresent(kernel) ||
      rocdl->getMaxFlatWorkGroupSizeAttrHelper().isAttrPresent(kernel))
    return;
  DenseI32ArrayAttr known =
      rocdl->getReqdWorkGroupSizeAttrHelper().getAttr(kernel);
  int64_t most =
      known ? llvm::product_of(known.asArrayRef()) : target.family.maxBlock[0];
  range.setAttr(kernel,
                StringAttr::get(kernel.getContext(),
                                Twine(known ? most : 1) + "," + Twine(most)));
}

/// Printing the message would need ROCm's device library.
static LogicalResult trapOnFailure(cf::AssertOp op, PatternRewriter &rewriter) {
  Block *before = op->getBlock();
  Block *after = rewriter.splitBlock(before, op->getIterator());
  Block *trap = rewriter.createBlock(after);
  LLVM::Trap::create(rewriter, op.getLoc());
  LLVM::UnreachableOp::create(rewriter, op.getLoc());
  rewriter.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(rewriter, op.getLoc(), op.getArg(), after, trap);
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult convertModule(gpu::GPUModuleOp module,
                                   const Target &target) {
  LLVMTypeConverter converter(module.getContext());
  amdgpu::populateCommonGPUTypeAndAttributeConversions(converter);
  RewritePatternSet patterns(module.getContext());
  populateGpuToROCDLConversionPatterns(
      converter, patterns, gpu::amd::Runtime::Unknown,
      amdgpu::Chipset::parse(target.cpu).value());
  patterns.add(trapOnFailure);
  if (failed(convertCode(module, target, converter, std::move(patterns))))
    return failure();

  module.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([](ROCDL::GridDimXOp op) { loadHiddenArgument(op, 0, 32); })
        .Case([](ROCDL::GridDimYOp op) { loadHiddenArgument(op, 4, 32); })
        .Case([](ROCDL::GridDimZOp op) { loadHiddenArgument(op, 8, 32); })
        .Case([](ROCDL::BlockDimXOp op) { loadHiddenArgument(op, 12, 16); })
        .Case([](ROCDL::BlockDimYOp op) { loadHiddenArgument(op, 14, 16); })
        .Case([](ROCDL::BlockDimZOp op) { loadHiddenArgument(op, 16, 16); })
        .Case(moveToPrivateSpace)
        .Case([&](LLVM::LLVMFuncOp function) {
          stateBlockSize(function, target);
        });
  });
  return success();
}

namespace {
struct ConvertKernelsToROCDLPass
    : atomicx::impl::ConvertKernelsToROCDLBase<ConvertKernelsToROCDLPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertIfFor(getOperation(), targetName, Backend::AMDGPU,
                            convertModule)))
      signalPassFailure();
  }
};
} // namespace
