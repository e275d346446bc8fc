//===- Patterns.cpp - Flattened ops to SPIR-V -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::atomicx;
using spirv::Capability;
using Semantics = spirv::MemorySemantics;

namespace {
template <typename OpT, typename Function>
struct Lowering : OpConversionPattern<OpT> {
  Lowering(const TypeConverter &converter, MLIRContext *context, Function lower)
      : OpConversionPattern<OpT>(converter, context), lower(lower) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    if constexpr (std::is_void_v<decltype(lower(op, adaptor, b))>) {
      lower(op, adaptor, b);
      rewriter.eraseOp(op);
    } else {
      rewriter.replaceOp(op, SmallVector<Value>{lower(op, adaptor, b)});
    }
    return success();
  }

  Function lower;
};

struct Lowerings {
  template <typename... OpTs, typename Function>
  void add(Function lower) const {
    patterns.add<Lowering<OpTs, Function>...>(converter, patterns.getContext(),
                                              lower);
  }

  const TypeConverter &converter;
  RewritePatternSet &patterns;
  Interface &interface;
};
} // namespace

static Value i32(ImplicitLocOpBuilder &b, int64_t number) {
  return emitConstant(b, b.getI32Type(), number);
}

static Value resize(ImplicitLocOpBuilder &b, Value value, unsigned width) {
  return value.getType().isInteger(width)
             ? value
             : spirv::UConvertOp::create(b, b.getIntegerType(width), value);
}

static spirv::Scope toSPIRV(Scope scope, Interface &interface) {
  if (scope <= Scope::Workgroup)
    return scope == Scope::Subgroup ? spirv::Scope::Subgroup
                                    : spirv::Scope::Workgroup;
  if (interface.isVulkan())
    interface.require(Capability::VulkanMemoryModelDeviceScope);
  return scope == Scope::System ? spirv::Scope::CrossDevice
                                : spirv::Scope::Device;
}

/// An order covers both kinds of memory. On Vulkan it must also make plain
/// writes available and visible.
static Semantics toSPIRV(Order order, const Interface &interface) {
  static constexpr Semantics orders[] = {
      Semantics::None, Semantics::Acquire, Semantics::Release,
      Semantics::AcquireRelease, Semantics::SequentiallyConsistent};
  Semantics semantics = orders[llvm::to_underlying(order)];
  if (order == Order::Relaxed)
    return semantics;
  semantics = semantics | Semantics::WorkgroupMemory;
  if (!interface.isVulkan())
    return semantics | Semantics::CrossWorkgroupMemory;
  return semantics | Semantics::UniformMemory |
         (acquires(order) ? Semantics::MakeVisible : Semantics::None) |
         (releases(order) ? Semantics::MakeAvailable : Semantics::None);
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

static Value getAtomicPointer(ImplicitLocOpBuilder &b, AccessOpInterface op,
                              Value converted, Interface &interface) {
  Type type = op.getValueType();
  if (type.isInteger(64))
    interface.require(Capability::Int64Atomics);
  if (type.isF32()) {
    interface.require(Capability::AtomicFloat32AddEXT);
    interface.require(spirv::Extension::SPV_EXT_shader_atomic_float_add);
  }
  return interface.getPointer(b, op.getBase(), converted, type);
}

template <typename AtomicOp>
static Value emitAtomic(ImplicitLocOpBuilder &b, AccessOpInterface op,
                        Value converted, Value value, Interface &interface) {
  return AtomicOp::create(b, value.getType(),
                          getAtomicPointer(b, op, converted, interface),
                          toSPIRV(op.getScope(), interface),
                          toSPIRV(op.getOrder(), interface), value);
}

static auto getEmitter(Kind kind, Type type) {
  switch (kind) {
  case Kind::Add:
    return type.isF32() ? emitAtomic<spirv::EXTAtomicFAddOp>
                        : emitAtomic<spirv::AtomicIAddOp>;
  case Kind::MinS:
    return emitAtomic<spirv::AtomicSMinOp>;
  case Kind::MaxS:
    return emitAtomic<spirv::AtomicSMaxOp>;
  case Kind::MinU:
    return emitAtomic<spirv::AtomicUMinOp>;
  case Kind::MaxU:
    return emitAtomic<spirv::AtomicUMaxOp>;
  case Kind::And:
    return emitAtomic<spirv::AtomicAndOp>;
  case Kind::Or:
    return emitAtomic<spirv::AtomicOrOp>;
  case Kind::Xor:
    return emitAtomic<spirv::AtomicXorOp>;
  default:
    assert(kind == Kind::Xchg && "the table has no such instruction");
    return emitAtomic<spirv::AtomicExchangeOp>;
  }
}

static void addAtomics(const Lowerings &lowerings) {
  Interface &interface = lowerings.interface;
  lowerings.add<RMWOp>([&](RMWOp op, auto adaptor, auto &b) {
    return getEmitter(op.getKind(), op.getType())(
        b, op, adaptor.getBase(), adaptor.getValue(), interface);
  });
  lowerings.add<AccumulateOp>([&](AccumulateOp op, auto adaptor, auto &b) {
    getEmitter(op.getKind(), op.getValueType())(b, op, adaptor.getBase(),
                                                adaptor.getValue(), interface);
  });
  // The dialect has no atomic load or store. Nothing else subtracts, so the
  // serializer can make a true load of this stand-in.
  lowerings.add<LoadOp>([&](LoadOp op, auto adaptor, auto &b) {
    return emitAtomic<spirv::AtomicISubOp>(
        b, op, adaptor.getBase(), emitConstant(b, op.getType(), 0), interface);
  });
  lowerings.add<StoreOp>([&](StoreOp op, auto adaptor, auto &b) {
    emitAtomic<spirv::AtomicExchangeOp>(b, op, adaptor.getBase(),
                                        adaptor.getValue(), interface);
  });
  lowerings.add<CmpXchgOp>([&](CmpXchgOp op, auto adaptor, auto &b) {
    Value old = spirv::AtomicCompareExchangeOp::create(
        b, op.getValueType(),
        getAtomicPointer(b, op, adaptor.getBase(), interface),
        toSPIRV(op.getScope(), interface), toSPIRV(op.getOrder(), interface),
        toSPIRV(op.getFailureOrder(), interface), adaptor.getDesired(),
        adaptor.getExpected());
    return SmallVector<Value>{
        old, spirv::IEqualOp::create(b, old, adaptor.getExpected())};
  });
  lowerings.add<FenceOp>([&](FenceOp op, auto, auto &b) {
    spirv::MemoryBarrierOp::create(b, toSPIRV(op.getScope(), interface),
                                   toSPIRV(op.getOrder(), interface));
  });
}

//===----------------------------------------------------------------------===//
// Addresses and plain accesses
//===----------------------------------------------------------------------===//

/// Without this, no atomic on Vulkan orders the access.
static spirv::MemoryAccessAttr getAccessAttr(Value address,
                                             const Interface &interface) {
  if (!interface.isVulkan() || getSpaceOf(address) == Space::Private)
    return {};
  return spirv::MemoryAccessAttr::get(address.getContext(),
                                      spirv::MemoryAccess::NonPrivatePointer);
}

static Value load(ImplicitLocOpBuilder &b, Value address, Value converted,
                  int64_t size, Interface &interface) {
  Value pointer =
      interface.getPointer(b, address, converted, b.getIntegerType(size * 8));
  return resize(
      b, spirv::LoadOp::create(b, pointer, getAccessAttr(address, interface)),
      32);
}

static void store(ImplicitLocOpBuilder &b, Value address, Value converted,
                  Value value, int64_t size, Interface &interface) {
  Value pointer =
      interface.getPointer(b, address, converted, b.getIntegerType(size * 8));
  spirv::StoreOp::create(b, pointer, resize(b, value, size * 8),
                         getAccessAttr(address, interface), IntegerAttr());
}

/// Where in its word the byte at `offset` starts.
static Value getShift(ImplicitLocOpBuilder &b, Value offset) {
  Value byte = spirv::BitwiseAndOp::create(b, offset, i32(b, wordSize - 1));
  return spirv::ShiftLeftLogicalOp::create(b, byte, i32(b, 3));
}

/// The threads that may be writing the other bytes of a word.
static spirv::Scope getWordScope(Value address, Interface &interface) {
  return toSPIRV(getSpaceOf(address) == Space::Workgroup ? Scope::Workgroup
                                                         : Scope::Device,
                 interface);
}

static void writeIntoWord(ImplicitLocOpBuilder &b, WriteOp op, Value offset,
                          Value value, Interface &interface) {
  Value shift = getShift(b, offset);
  Value bits = spirv::ShiftLeftLogicalOp::create(b, value, shift);
  Value others = spirv::NotOp::create(
      b, spirv::ShiftLeftLogicalOp::create(
             b, i32(b, (1 << 8 * op.getBytes()) - 1), shift));
  Value address = op.getAddress();
  Value pointer = interface.getPointer(b, address, offset, b.getI32Type());
  spirv::Scope scope = getWordScope(address, interface);
  spirv::AtomicAndOp::create(b, pointer, scope, Semantics::None, others);
  spirv::AtomicOrOp::create(b, pointer, scope, Semantics::None, bits);
}

static void addMemory(const Lowerings &lowerings) {
  Interface &interface = lowerings.interface;
  lowerings.add<AllocateOp>(
      [&](AllocateOp op, auto, auto &b) { return interface.allocate(b, op); });
  lowerings.add<ub::PoisonOp>([&](ub::PoisonOp op, auto, auto &b) -> Value {
    return spirv::UndefOp::create(
        b, interface.convert(cast<AddressType>(op.getType())));
  });
  lowerings.add<AddressOp>([&](AddressOp op, auto adaptor, auto &b) -> Value {
    Type type = interface.convert(op.getType());
    if (op.getType().getSpace() == Space::Generic)
      return spirv::PtrCastToGenericOp::create(b, type, adaptor.getBase());
    return spirv::GenericCastToPtrOp::create(b, type, adaptor.getBase());
  });
  lowerings.add<OffsetOp>([&](OffsetOp, auto adaptor, auto &b) -> Value {
    Value bytes = adaptor.getBytes();
    if (interface.isVulkan())
      return spirv::IAddOp::create(b, adaptor.getAddress(),
                                   resize(b, bytes, 32));
    if (bytes.getType().isInteger(32))
      bytes = spirv::SConvertOp::create(b, b.getI64Type(), bytes);
    return spirv::PtrAccessChainOp::create(b, adaptor.getAddress(), bytes,
                                           ValueRange());
  });
  lowerings.add<AddressBitsOp>([&](AddressBitsOp op, auto adaptor, auto &b) {
    Value bits = adaptor.getAddress();
    if (!interface.isVulkan())
      bits = spirv::ConvertPtrToUOp::create(b, b.getI64Type(), bits);
    return resize(b, bits, op.getType().getIntOrFloatBitWidth());
  });
  lowerings.add<ReadOp>([&](ReadOp op, auto adaptor, auto &b) -> Value {
    if (interface.hasAccess(op.getAddress(), op.getBytes()))
      return load(b, op.getAddress(), adaptor.getAddress(), op.getBytes(),
                  interface);
    Value pointer = interface.getPointer(b, op.getAddress(),
                                         adaptor.getAddress(), b.getI32Type());
    Value word = spirv::AtomicISubOp::create(
        b, pointer, getWordScope(op.getAddress(), interface), Semantics::None,
        i32(b, 0));
    Value shift = getShift(b, adaptor.getAddress());
    return spirv::BitFieldUExtractOp::create(b, word, shift,
                                             i32(b, 8 * op.getBytes()));
  });
  lowerings.add<WriteOp>([&](WriteOp op, auto adaptor, auto &b) {
    if (interface.hasAccess(op.getAddress(), op.getBytes()))
      store(b, op.getAddress(), adaptor.getAddress(), adaptor.getValue(),
            op.getBytes(), interface);
    else
      writeIntoWord(b, op, adaptor.getAddress(), adaptor.getValue(), interface);
  });
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

/// A subgroup counts as one for each 64 of its lanes. This is the number of the
/// first of this lane's, and of this lane among them.
static std::pair<Value, Value> getLane(ImplicitLocOpBuilder &b,
                                       Interface &interface) {
  interface.require(Capability::GroupNonUniform);
  Value id = interface.getBuiltIn(b, spirv::BuiltIn::SubgroupLocalInvocationId,
                                  std::nullopt);
  Value lane = spirv::BitwiseAndOp::create(b, id, i32(b, 63));
  return {spirv::ISubOp::create(b, id, lane), lane};
}

static Value emitBallot(ImplicitLocOpBuilder &b, Value predicate,
                        Interface &interface) {
  interface.require(Capability::GroupNonUniformBallot);
  Value words = spirv::GroupNonUniformBallotOp::create(
      b, VectorType::get(4, b.getI32Type()), spirv::Scope::Subgroup, predicate);
  Value halves =
      spirv::BitcastOp::create(b, VectorType::get(2, b.getI64Type()), words);
  Value first = getLane(b, interface).first;
  Value isLow = spirv::IEqualOp::create(b, first, i32(b, 0));
  Value low = spirv::CompositeExtractOp::create(b, halves, 0);
  return spirv::SelectOp::create(
      b, isLow, low, spirv::CompositeExtractOp::create(b, halves, 1));
}

static void addThreads(const Lowerings &lowerings, ArrayRef<int32_t> blockSize,
                       Scope barrierScope) {
  Interface &interface = lowerings.interface;
  auto fromBuiltIn = [&](spirv::BuiltIn which) {
    return [&interface, which](auto op, auto, auto &b) {
      return resize(b,
                    interface.getBuiltIn(
                        b, which, llvm::to_underlying(op.getDimension())),
                    64);
    };
  };
  lowerings.add<gpu::ThreadIdOp>(
      fromBuiltIn(spirv::BuiltIn::LocalInvocationId));
  lowerings.add<gpu::BlockIdOp>(fromBuiltIn(spirv::BuiltIn::WorkgroupId));
  lowerings.add<gpu::GridDimOp>(fromBuiltIn(spirv::BuiltIn::NumWorkgroups));
  if (blockSize.empty())
    lowerings.add<gpu::BlockDimOp>(fromBuiltIn(spirv::BuiltIn::WorkgroupSize));
  else
    lowerings.add<gpu::BlockDimOp>([blockSize](gpu::BlockDimOp op, auto,
                                               auto &b) {
      return emitConstant(b, b.getI64Type(),
                          blockSize[llvm::to_underlying(op.getDimension())]);
    });
  lowerings.add<gpu::BarrierOp>(
      [&interface, barrierScope](auto, auto, auto &b) {
        spirv::ControlBarrierOp::create(b, spirv::Scope::Workgroup,
                                        toSPIRV(barrierScope, interface),
                                        toSPIRV(Order::AcqRel, interface));
      });
  lowerings.add<math::CtPopOp>([](auto, auto adaptor, auto &b) -> Value {
    return spirv::BitCountOp::create(b, adaptor.getOperand());
  });
  if (!interface.isVulkan())
    return;

  lowerings.add<gpu::LaneIdOp>([&](auto, auto, auto &b) {
    return resize(b, getLane(b, interface).second, 64);
  });
  lowerings.add<ActiveLanesOp>([&](auto, auto, auto &b) {
    return emitBallot(
        b, spirv::ConstantOp::getOne(b.getI1Type(), b.getLoc(), b), interface);
  });
  lowerings.add<BallotOp>([&](auto, auto adaptor, auto &b) {
    return emitBallot(b, adaptor.getPredicate(), interface);
  });
  lowerings.add<ShuffleOp>([&](auto, auto adaptor, auto &b) -> Value {
    interface.require(Capability::GroupNonUniformShuffle);
    Value source = spirv::IAddOp::create(b, getLane(b, interface).first,
                                         adaptor.getSource());
    return spirv::GroupNonUniformShuffleOp::create(b, spirv::Scope::Subgroup,
                                                   adaptor.getValue(), source);
  });
  // The lanes have reconverged, so only their accesses need ordering. The
  // memory model asks for a control barrier, but lavapipe then computes wrong
  // results.
  lowerings.add<SyncLanesOp>([&](auto, auto, auto &b) {
    spirv::MemoryBarrierOp::create(b, spirv::Scope::Subgroup,
                                   toSPIRV(Order::AcqRel, interface));
  });
}

void atomicx::populateFlattenedPatterns(const TypeConverter &converter,
                                        RewritePatternSet &patterns,
                                        Interface &interface,
                                        ArrayRef<int32_t> blockSize,
                                        Scope barrierScope) {
  Lowerings lowerings = {converter, patterns, interface};
  addAtomics(lowerings);
  addMemory(lowerings);
  addThreads(lowerings, blockSize, barrierScope);
}
