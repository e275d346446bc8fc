//===- AtomicXToNVVM.cpp - Native atomics to NVVM -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"
#include "PTX.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTONVVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

void atomicx::populateAtomicXToNVVMConversionPatterns(
    LLVMTypeConverter &converter, RewritePatternSet &patterns,
    const Target &target) {
  Lowerings lowerings = {converter, patterns, target};
  populateAddressLowerings(lowerings);

  lowerings.add<RMWOp, AccumulateOp, CmpXchgOp, LoadOp, StoreOp>(
      [](auto op, auto adaptor, auto &b) {
        // The data operands come before the address.
        ValueRange values = adaptor.getOperands().take_front(
            op.getBaseMutable().getOperandNumber());
        SmallVector<Value> results;
        if (Value old = emitPTX(b, op, adaptor.getBase(), values))
          results.push_back(old);
        if (isa<CmpXchgOp>(op))
          results.push_back(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq,
                                                 results[0], values[0]));
        return results;
      });
  lowerings.add<FenceOp>([](FenceOp op, auto, auto &b) {
    emitFence(b, op.getLoc(), op.getScope(), op.getOrder());
  });

  lowerings.add<ActiveLanesOp>([](ActiveLanesOp op, auto, auto &b) -> Value {
    return LLVM::CallIntrinsicOp::create(
               b, op.getType(), b.getStringAttr("llvm.nvvm.activemask"),
               ValueRange())
        .getResult(0);
  });
  lowerings.add<BallotOp>([](BallotOp op, auto adaptor, auto &b) -> Value {
    return NVVM::VoteSyncOp::create(b, op.getType(), adaptor.getLanes(),
                                    adaptor.getPredicate(),
                                    NVVM::VoteSyncKind::ballot);
  });
  lowerings.add<MatchOp>([](MatchOp op, auto adaptor, auto &b) -> Value {
    return NVVM::MatchSyncOp::create(b, op.getType(), adaptor.getLanes(),
                                     adaptor.getValue(),
                                     NVVM::MatchSyncKind::any);
  });
  lowerings.add<ShuffleOp>([](ShuffleOp op, auto adaptor, auto &b) -> Value {
    Value lastLane = LLVM::ConstantOp::create(b, b.getI32Type(), 31);
    return NVVM::ShflOp::create(b, op.getType(), adaptor.getLanes(),
                                adaptor.getValue(), adaptor.getSource(),
                                lastLane, NVVM::ShflKind::idx, UnitAttr());
  });
  lowerings.add<SyncLanesOp>([](SyncLanesOp, auto adaptor, auto &b) {
    NVVM::SyncWarpOp::create(b, adaptor.getLanes());
  });
}

/// Asks for a PTX version that has the instructions. LLVM takes the highest of
/// those in a list of features.
static void raiseVersions(gpu::GPUModuleOp module) {
  if (!module.getTargets())
    return;
  SmallVector<Attribute> attrs(module.getTargetsAttr().getValue());
  for (Attribute &attr : attrs) {
    auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(attr);
    const Target *chip = Target::fromAttr(attr);
    if (!nvvm || !chip || nvvm.getFeatures().contains(chip->features))
      continue;
    attr = NVVM::NVVMTargetAttr::get(
        module.getContext(), nvvm.getO(), nvvm.getTriple(), nvvm.getChip(),
        (chip->features + "," + nvvm.getFeatures()).str(), nvvm.getFlags(),
        nvvm.getLink(), nvvm.getVerifyTarget());
  }
  module.setTargetsAttr(ArrayAttr::get(module.getContext(), attrs));
}

static LogicalResult convertModule(gpu::GPUModuleOp module,
                                   const Target &target,
                                   unsigned indexBitwidth) {
  LLVMTypeConverter converter(module.getContext(),
                              getLoweringOptions(module, indexBitwidth));
  configureGpuToNVVMTypeConverter(converter);
  RewritePatternSet patterns(module.getContext());
  populateAtomicXToNVVMConversionPatterns(converter, patterns, target);
  raiseVersions(module);
  return convertDeviceAtomics(module, target, std::move(patterns));
}

namespace {
struct ConvertAtomicXToNVVMPass
    : atomicx::impl::ConvertAtomicXToNVVMBase<ConvertAtomicXToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    auto convert = [&](gpu::GPUModuleOp module, const Target &target) {
      return convertModule(module, target, indexBitwidth);
    };
    if (failed(
            convertIfFor(getOperation(), targetName, Backend::NVPTX, convert)))
      signalPassFailure();
  }
};
} // namespace
