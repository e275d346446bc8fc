//===- Lower.cpp - Only the atomics, for another's pipeline ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Conversion/Passes.h"
#include "atomicx/Dialect/Search.h"
#include "atomicx/Pipelines/Compiler.h"
#include "atomicx/Target/Target.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXLOWER
#include "atomicx/Pipelines/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Marks the ops that were there before, through every copy that is made.
static constexpr StringLiteral foreign = "atomicx.foreign";

static bool isOwn(Operation *op) { return !op->hasAttr(foreign); }

static bool hasAtomics(Operation *root) {
  return containsOp(root, [](Operation *op) {
    return isa_and_nonnull<AtomicXDialect>(op->getDialect());
  });
}

/// Upstream would call a vendor's library for these.
static LogicalResult convertOwnMath(gpu::GPUModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isOwn(op) && (isa_and_nonnull<math::MathDialect>(op->getDialect()) ||
                      isa<arith::MaxNumFOp, arith::MinNumFOp>(op)))
      ops.push_back(op);
  });
  LLVMTypeConverter converter(module.getContext());
  RewritePatternSet patterns(module.getContext());
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  if (failed(applyPartialConversion(ops,
                                    LLVMConversionTarget(*module.getContext()),
                                    std::move(patterns))))
    return failure();

  // It also refuses the ops of these intrinsics, but not calls of them.
  IRRewriter rewriter(module);
  module.walk([&](Operation *op) {
    if (!isOwn(op) ||
        !isa<LLVM::CopySignOp, LLVM::FAbsOp, LLVM::FCeilOp, LLVM::FFloorOp,
             LLVM::FMAOp, LLVM::RoundEvenOp, LLVM::RoundOp, LLVM::SqrtOp>(op))
      return;
    StringRef name = op->getName().getStringRef().rsplit('.').second;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
        op, op->getResult(0).getType(), rewriter.getStringAttr("llvm." + name),
        op->getOperands());
  });
  return success();
}

namespace {
struct LowerPass : atomicx::impl::AtomicXLowerBase<LowerPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    buildKernelPipeline(passes, {});
    passes.getDependentDialects(registry);
    OpPassManager scheduling;
    buildSchedulingPipeline(scheduling, {});
    scheduling.getDependentDialects(registry);
  }

  LogicalResult lowerAtomics(gpu::GPUModuleOp module) {
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<UpdateOp>(op))
        return WalkResult::skip();
      if (op->getNumRegions() == 0)
        op->setDiscardableAttr(foreign, UnitAttr::get(&getContext()));
      return WalkResult::advance();
    });
    OpPassManager legalizing(gpu::GPUModuleOp::getOperationName());
    if (optimize)
      legalizing.addPass(
          createAtomicXCombine({targetName, explain, workgroupBudget}));
    legalizing.addPass(createAtomicXLegalize({targetName, explain}));
    OpPassManager converting(gpu::GPUModuleOp::getOperationName());
    converting.addPass(createConvertAtomicXToNVVM({targetName, indexBitwidth}));
    converting.addPass(
        createConvertAtomicXToROCDL({targetName, indexBitwidth}));

    bool isLowered = succeeded(runPipeline(legalizing, module)) &&
                     succeeded(expandMath(module, isOwn)) &&
                     succeeded(convertOwnMath(module));
    module.walk([](Operation *op) { op->removeDiscardableAttr(foreign); });
    return isLowered ? runPipeline(converting, module) : failure();
  }

  LogicalResult lowerWhole(gpu::GPUModuleOp module, const Target &target) {
    PipelineOptions options = {target.name.str(), optimize, explain};
    options.workgroupBudget = workgroupBudget;
    options.blockSize = llvm::to_vector(blockSize);
    bool makesBinary = !target.isSPIRV() || binary ||
                       !module.symbolKnownUseEmpty(module->getParentOp());
    options.reconverges = makesBinary;
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    buildKernelPipeline(passes, options);
    if (failed(runPipeline(passes, module)))
      return failure();

    ImplicitLocOpBuilder b(module.getLoc(), module);
    if (!makesBinary) {
      auto converted = cast<spirv::ModuleOp>(module.getBody()->front());
      converted.setSymName(("__spv__" + module.getName()).str());
      converted->moveBefore(module);
      module.erase();
      return success();
    }
    FailureOr<CompiledModule> compiled = CompiledModule::translate(module);
    if (failed(compiled))
      return failure();
    llvm::Expected<std::string> bytes = compiled->emitBinary();
    if (!bytes)
      return b.emitError(toString(bytes.takeError()));
    Attribute object = b.getAttr<gpu::ObjectAttr>(
        module.getTargetsAttr()[0], gpu::CompilationTarget::Binary,
        b.getStringAttr(*bytes), nullptr, nullptr);
    gpu::BinaryOp::create(b, module.getName(),
                          module.getOffloadingHandlerAttr(), object);
    module.erase();
    return success();
  }

  LogicalResult lower(gpu::GPUModuleOp module) {
    const Target *target = Target::resolve(module, targetName);
    if (!target)
      return failure();
    if (target->isHost())
      return emitError(module.getLoc()) << target->name << " is not a GPU";
    return target->isFlattened() ? lowerWhole(module, *target)
                                 : lowerAtomics(module);
  }

  void runOnOperation() override {
    OpPassManager scheduling;
    buildSchedulingPipeline(scheduling, {targetName, optimize, explain});
    if (failed(runPipeline(scheduling, getOperation())))
      return signalPassFailure();

    SmallVector<gpu::GPUModuleOp> modules;
    getOperation().walk([&](Operation *op) {
      if (isa<gpu::GPUModuleOp>(op) && hasAtomics(op))
        modules.push_back(cast<gpu::GPUModuleOp>(op));
      if (isa<gpu::LaunchOp>(op) && hasAtomics(op)) {
        emitError(op->getLoc()) << "run gpu-kernel-outlining first";
        signalPassFailure();
      }
    });
    for (gpu::GPUModuleOp module : modules)
      if (failed(lower(module)))
        signalPassFailure();
  }
};
} // namespace
