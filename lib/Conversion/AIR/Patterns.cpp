//===- Patterns.cpp - Flattened ops as AIR --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The flags of an op that orders device and threadgroup memory.
static constexpr int bothMemories = 3;
static constexpr int simdGroupScope = 4;

static Value i32(ImplicitLocOpBuilder &b, int64_t number) {
  return LLVM::ConstantOp::create(b, b.getI32Type(), number);
}

static Value toAIR(ImplicitLocOpBuilder &b, Order order) {
  return i32(b, order == Order::Relaxed ? 0 : llvm::to_underlying(order) + 1);
}

static Value toAIR(ImplicitLocOpBuilder &b, Scope scope) {
  return i32(b, scope <= Scope::Workgroup ? 1 : 2);
}

static Value resize(ImplicitLocOpBuilder &b, Value value, unsigned width) {
  Type type = b.getIntegerType(width);
  if (value.getType().getIntOrFloatBitWidth() < width)
    return LLVM::ZExtOp::create(b, type, value);
  return value.getType() == type ? value
                                 : LLVM::TruncOp::create(b, type, value);
}

/// Memory of the thread's own, which lasts as long as the kernel.
static Value allocateWords(ImplicitLocOpBuilder &b, int64_t count) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&b.getInsertionBlock()
                                  ->getParent()
                                  ->getParentOfType<LLVM::LLVMFuncOp>()
                                  .front());
  return LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                LLVM::LLVMArrayType::get(b.getI32Type(), count),
                                i32(b, 1), /*alignment=*/16);
}

namespace {
/// Calls `air.*` functions, and declares each at its first call.
struct Intrinsics {
  Value operator()(ImplicitLocOpBuilder &b, const Twine &name, Type result,
                   ValueRange operands) const {
    std::string symbol = ("air." + name).str();
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(symbol);
    if (!callee) {
      OpBuilder detached(b.getContext());
      callee = LLVM::LLVMFuncOp::create(
          detached, symbols.getOp()->getLoc(), symbol,
          LLVM::LLVMFunctionType::get(result ? result
                                             : b.getType<LLVM::LLVMVoidType>(),
                                      llvm::to_vector(operands.getTypes())));
      callee.setConvergent(StringRef(symbol).contains("simd") ||
                           StringRef(symbol).ends_with("barrier"));
      symbols.insert(callee);
    }
    return LLVM::CallOp::create(b, callee, operands).getResult();
  }

  /// `operands` go up to the orders.
  Value atomic(ImplicitLocOpBuilder &b, AccessOpInterface op, const Twine &name,
               Type result, SmallVector<Value> operands) const {
    bool isGlobal = getSpaceOf(op.getBase()) == Space::Global;
    operands.push_back(toAIR(b, isGlobal ? Scope::Device : Scope::Workgroup));
    if (is41)
      operands.push_back(
          i32(b, op.getOrder() == Order::Relaxed ? 0 : bothMemories));
    // Unless it is volatile, Apple's compiler hoists it out of loops.
    operands.push_back(LLVM::ConstantOp::create(b, b.getI1Type(), 1));
    return (*this)(b, (isGlobal ? "atomic.global." : "atomic.local.") + name,
                   result, operands);
  }

  void barrier(ImplicitLocOpBuilder &b, StringRef name, Value scope) const {
    SmallVector<Value> operands = {i32(b, bothMemories)};
    if (is41)
      operands.push_back(toAIR(b, Order::SeqCst));
    operands.push_back(scope);
    (*this)(b, name + ".barrier", {}, operands);
  }

  SymbolTable &symbols;
  bool is41;
};
} // namespace

/// Such as "max.s.i32".
static std::string getOperation(Kind kind, Type type) {
  StringRef name = stringifyKind(kind);
  if (kind == Kind::Xchg || type.isF32())
    return llvm::formatv("{0}.{1}", name, type);
  bool isSigned = name.consume_back("s");
  name.consume_back("u");
  return llvm::formatv("{0}.{1}.{2}", name, isSigned ? "s" : "u", type);
}

static void addAtomics(const Lowerings &lowerings, Intrinsics air) {
  lowerings.add<RMWOp, AccumulateOp>([=](auto op, auto adaptor, auto &b) {
    Type type = op.getValueType();
    Value old = air.atomic(
        b, op, getOperation(op.getKind(), type),
        type.isInteger(64) ? Type() : type,
        {adaptor.getBase(), adaptor.getValue(), toAIR(b, op.getOrder())});
    return SmallVector<Value>(op->getNumResults(), old);
  });
  lowerings.add<LoadOp>([=](LoadOp op, auto adaptor, auto &b) {
    return air.atomic(b, op, "load.i32", op.getType(),
                      {adaptor.getBase(), toAIR(b, op.getOrder())});
  });
  lowerings.add<StoreOp>([=](StoreOp op, auto adaptor, auto &b) {
    air.atomic(
        b, op, "store.i32", {},
        {adaptor.getBase(), adaptor.getValue(), toAIR(b, op.getOrder())});
  });
  // It has no flag, so it cannot fail for no reason, despite its name.
  lowerings.add<CmpXchgOp>([=](CmpXchgOp op, auto adaptor, auto &b) {
    Value expected = allocateWords(b, 1);
    LLVM::StoreOp::create(b, adaptor.getExpected(), expected);
    Value old =
        air.atomic(b, op, "cmpxchg.weak.i32", op.getValueType(),
                   {adaptor.getBase(), expected, adaptor.getDesired(),
                    toAIR(b, op.getOrder()), toAIR(b, op.getFailureOrder())});
    return SmallVector<Value>{old,
                              LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq,
                                                   old, adaptor.getExpected())};
  });
  lowerings.add<FenceOp>([=](FenceOp op, auto, auto &b) {
    air(b, "atomic.fence", {},
        {i32(b, bothMemories),
         toAIR(b, air.is41 ? op.getOrder() : Order::SeqCst),
         toAIR(b, op.getScope())});
  });
}

static void addMemory(const Lowerings &lowerings, Intrinsics air,
                      bool isCoherent) {
  populateAddressLowerings(lowerings);
  lowerings.add<AllocateOp>([=](AllocateOp op, auto, auto &b) -> Value {
    int64_t words = int64_t(op.getBytes()) / wordSize;
    if (getSpaceOf(op) == Space::Private)
      return allocateWords(b, words);
    OpBuilder detached(b.getContext());
    auto global = LLVM::GlobalOp::create(
        detached, op.getLoc(), LLVM::LLVMArrayType::get(b.getI32Type(), words),
        /*isConstant=*/false, LLVM::Linkage::Internal, "threadgroup.memory",
        Attribute(), /*alignment=*/16, /*addrSpace=*/3);
    air.symbols.insert(global);
    return LLVM::AddressOfOp::create(b, global);
  });

  auto getSuffix = [](uint64_t bytes) {
    return llvm::formatv(".device_coherent.i{0}.p1i{0}", bytes * 8).str();
  };
  lowerings.add<ReadOp>([=](ReadOp op, auto adaptor, auto &b) {
    Type type = b.getIntegerType(op.getBytes() * 8);
    if (isCoherent && getSpaceOf(op.getAddress()) == Space::Global)
      return resize(
          b,
          air(b, "load" + getSuffix(op.getBytes()), type, adaptor.getAddress()),
          32);
    return resize(b, LLVM::LoadOp::create(b, type, adaptor.getAddress()), 32);
  });
  lowerings.add<WriteOp>([=](WriteOp op, auto adaptor, auto &b) {
    Value value = resize(b, adaptor.getValue(), op.getBytes() * 8);
    if (isCoherent && getSpaceOf(op.getAddress()) == Space::Global)
      air(b, "store" + getSuffix(op.getBytes()), {},
          {value, adaptor.getAddress()});
    else
      LLVM::StoreOp::create(b, value, adaptor.getAddress());
  });
}

static void addThreads(const Lowerings &lowerings, Intrinsics air,
                       const BuiltIns &builtIns) {
  auto from = [](Value vector) {
    return [=](auto op, auto, auto &b) {
      Value dim = i32(b, llvm::to_underlying(op.getDimension()));
      return resize(b, LLVM::ExtractElementOp::create(b, vector, dim), 64);
    };
  };
  lowerings.add<gpu::ThreadIdOp>(from(builtIns.thread));
  lowerings.add<gpu::BlockIdOp>(from(builtIns.block));
  lowerings.add<gpu::BlockDimOp>(from(builtIns.blockSize));
  lowerings.add<gpu::GridDimOp>(from(builtIns.gridSize));
  lowerings.add<gpu::LaneIdOp>(
      [=](auto, auto, auto &b) { return resize(b, builtIns.lane, 64); });
  lowerings.add<gpu::BarrierOp>([=](auto, auto, auto &b) {
    air.barrier(b, "wg", toAIR(b, Scope::Workgroup));
  });

  // The lanes that an op names are those that are in lock step.
  lowerings.add<ActiveLanesOp>([=](auto, auto, auto &b) {
    return resize(b, air(b, "simd_active_threads_mask.i64", b.getI64Type(), {}),
                  32);
  });
  lowerings.add<BallotOp>([=](auto, auto adaptor, auto &b) {
    return resize(
        b, air(b, "simd_ballot.i64", b.getI64Type(), adaptor.getPredicate()),
        32);
  });
  lowerings.add<ShuffleOp>([=](auto, auto adaptor, auto &b) {
    return air(b, "simd_shuffle.u.i32", b.getI32Type(),
               {adaptor.getValue(), resize(b, adaptor.getSource(), 16)});
  });
  lowerings.add<SyncLanesOp>([=](auto, auto, auto &b) {
    air.barrier(b, "simdgroup", i32(b, simdGroupScope));
  });
}

static void addMath(const Lowerings &lowerings, Intrinsics air) {
  auto callNamed = [=](StringRef name) {
    return [=](auto op, auto adaptor, auto &b) {
      return air(
          b,
          llvm::formatv("{0}.{1}",
                        name.empty() ? op->getName().stripDialect() : name,
                        op.getType()),
          op.getType(), adaptor.getOperands());
    };
  };
  lowerings
      .add<math::AcoshOp, math::AsinhOp, math::Atan2Op, math::AtanOp,
           math::AtanhOp, math::CeilOp, math::CosOp, math::CoshOp, math::Exp2Op,
           math::FloorOp, math::FmaOp, math::Log10Op, math::Log2Op, math::LogOp,
           math::SinOp, math::SinhOp, math::SqrtOp, math::TanOp>(callNamed(""));

  lowerings.add<math::CtPopOp>(callNamed("popcount"));
  lowerings.add<math::PowFOp>(callNamed("pow"));
  lowerings.add<math::RoundEvenOp>(callNamed("rint"));
  lowerings.add<math::CountLeadingZerosOp>([=](auto op, auto adaptor, auto &b) {
    return air(
        b, "clz.i32", op.getType(),
        {adaptor.getOperand(), LLVM::ConstantOp::create(b, b.getI1Type(), 0)});
  });
}

void atomicx::populateAIRLowerings(const Lowerings &lowerings,
                                   SymbolTable &symbols,
                                   const BuiltIns &builtIns, bool isCoherent) {
  Intrinsics air = {symbols, lowerings.target.has(feature::metal41)};
  addAtomics(lowerings, air);
  addMemory(lowerings, air, isCoherent);
  addThreads(lowerings, air, builtIns);
  addMath(lowerings, air);
}
