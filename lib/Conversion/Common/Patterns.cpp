//===- Patterns.cpp - What the LLVM targets share -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "PassDetail.h"
#include "atomicx/Dialect/Search.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

bool atomicx::isReady(Operation *op, const Target &target) {
  if (target.isHost() && isDeviceCode(op))
    return false;
  auto access = dyn_cast<AccessOpInterface>(op);
  if (!access)
    return true;
  auto address = dyn_cast<AddressType>(access.getBase().getType());
  if (!address || access.getScope() > target.family.scopes.back() ||
      target.coverScope(access.getScope()) != access.getScope())
    return false;
  if (access.getOrder() != Order::Relaxed &&
      !target.takesOrder(address.getSpace(), access.getScope()))
    return false;
  Type type = access.getValueType();
  auto isBits = [&](int64_t least, int64_t most) {
    return type.isInteger() && !type.isInteger(1) &&
           getByteSize(type) >= least && getByteSize(type) <= most;
  };
  const Family &family = target.family;
  return TypeSwitch<Operation *, bool>(op)
      .Case<RMWOp, AccumulateOp>([&](auto update) {
        Reach reach = {address.getSpace(), update.getScope(),
                       update.getDeviceLocal()};
        const Instruction *row =
            target.findInstruction(update.getKind(), type, reach);
        return !update.getMask() && row &&
               (row->returns || isa<AccumulateOp>(op));
      })
      .Case([&](CmpXchgOp) {
        return isBits(family.minUpdateSize, target.maxCasSize);
      })
      .Case<LoadOp, StoreOp>([&](auto) {
        return isBits(family.minLoadStoreSize, target.maxLoadStoreSize);
      })
      .Default(false);
}

void atomicx::populateAddressLowerings(const Lowerings &lowerings) {
  const LLVMTypeConverter &converter = lowerings.converter;
  lowerings.converter.addConversion(
      [isHost = lowerings.target.isHost()](AddressType type) {
        bool isGeneric = isHost || type.getSpace() == Space::Generic ||
                         type.getSpace() == Space::Private;
        unsigned number = type.getSpace() == Space::Global ? 1 : 3;
        return LLVM::LLVMPointerType::get(type.getContext(),
                                          isGeneric ? 0 : number);
      });

  lowerings.add<AddressOp>([&converter](AddressOp op, auto adaptor,
                                        auto &b) -> Value {
    Value pointer = adaptor.getBase();
    if (auto memref = dyn_cast<MemRefType>(op.getBase().getType()))
      pointer = LLVM::getStridedElementPtr(b, op.getLoc(), converter, memref,
                                           pointer, adaptor.getIndices());
    Type type = converter.convertType(op.getType());
    if (pointer.getType() == type)
      return pointer;
    return LLVM::AddrSpaceCastOp::create(b, type, pointer);
  });
  lowerings.add<OffsetOp>([](OffsetOp, auto adaptor, auto &b) -> Value {
    return LLVM::GEPOp::create(b, adaptor.getAddress().getType(), b.getI8Type(),
                               adaptor.getAddress(), adaptor.getBytes());
  });
  lowerings.add<AddressBitsOp>(
      [](AddressBitsOp op, auto adaptor, auto &b) -> Value {
        // A global pointer has the bits of the generic one, and LLVM knows the
        // alignment only of that.
        Value pointer = adaptor.getAddress();
        if (auto cast = pointer.getDefiningOp<LLVM::AddrSpaceCastOp>();
            cast && op.getAddress().getType().getSpace() == Space::Global)
          pointer = cast.getArg();
        return LLVM::PtrToIntOp::create(b, op.getType(), pointer);
      });
}

//===----------------------------------------------------------------------===//
// LLVM's atomics
//===----------------------------------------------------------------------===//

LLVM::AtomicOrdering atomicx::toLLVM(Order order) {
  return LLVM::symbolizeAtomicOrdering(stringifyOrder(order))
      .value_or(LLVM::AtomicOrdering::monotonic);
}

static LLVM::AtomicBinOp toLLVM(Kind kind, Type type) {
  using To = LLVM::AtomicBinOp;
  if (kind == Kind::Add)
    return type.isInteger() ? To::add : To::fadd;
  static constexpr std::pair<Kind, To> ops[] = {{Kind::Xchg, To::xchg},
                                                {Kind::MinS, To::min},
                                                {Kind::MaxS, To::max},
                                                {Kind::MinU, To::umin},
                                                {Kind::MaxU, To::umax},
                                                {Kind::And, To::_and},
                                                {Kind::Or, To::_or},
                                                {Kind::Xor, To::_xor},
                                                {Kind::IncWrap, To::uinc_wrap},
                                                {Kind::DecWrap, To::udec_wrap},
                                                {Kind::MinNum, To::fmin},
                                                {Kind::MaxNum, To::fmax}};
  const auto *entry =
      llvm::find_if(ops, [&](auto pair) { return pair.first == kind; });
  assert(entry != std::end(ops) && "no table has such an instruction");
  return entry->second;
}

Value atomicx::hide(ImplicitLocOpBuilder &b, Value value,
                    StringRef registerClass) {
  return LLVM::InlineAsmOp::create(
             b, value.getType(), value, "", ("=" + registerClass + ",0").str(),
             /*has_side_effects=*/false, /*is_align_stack=*/false,
             LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
             ArrayAttr())
      .getRes();
}

/// Whether LLVM might find that `op` changes nothing. It then makes a load of
/// it, or drops it, but an exact op must write.
static bool mayBeIdentity(AccessOpInterface op) {
  auto rmw = dyn_cast<RMWOp>(op.getOperation());
  if (!rmw || !rmw.getType().isInteger() || !isAccumulable(rmw.getKind()))
    return false;
  Attribute value;
  return !matchPattern(rmw.getValue(), m_Constant(&value)) ||
         value == getIdentity(rmw.getKind(), rmw.getType());
}

void atomicx::populateLLVMAtomicLowerings(const Lowerings &lowerings,
                                          const AtomicSpelling &spelling) {
  auto getScope = [spelling, &target = lowerings.target](auto op) {
    return spelling.getScopeName(target.coverScope(op.getScope()));
  };
  lowerings.add<RMWOp, AccumulateOp>([=](auto op, auto adaptor, auto &b) {
    Value value = adaptor.getValue();
    if (mayBeIdentity(op))
      value = hide(b, value, spelling.registerClass);
    auto rmw = LLVM::AtomicRMWOp::create(
        b, ::toLLVM(op.getKind(), value.getType()), adaptor.getBase(), value,
        toLLVM(op.getOrder()), getScope(op));
    if (spelling.finish)
      spelling.finish(rmw, op);
    return SmallVector<Value>(op->getNumResults(), rmw);
  });
  lowerings.add<CmpXchgOp>([=](CmpXchgOp op, auto adaptor, auto &b) {
    Value pair = LLVM::AtomicCmpXchgOp::create(
        b, adaptor.getBase(), adaptor.getExpected(), adaptor.getDesired(),
        toLLVM(op.getSuccessOrder()), toLLVM(op.getFailureOrder()),
        getScope(op), /*alignment=*/0, op.getWeak());
    return SmallVector<Value>{LLVM::ExtractValueOp::create(b, pair, 0),
                              LLVM::ExtractValueOp::create(b, pair, 1)};
  });
  auto makeAtomic = [=](auto access, AccessOpInterface op) {
    access.setAlignment(getByteSize(op.getValueType()));
    access.setOrdering(toLLVM(op.getOrder()));
    if (StringRef scope = getScope(op); !scope.empty())
      access.setSyncscope(scope);
    return access;
  };
  lowerings.add<LoadOp>([=](LoadOp op, auto adaptor, auto &b) -> Value {
    return makeAtomic(LLVM::LoadOp::create(b, op.getType(), adaptor.getBase()),
                      op);
  });
  lowerings.add<StoreOp>([=](StoreOp op, auto adaptor, auto &b) {
    makeAtomic(LLVM::StoreOp::create(b, adaptor.getValue(), adaptor.getBase()),
               op);
  });
  lowerings.add<FenceOp>([=](FenceOp op, auto, auto &b) {
    LLVM::FenceOp::create(b, toLLVM(op.getOrder()), getScope(op));
  });
}

//===----------------------------------------------------------------------===//
// Passes
//===----------------------------------------------------------------------===//

static bool mayOrder(Operation *op) {
  if (auto access = dyn_cast<AccessOpInterface>(op))
    return access.getOrder() != Order::Relaxed;
  return isa<FenceOp, LLVM::InlineAsmOp>(op) ||
         (isa_and_nonnull<NVVM::NVVMDialect, ROCDL::ROCDLDialect>(
              op->getDialect()) &&
          !isMemoryEffectFree(op));
}

void atomicx::dropNoAlias(Operation *unit) {
  if (!containsOp(unit, mayOrder))
    return;
  unit->walk([](FunctionOpInterface function) {
    for (unsigned index : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName());
  });
}

LogicalResult atomicx::checkReady(Operation *module, const Target &target) {
  WalkResult checked = module->walk([&](AccessOpInterface op) -> WalkResult {
    if (isReady(op, target))
      return WalkResult::advance();
    return op.emitOpError() << "is not an instruction of " << target.name
                            << "; run atomicx-legalize first";
  });
  return failure(checked.wasInterrupted());
}

LogicalResult atomicx::convertIfFor(
    gpu::GPUModuleOp module, StringRef targetName, ArrayRef<Backend> backends,
    function_ref<LogicalResult(gpu::GPUModuleOp, const Target &)> convert) {
  const Target *target = Target::resolve(module, targetName);
  if (!target || !llvm::is_contained(backends, target->family.backend))
    return success(target);
  return convert(module, *target);
}

LowerToLLVMOptions atomicx::getLoweringOptions(gpu::GPUModuleOp module,
                                               unsigned indexBitwidth) {
  LowerToLLVMOptions options(module.getContext(), DataLayout::closest(module));
  if (indexBitwidth != kDeriveIndexBitwidthFromDataLayout)
    options.overrideIndexBitwidth(indexBitwidth);
  return options;
}

LogicalResult atomicx::convertDeviceAtomics(Operation *module,
                                            const Target &target,
                                            RewritePatternSet patterns) {
  if (failed(checkReady(module, target)))
    return failure();
  dropNoAlias(module);
  ConversionTarget legal(*module->getContext());
  legal.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect,
                        ROCDL::ROCDLDialect>();
  legal.addIllegalDialect<AtomicXDialect>();
  return applyPartialConversion(module, legal, std::move(patterns));
}
