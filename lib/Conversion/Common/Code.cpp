//===- Code.cpp - The code around the atomics -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Code.h"

#include "PassDetail.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;

/// Makes `op` move a byte for each i1, where upstream would move a bit.
template <typename OpT>
static LogicalResult accessBytes(OpT op, PatternRewriter &rewriter) {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  if (!memref || !memref.getElementType().isInteger(1))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  auto widen = [&](Value value) {
    return cast<ShapedType>(value.getType()).clone(b.getI8Type());
  };
  Operation *wide = op->clone();
  // Both memrefs get the same descriptor, so the cast goes away.
  cast<OpT>(wide).getBaseMutable().assign(
      UnrealizedConversionCastOp::create(b, widen(op.getBase()), op.getBase())
          .getResult(0));
  // The lanes to store, or to pass through.
  if (!isa<vector::LoadOp>(wide)) {
    OpOperand &lanes = isa<vector::StoreOp>(wide)
                           ? wide->getOpOperand(0)
                           : wide->getOpOperands().back();
    lanes.set(arith::ExtUIOp::create(b, widen(lanes.get()), lanes.get()));
  }
  b.insert(wide);
  SmallVector<Value> results;
  for (Value result : wide->getResults()) {
    Type narrow = result.getType();
    result.setType(widen(result));
    results.push_back(arith::TruncIOp::create(b, narrow, result));
  }
  rewriter.replaceOp(op, results);
  return success();
}

template <typename... OpTs>
static void addByteAccesses(RewritePatternSet &patterns) {
  (patterns.add(accessBytes<OpTs>), ...);
}

/// Upstream starts a sum from +0, and fills in the lanes that a mask leaves out
/// of a minimum or maximum with finite numbers.
static LogicalResult supplyIdentity(vector::ReductionOp op,
                                    PatternRewriter &rewriter) {
  using Kind = vector::CombiningKind;
  auto type = dyn_cast<FloatType>(op.getType());
  if (!type)
    return failure();
  auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
  Operation *root = masking ? masking : op.getOperation();
  rewriter.setInsertionPoint(root);
  if (op.getKind() == Kind::ADD && !op.getAcc()) {
    Value zero = createScalarOrSplatConstant(
        rewriter, op.getLoc(), type,
        APFloat::getZero(type.getFloatSemantics(), /*Negative=*/true));
    rewriter.modifyOpInPlace(op, [&] { op.getAccMutable().assign(zero); });
    return success();
  }
  if (!masking ||
      !llvm::is_contained({Kind::MINIMUMF, Kind::MAXIMUMF}, op.getKind()))
    return failure();
  Value lanes = arith::SelectOp::create(
      rewriter, op.getLoc(), masking.getMask(), op.getVector(),
      createScalarOrSplatConstant(
          rewriter, op.getLoc(), op.getSourceVectorType(),
          APFloat::getInf(type.getFloatSemantics(),
                          /*Negative=*/op.getKind() == Kind::MAXIMUMF)));
  rewriter.replaceOpWithNewOp<vector::ReductionOp>(masking, op.getKind(), lanes,
                                                   op.getAcc());
  return success();
}

LogicalResult atomicx::decompose(Operation *unit, bool toScalars) {
  RewritePatternSet patterns(unit->getContext());
  populateGpuGlobalIdPatterns(patterns);
  if (toScalars) {
    vector::populateBreakDownVectorReductionPatterns(
        patterns, /*maxNumElementsToExtract=*/UINT_MAX);
  } else {
    populateGpuShufflePatterns(patterns);
    patterns.add(supplyIdentity);
    addByteAccesses<vector::CompressStoreOp, vector::ExpandLoadOp,
                    vector::GatherOp, vector::LoadOp, vector::MaskedLoadOp,
                    vector::MaskedStoreOp, vector::ScatterOp, vector::StoreOp>(
        patterns);
  }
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
  unit->getRegion(0).walk([&](Operation *op) {
    if (isa_and_nonnull<gpu::GPUDialect, vector::VectorDialect>(
            op->getDialect()))
      ops.push_back(op);
  });
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Upstream's lowering of this takes no index.
static void expandCarry(arith::AddUIExtendedOp op) {
  if (!isa<IndexType>(getElementTypeOrSelf(op.getSum())))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value sum = arith::AddIOp::create(b, op.getLhs(), op.getRhs());
  Value carry =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, sum, op.getLhs());
  op->replaceAllUsesWith(ValueRange{sum, carry});
  op.erase();
}

/// For a dimension that is not constant, upstream takes stack space each time.
static void selectSize(memref::DimOp op) {
  auto type = dyn_cast<MemRefType>(op.getSource().getType());
  if (!type || op.getConstantIndex())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value size = arith::ConstantIndexOp::create(b, 0);
  for (int64_t dim : llvm::seq(type.getRank())) {
    Value number = arith::ConstantIndexOp::create(b, dim);
    Value matches = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                          op.getIndex(), number);
    size = arith::SelectOp::create(
        b, matches, memref::DimOp::create(b, op.getSource(), number), size);
  }
  op.replaceAllUsesWith(size);
  op.erase();
}

/// Numbers the cases from zero, since upstream compares only 32 bits.
static void renumberCases(scf::IndexSwitchOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto index = [&](int64_t n) { return arith::ConstantIndexOp::create(b, n); };
  Value chosen = index(-1);
  for (auto [number, value] : llvm::enumerate(op.getCases())) {
    Value matches = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                          op.getArg(), index(value));
    chosen = arith::SelectOp::create(b, matches, index(number), chosen);
  }
  op.getArgMutable().assign(chosen);
  op.setCases(llvm::to_vector(llvm::seq<int64_t>(op.getNumCases())));
}

// Upstream's pass goes forwards, and so moves the rest of a block at each op.
void atomicx::lowerStructuredControl(Operation *root) {
  root->walk(renumberCases);
  RewritePatternSet patterns(root->getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(root->getContext());
  // An `scf.parallel` first becomes other loops.
  for (bool changed = true; std::exchange(changed, false);) {
    SmallVector<Operation *> ops;
    root->walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
      if (!isa_and_nonnull<scf::SCFDialect>(op->getDialect()) ||
          op->getNumRegions() == 0)
        return WalkResult::advance();
      ops.push_back(op);
      return isa<scf::ForallOp, scf::ParallelOp>(op) ? WalkResult::skip()
                                                     : WalkResult::advance();
    });
    for (Operation *op : ops)
      changed |= succeeded(applicator.matchAndRewrite(op, rewriter));
  }
}

void atomicx::reconcileCasts(Operation *root) {
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
}

/// Upstream defines the dynamic workgroup memory as an empty array, which LLVM
/// takes to alias nothing and lays over the other buffers.
static void declareDynamicMemory(LLVM::GlobalOp global) {
  auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
  if (array && array.getNumElements() == 0 &&
      global.getName().starts_with("__dynamic_shmem__"))
    global.setLinkage(LLVM::Linkage::External);
}

/// A back end would say so only for a binary, and with no location.
static LogicalResult checkWorkgroupMemory(Operation *unit,
                                          const atomicx::Target &target) {
  DataLayout layout = DataLayout::closest(unit);
  SymbolTable symbols(unit);
  for (auto function : unit->getRegion(0).getOps<LLVM::LLVMFuncOp>()) {
    DenseSet<Operation *> seen;
    int64_t bytes = 0;
    function.walk([&](LLVM::AddressOfOp use) {
      auto global = symbols.lookup<LLVM::GlobalOp>(use.getGlobalName());
      if (global && global.getAddrSpace() == 3 && seen.insert(global).second)
        bytes += int64_t(layout.getTypeSize(global.getType()));
    });
    if (failed(target.checkWorkgroupMemory(bytes, function.getLoc())))
      return failure();
  }
  return success();
}

LogicalResult atomicx::convertCode(Operation *unit, const Target &target,
                                   LLVMTypeConverter &converter,
                                   RewritePatternSet patterns) {
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  // These must win over the patterns that call a vendor's library.
  populateMathToLLVMConversionPatterns(
      converter, patterns, /*approximateLog1p=*/false, /*benefit=*/2);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);

  LLVMConversionTarget legal(*unit->getContext());
  legal.addLegalDialect<NVVM::NVVMDialect, ROCDL::ROCDLDialect>();
  if (failed(decompose(unit, /*toScalars=*/false)))
    return failure();
  unit->walk(expandCarry);
  unit->walk(selectSize);
  lowerStructuredControl(unit);
  if (failed(applyPartialConversion(unit, legal, std::move(patterns))))
    return failure();

  reconcileCasts(unit);
  // Without it an i64 is aligned to 4 bytes, and PTX loads it in two halves.
  unit->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(unit->getContext(),
                      llvm::Triple(target.triple).computeDataLayout()));

  bool isComplete = true;
  unit->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto global = dyn_cast<LLVM::GlobalOp>(op))
      declareDynamicMemory(global);
    Dialect *dialect = op->getDialect();
    Backend backend = target.family.backend;
    if (isa_and_nonnull<LLVM::LLVMDialect, BuiltinDialect>(dialect) ||
        (isa_and_nonnull<NVVM::NVVMDialect>(dialect) &&
         backend == Backend::NVPTX) ||
        (isa_and_nonnull<ROCDL::ROCDLDialect>(dialect) &&
         backend == Backend::AMDGPU))
      return WalkResult::advance();
    emitError(op->getLoc()) << "atomicx cannot lower this " << op->getName()
                            << " for " << target.name;
    isComplete = false;
    return WalkResult::skip();
  });
  return isComplete ? checkWorkgroupMemory(unit, target) : failure();
}
