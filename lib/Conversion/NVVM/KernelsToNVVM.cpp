//===- KernelsToNVVM.cpp - The rest of a kernel to NVVM -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Conversion/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/Regex.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTKERNELSTONVVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;

/// Rewrites the ops that have no direct LLVM form into ones that do.
static LogicalResult decompose(gpu::GPUModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateGpuRewritePatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerReduction);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);

  SmallVector<Operation *> ops;
  module.getBodyRegion().walk([&](Operation *op) {
    if (isa_and_nonnull<gpu::GPUDialect, vector::VectorDialect>(
            op->getDialect()))
      ops.push_back(op);
  });
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

static bool isIdentifier(StringRef name) {
  static const llvm::Regex syntax(
      "^([a-zA-Z]|[_$][a-zA-Z0-9_$])[a-zA-Z0-9_$]*$");
  return syntax.match(name) && name != "WARP_SZ";
}

static LogicalResult finish(gpu::GPUModuleOp module) {
  bool isValid = true;
  auto refuse = [&](Operation *op) {
    isValid = false;
    return emitError(op->getLoc());
  };
  auto checkName = [&](auto symbol) {
    // LLVM renames the others.
    if (symbol.getLinkage() != LLVM::Linkage::Private &&
        symbol.getLinkage() != LLVM::Linkage::Internal &&
        !isIdentifier(symbol.getName()))
      refuse(symbol)
          << "PTX cannot spell the name '" << symbol.getName()
          << "'; use letters, digits and '_', and start with a letter";
  };
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    // Upstream defines the dynamic workgroup memory as an empty array, which
    // LLVM takes to alias nothing and ptxas lays over the other buffers.
    auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
    if (array && array.getNumElements() == 0 &&
        global.getName().starts_with("__dynamic_shmem__"))
      global.setLinkage(LLVM::Linkage::External);
    checkName(global);
  }
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal())
      checkName(function);

  module.getBodyRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa_and_nonnull<LLVM::LLVMDialect, NVVM::NVVMDialect, BuiltinDialect>(
            op->getDialect()))
      return WalkResult::advance();
    refuse(op) << "atomicx cannot lower this " << op->getName()
               << " for NVIDIA";
    return WalkResult::skip();
  });
  return success(isValid);
}

namespace {
struct ConvertKernelsToNVVMPass
    : atomicx::impl::ConvertKernelsToNVVMBase<ConvertKernelsToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (failed(decompose(module)))
      return signalPassFailure();

    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    // The libdevice patterns come with these, and must lose to every other.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    index::populateIndexToLLVMConversionPatterns(converter, patterns);
    populateComplexToLLVMConversionPatterns(converter, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    populateVectorToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);

    LLVMConversionTarget legal(getContext());
    legal.addLegalDialect<NVVM::NVVMDialect>();
    if (failed(applyPartialConversion(module, legal, std::move(patterns))) ||
        failed(finish(module)))
      signalPassFailure();
  }
};
} // namespace
