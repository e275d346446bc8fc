//===- AtomicXToNVVM.cpp - Native atomics to NVVM -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PTX.h"
#include "atomicx/Conversion/Passes.h"
#include "atomicx/Target/Target.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTONVVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Whether `op` is one instruction of `target`.
static bool isLegalized(AccessOpInterface op, const Target &target) {
  auto address = dyn_cast<AddressType>(op.getBase().getType());
  if (!address || target.coverScope(op.getScope()) != op.getScope())
    return false;
  Type type = op.getValueType();
  auto isBitsUpTo = [&](int64_t limit) {
    return type.isInteger() && getByteSize(type) >= wordSize &&
           getByteSize(type) <= limit;
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<RMWOp, AccumulateOp>([&](auto update) {
        return !update.getMask() &&
               target.findInstruction(update.getKind(), type,
                                      address.getSpace());
      })
      .Case([&](CmpXchgOp) { return isBitsUpTo(target.maxCasSize); })
      .Case<LoadOp, StoreOp>(
          [&](auto) { return isBitsUpTo(target.family.maxLoadStoreSize); })
      .Default(false);
}

namespace {

template <typename OpT>
struct AccessLowering : ConvertOpToLLVMPattern<OpT> {
  AccessLowering(const LLVMTypeConverter &converter, const Target &target)
      : ConvertOpToLLVMPattern<OpT>(converter), target(target) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isLegalized(op, target))
      return rewriter.notifyMatchFailure(op, "not legalized");

    // The data operands come before the address.
    ValueRange values = adaptor.getOperands().take_front(
        op.getBaseMutable().getOperandNumber());
    SmallVector<Value> results;
    if (Value old = emitPTX(rewriter, op, adaptor.getBase(), values))
      results.push_back(old);
    if constexpr (std::is_same_v<OpT, CmpXchgOp>)
      results.push_back(
          LLVM::ICmpOp::create(rewriter, op.getLoc(), LLVM::ICmpPredicate::eq,
                               results[0], adaptor.getExpected()));
    rewriter.replaceOp(op, results);
    return success();
  }

  const Target &target;
};

/// A pattern for an op that always converts: `lower` returns its replacement.
template <typename OpT>
struct Lowering : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;
  using Adaptor = typename OpT::Adaptor;

  Value lower(OpT op, Adaptor adaptor, ImplicitLocOpBuilder &b) const;

  LogicalResult
  matchAndRewrite(OpT op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    if (Value result = lower(op, adaptor, b))
      rewriter.replaceOp(op, result);
    else
      rewriter.eraseOp(op);
    return success();
  }
};

} // namespace

template <>
Value Lowering<FenceOp>::lower(FenceOp op, Adaptor,
                               ImplicitLocOpBuilder &b) const {
  emitFence(b, op.getLoc(), op.getScope(), op.getOrder());
  return {};
}

template <>
Value Lowering<AddressOp>::lower(AddressOp op, Adaptor adaptor,
                                 ImplicitLocOpBuilder &b) const {
  Value pointer = adaptor.getBase();
  if (auto memref = dyn_cast<MemRefType>(op.getBase().getType()))
    pointer = LLVM::getStridedElementPtr(b, op.getLoc(), *getTypeConverter(),
                                         memref, pointer, adaptor.getIndices());
  Type type = getTypeConverter()->convertType(op.getType());
  if (pointer.getType() == type)
    return pointer;
  return LLVM::AddrSpaceCastOp::create(b, type, pointer);
}

template <>
Value Lowering<OffsetOp>::lower(OffsetOp, Adaptor adaptor,
                                ImplicitLocOpBuilder &b) const {
  return LLVM::GEPOp::create(b, adaptor.getAddress().getType(), b.getI8Type(),
                             adaptor.getAddress(), adaptor.getBytes());
}

template <>
Value Lowering<AddressBitsOp>::lower(AddressBitsOp op, Adaptor adaptor,
                                     ImplicitLocOpBuilder &b) const {
  // A global pointer has the bits of the generic one, and LLVM knows the
  // alignment only of that.
  Value pointer = adaptor.getAddress();
  if (auto cast = pointer.getDefiningOp<LLVM::AddrSpaceCastOp>();
      cast && op.getAddress().getType().getSpace() == Space::Global)
    pointer = cast.getArg();
  return LLVM::PtrToIntOp::create(b, op.getType(), pointer);
}

template <>
Value Lowering<ActiveLanesOp>::lower(ActiveLanesOp op, Adaptor,
                                     ImplicitLocOpBuilder &b) const {
  return LLVM::CallIntrinsicOp::create(b, op.getType(),
                                       b.getStringAttr("llvm.nvvm.activemask"),
                                       ValueRange())
      .getResult(0);
}

template <>
Value Lowering<BallotOp>::lower(BallotOp op, Adaptor adaptor,
                                ImplicitLocOpBuilder &b) const {
  return NVVM::VoteSyncOp::create(b, op.getType(), adaptor.getLanes(),
                                  adaptor.getPredicate(),
                                  NVVM::VoteSyncKind::ballot);
}

template <>
Value Lowering<MatchOp>::lower(MatchOp op, Adaptor adaptor,
                               ImplicitLocOpBuilder &b) const {
  return NVVM::MatchSyncOp::create(b, op.getType(), adaptor.getLanes(),
                                   adaptor.getValue(),
                                   NVVM::MatchSyncKind::any);
}

template <>
Value Lowering<ShuffleOp>::lower(ShuffleOp op, Adaptor adaptor,
                                 ImplicitLocOpBuilder &b) const {
  Value lastLane = LLVM::ConstantOp::create(b, b.getI32Type(), 31);
  return NVVM::ShflOp::create(b, op.getType(), adaptor.getLanes(),
                              adaptor.getValue(), adaptor.getSource(), lastLane,
                              NVVM::ShflKind::idx, UnitAttr());
}

template <>
Value Lowering<SyncLanesOp>::lower(SyncLanesOp, Adaptor adaptor,
                                   ImplicitLocOpBuilder &b) const {
  NVVM::SyncWarpOp::create(b, adaptor.getLanes());
  return {};
}

void atomicx::populateAtomicXToNVVMConversionPatterns(
    LLVMTypeConverter &converter, RewritePatternSet &patterns,
    const Target &target) {
  converter.addConversion([](AddressType type) {
    auto space = NVVM::NVVMMemorySpace::Generic;
    if (type.getSpace() == Space::Global)
      space = NVVM::NVVMMemorySpace::Global;
    else if (type.getSpace() == Space::Workgroup)
      space = NVVM::NVVMMemorySpace::Shared;
    return LLVM::LLVMPointerType::get(type.getContext(),
                                      llvm::to_underlying(space));
  });
  patterns.add<AccessLowering<RMWOp>, AccessLowering<AccumulateOp>,
               AccessLowering<CmpXchgOp>, AccessLowering<LoadOp>,
               AccessLowering<StoreOp>>(converter, target);
  patterns
      .add<Lowering<FenceOp>, Lowering<AddressOp>, Lowering<OffsetOp>,
           Lowering<AddressBitsOp>, Lowering<ActiveLanesOp>, Lowering<BallotOp>,
           Lowering<MatchOp>, Lowering<ShuffleOp>, Lowering<SyncLanesOp>>(
          converter);
}

/// LLVM moves accesses through a `noalias` argument across fences, but other
/// threads write there too.
static void dropNoAlias(gpu::GPUModuleOp module) {
  WalkResult ordered = module.walk([](Operation *op) {
    auto access = dyn_cast<AccessOpInterface>(op);
    bool mayOrder = isa<FenceOp, LLVM::InlineAsmOp>(op) ||
                    (isa_and_nonnull<NVVM::NVVMDialect>(op->getDialect()) &&
                     !isMemoryEffectFree(op));
    return mayOrder || (access && access.getOrder() != Order::Relaxed)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (!ordered.wasInterrupted())
    return;
  module.walk([](FunctionOpInterface function) {
    for (unsigned index : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName());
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
    if (!chip || nvvm.getFeatures().contains(chip->features))
      continue;
    attr = NVVM::NVVMTargetAttr::get(
        module.getContext(), nvvm.getO(), nvvm.getTriple(), nvvm.getChip(),
        (chip->features + "," + nvvm.getFeatures()).str(), nvvm.getFlags(),
        nvvm.getLink(), nvvm.getVerifyTarget());
  }
  module.setTargetsAttr(ArrayAttr::get(module.getContext(), attrs));
}

namespace {
struct ConvertAtomicXToNVVMPass
    : atomicx::impl::ConvertAtomicXToNVVMBase<ConvertAtomicXToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    const Target *target = Target::resolve(module, targetName);
    if (!target)
      return signalPassFailure();

    WalkResult checked = module.walk([&](AccessOpInterface op) -> WalkResult {
      if (isLegalized(op, *target))
        return WalkResult::advance();
      return op.emitOpError() << "is not an instruction of " << target->name
                              << "; run atomicx-legalize first";
    });
    if (checked.wasInterrupted())
      return signalPassFailure();
    dropNoAlias(module);
    raiseVersions(module);

    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    populateAtomicXToNVVMConversionPatterns(converter, patterns, *target);
    ConversionTarget legal(getContext());
    legal.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
    legal.addIllegalDialect<AtomicXDialect>();
    if (failed(applyPartialConversion(module, legal, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
