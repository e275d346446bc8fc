//===- AtomicXToLLVM.cpp - Host atomics to LLVM ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"
#include "Host.h"
#include "atomicx/Transforms/Passes.h"

#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTOLLVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Without its feature, a 128-bit atomic on x86-64 is a call into libatomic.
static void requireFeatures(AccessOpInterface op, const Target &target,
                            RewriterBase &rewriter) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  auto module = op->getParentOfType<ModuleOp>();
  auto triple = module ? module->getAttrOfType<StringAttr>(
                             LLVM::LLVMDialect::getTargetTripleAttrName())
                       : nullptr;
  if (!function || getByteSize(op.getValueType()) != 16 ||
      !(triple ? triple.getValue() : StringRef(target.triple))
           .starts_with("x86_64"))
    return;
  constexpr StringLiteral name = "target_features";
  SmallVector<StringAttr> features;
  if (auto stated = function->getAttrOfType<LLVM::TargetFeaturesAttr>(name))
    llvm::append_range(features, stated.getFeatures());
  if (llvm::is_contained(features, "+cx16"))
    return;
  features.push_back(rewriter.getStringAttr("+cx16"));
  rewriter.modifyOpInPlace(function, [&] {
    function->setAttr(name,
                      LLVM::TargetFeaturesAttr::get(op.getContext(), features));
  });
}

namespace {
/// Legalizes an op in the middle of a conversion, for `convert-to-llvm`, which
/// runs no pass of ours first.
struct LegalizeInPlace : OpInterfaceRewritePattern<AccessOpInterface> {
  LegalizeInPlace(MLIRContext *context, const Target &target)
      : OpInterfaceRewritePattern(context), target(target) {}

  LogicalResult matchAndRewrite(AccessOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (isDeviceCode(op) || isa<AddressType>(op.getBase().getType()))
      return failure();

    // The legalizer edits directly, so it works on a copy that the conversion
    // does not see.
    ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
    OwningOpRef<scf::ExecuteRegionOp> scratch =
        scf::ExecuteRegionOp::create(b, op->getResultTypes());
    Block *block = b.createBlock(&scratch->getRegion());
    scf::YieldOp::create(b, b.clone(*op)->getResults());
    if (failed(legalizeAtomics(*scratch, target)) ||
        failed(expandMath(*scratch)))
      return failure();

    requireFeatures(op, target, rewriter);
    IRMapping mapping;
    for (Operation &inner : block->without_terminator())
      rewriter.clone(inner, mapping);
    rewriter.replaceOp(
        op, llvm::map_to_vector(
                block->getTerminator()->getOperands(),
                [&](Value value) { return mapping.lookupOrDefault(value); }));
    return success();
  }

  void initialize() { setHasBoundedRewriteRecursion(); }

  const Target &target;
};

struct AtomicXToLLVMInterface : ConvertToLLVMPatternInterface {
  using ConvertToLLVMPatternInterface::ConvertToLLVMPatternInterface;

  void loadDependentDialects(MLIRContext *context) const final {
    context->loadDialect<
        arith::ArithDialect, cf::ControlFlowDialect, complex::ComplexDialect,
        LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
        scf::SCFDialect, ub::UBDialect, vector::VectorDialect>();
  }

  // Every host gets the same LLVM atomics, so any of them will do here.
  void populateConvertToLLVMConversionPatterns(
      ConversionTarget &legal, LLVMTypeConverter &converter,
      RewritePatternSet &patterns) const final {
    populateAtomicXToLLVMConversionPatterns(converter, patterns,
                                            cantFail(Target::lookup("cpu")));
    // A loop becomes blocks wherever its parent can hold several. Elsewhere it
    // stays, until that parent has been lowered.
    populateSCFToControlFlowConversionPatterns(patterns);
    legal.addDynamicallyLegalDialect<scf::SCFDialect>([](Operation *op) {
      return !isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op) ||
             isDeviceCode(op) || !isa<FunctionOpInterface>(op->getParentOp());
    });
  }
};

struct ConvertAtomicXToLLVMPass
    : atomicx::impl::ConvertAtomicXToLLVMBase<ConvertAtomicXToLLVMPass> {
  using Base::Base;

  void runOnOperation() override {
    const Target *target = resolveHost(getOperation(), targetName);
    if (!target)
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](AccessOpInterface op) {
      if (!isDeviceCode(op))
        requireFeatures(op, *target, rewriter);
    });
    dropNoAlias(getOperation());
    padAllocations(getOperation());

    LLVMTypeConverter converter(&getContext());
    configureHostTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    populateAtomicXToLLVMConversionPatterns(converter, patterns, *target);
    ConversionTarget legal(getContext());
    legal.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    legal.addDynamicallyLegalDialect<AtomicXDialect>(isDeviceCode);
    if (failed(
            applyPartialConversion(getOperation(), legal, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void atomicx::populateAtomicXToLLVMConversionPatterns(
    LLVMTypeConverter &converter, RewritePatternSet &patterns,
    const Target &target) {
  Lowerings lowerings = {converter, patterns, target};
  populateAddressLowerings(lowerings);
  populateLLVMAtomicLowerings(
      lowerings, {[](Scope) { return StringRef(); }, "r", nullptr});
  patterns.add<LegalizeInPlace>(patterns.getContext(), target);
}

void atomicx::registerConvertAtomicXToLLVMInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, AtomicXDialect *dialect) {
    dialect->addInterfaces<AtomicXToLLVMInterface>();
  });
}
