//===- AtomicXToROCDL.cpp - Native atomics to ROCDL -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"

#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTOROCDL
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static constexpr StringLiteral vectorRegister = "v";

static StringRef getScopeName(Scope scope) {
  switch (scope) {
  case Scope::Thread:
    return "singlethread";
  case Scope::Subgroup:
    return "wavefront";
  case Scope::Workgroup:
    return "workgroup";
  case Scope::System:
    return "";
  default:
    return "agent";
  }
}

static void finishAtomic(const Target &target, LLVM::AtomicRMWOp rmw,
                         AccessOpInterface op) {
  // On an address that it knows to be uniform, the back end folds the lanes'
  // values first. That reassociates floats, and merges ordered ops.
  ImplicitLocOpBuilder b(rmw.getLoc(), rmw);
  rmw.getPtrMutable().set(hide(b, rmw.getPtr(), vectorRegister));

  if (!op.getDeviceLocal())
    return;
  auto *rocdl = b.getContext()->getLoadedDialect<ROCDL::ROCDLDialect>();
  rocdl->getNoFineGrainedMemoryAttrHelper().setAttr(rmw, b.getUnitAttr());
  rocdl->getNoRemoteMemoryAttrHelper().setAttr(rmw, b.getUnitAttr());
  // Where the add flushes, the legalizer has seen to it that this does no harm.
  const Instruction *add = target.findInstruction(
      Kind::Add, rmw.getType(), {Space::Global, op.getScope(), true});
  if (rmw.getBinOp() == LLVM::AtomicBinOp::fadd && add && add->flushes)
    rocdl->getIgnoreDenormalModeAttrHelper().setAttr(rmw, b.getUnitAttr());
}

void atomicx::populateAtomicXToROCDLConversionPatterns(
    LLVMTypeConverter &converter, RewritePatternSet &patterns,
    const Target &target) {
  Lowerings lowerings = {converter, patterns, target};
  populateAddressLowerings(lowerings);
  populateLLVMAtomicLowerings(
      lowerings, {getScopeName, vectorRegister, [&target](auto rmw, auto op) {
                    finishAtomic(target, rmw, op);
                  }});

  // The lanes that an op names are those that are in lock step.
  lowerings.add<ActiveLanesOp>([](ActiveLanesOp op, auto, auto &b) -> Value {
    return ROCDL::BallotOp::create(
        b, op.getType(), LLVM::ConstantOp::create(b, b.getI1Type(), 1));
  });
  lowerings.add<BallotOp>([](BallotOp op, auto adaptor, auto &b) -> Value {
    return ROCDL::BallotOp::create(b, op.getType(), adaptor.getPredicate());
  });
  lowerings.add<ShuffleOp>([](ShuffleOp op, auto adaptor, auto &b) -> Value {
    Value byte = LLVM::ShlOp::create(
        b, adaptor.getSource(), LLVM::ConstantOp::create(b, b.getI32Type(), 2));
    return ROCDL::DsBpermuteOp::create(b, op.getType(), byte,
                                       adaptor.getValue());
  });
  lowerings.add<SyncLanesOp>([](SyncLanesOp, auto, auto &b) {
    StringRef scope = getScopeName(Scope::Subgroup);
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::release, scope);
    LLVM::CallIntrinsicOp::create(
        b, b.getStringAttr("llvm.amdgcn.wave.barrier"), ValueRange());
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acquire, scope);
  });
}

static LogicalResult convertModule(gpu::GPUModuleOp module,
                                   const Target &target,
                                   unsigned indexBitwidth) {
  LLVMTypeConverter converter(module.getContext(),
                              getLoweringOptions(module, indexBitwidth));
  amdgpu::populateCommonGPUTypeAndAttributeConversions(converter);
  RewritePatternSet patterns(module.getContext());
  populateAtomicXToROCDLConversionPatterns(converter, patterns, target);
  return convertDeviceAtomics(module, target, std::move(patterns));
}

namespace {
struct ConvertAtomicXToROCDLPass
    : atomicx::impl::ConvertAtomicXToROCDLBase<ConvertAtomicXToROCDLPass> {
  using Base::Base;

  void runOnOperation() override {
    auto convert = [&](gpu::GPUModuleOp module, const Target &target) {
      return convertModule(module, target, indexBitwidth);
    };
    if (failed(
            convertIfFor(getOperation(), targetName, Backend::AMDGPU, convert)))
      signalPassFailure();
  }
};
} // namespace
