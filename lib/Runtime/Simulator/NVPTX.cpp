//===- NVPTX.cpp - What NVIDIA's instructions do --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// This follows the PTX ISA, and knows nothing of the atomicx ops.

#include "Instrumenter.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace mlir::atomicx::sim;
using mlir::atomicx::Space;

//===----------------------------------------------------------------------===//
// Inline assembly
//===----------------------------------------------------------------------===//

namespace {
/// An `atom`, `red`, `ld` or `st`, with its operands in their natural order.
struct Atomic {
  StringRef opcode;
  Space space;
  /// Such as "add" or "cas"; empty for `ld` and `st`.
  StringRef operation;
  StringRef type;
  unsigned registers;

  static std::optional<Atomic> parse(StringRef text);

  bool returns() const { return opcode == "atom" || opcode == "ld"; }
  unsigned getValueCount() const {
    return opcode == "ld" ? 0 : (operation == "cas" ? 2 : 1);
  }
  unsigned getRegisterBits() const {
    return type.ends_with("128") ? 128 : (type.ends_with("64") ? 64 : 32);
  }
  std::string getOperandText() const;
};
} // namespace

std::string Atomic::getOperandText() const {
  unsigned next = 0;
  auto takeRegisters = [&] {
    SmallVector<std::string> names(registers);
    for (std::string &name : names)
      name = "$" + std::to_string(next++);
    return registers == 1 ? names.front() : "{" + join(names, ", ") + "}";
  };
  std::string text = returns() ? takeRegisters() + ", " : "";
  text += "[$" + std::to_string(next++) + "]";
  for (unsigned value = 0; value < getValueCount(); ++value)
    text += ", " + takeRegisters();
  return text;
}

std::optional<Atomic> Atomic::parse(StringRef text) {
  static const Regex syntax(
      "^(atom|red|ld|st)\\.(relaxed|acquire|release|acq_rel)"
      "\\.(cta|cluster|gpu|sys)(\\.global|\\.shared)?"
      "(\\.(add|min|max|and|or|xor|inc|dec|exch|cas))?(\\.noftz)?(\\.v([24]))?"
      "\\.([bus]32|[bus]64|b128|f32|f64|b?f16x2) (.*);$");
  SmallVector<StringRef> groups;
  if (!syntax.match(text, &groups))
    return std::nullopt;
  Space space = StringSwitch<Space>(groups[4])
                    .Case(".global", Space::Global)
                    .Case(".shared", Space::Workgroup)
                    .Default(Space::Generic);
  Atomic atomic = {groups[1], space, groups[6], groups[10], 1};
  groups[9].getAsInteger(10, atomic.registers);
  if (groups[11] != atomic.getOperandText())
    return std::nullopt;
  return atomic;
}

static Value *addFloats(IRBuilder<> &b, StringRef name, Value *old,
                        Value *operand, Value *isGlobal) {
  Type *type = StringSwitch<Type *>(name)
                   .Case("f16x2", FixedVectorType::get(b.getHalfTy(), 2))
                   .Case("bf16x2", FixedVectorType::get(b.getBFloatTy(), 2))
                   .Case("f32", b.getFloatTy())
                   .Default(b.getDoubleTy());
  auto flush = [&](Value *value) {
    value = b.CreateBitCast(value, type);
    return type->isFloatTy() ? flushSubnormal(b, value, isGlobal) : value;
  };
  Value *lhs = flush(old);
  return b.CreateBitCast(flush(b.CreateFAdd(lhs, flush(operand))),
                         old->getType());
}

static AtomicRMWInst::BinOp getIntegerOperation(const Atomic &atomic) {
  bool isSigned = atomic.type.starts_with("s");
  return StringSwitch<AtomicRMWInst::BinOp>(atomic.operation)
      .Case("add", AtomicRMWInst::Add)
      .Case("min", isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("max", isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Case("and", AtomicRMWInst::And)
      .Case("or", AtomicRMWInst::Or)
      .Case("xor", AtomicRMWInst::Xor)
      .Case("inc", AtomicRMWInst::UIncWrap)
      .Case("dec", AtomicRMWInst::UDecWrap)
      .Default(AtomicRMWInst::Xchg);
}

static FailureOr<Value *> lowerAtomic(Instrumenter &instrumenter,
                                      CallInst &call, const Atomic &atomic) {
  IRBuilder<> &b = instrumenter.b;
  Type *word = b.getIntNTy(atomic.getRegisterBits());
  Type *result =
      atomic.registers == 1
          ? word
          : StructType::get(b.getContext(),
                            SmallVector<Type *>(atomic.registers, word));
  if (call.getType() != (atomic.returns() ? result : b.getVoidTy()) ||
      call.arg_size() != 1 + atomic.getValueCount() * atomic.registers ||
      !call.getArgOperand(0)->getType()->isPointerTy() ||
      any_of(drop_begin(call.args()),
             [&](Value *value) { return value->getType() != word; }))
    return failure();

  Value *pointer = call.getArgOperand(0);
  uint64_t size = uint64_t(atomic.registers) * atomic.getRegisterBits() / 8;
  Value *isGlobal =
      instrumenter.access(pointer, b.getInt64(size), Align(size),
                          atomic.operation.empty() ? Site::Access::AtomicMove
                                                   : Site::Access::AtomicUpdate,
                          atomic.space);
  Value *returned = PoisonValue::get(result);
  Value *changed = b.getFalse();
  Value *casFailed = b.getFalse();
  for (unsigned index : seq(atomic.registers)) {
    Value *address = b.CreateConstGEP1_32(word, pointer, index);
    Value *old = b.CreateLoad(word, address);
    returned =
        atomic.registers == 1 ? old : b.CreateInsertValue(returned, old, index);
    if (atomic.opcode == "ld")
      continue;
    Value *next = call.getArgOperand(1 + index);
    if (atomic.operation == "cas") {
      casFailed = b.CreateICmpNE(old, next);
      next = b.CreateSelect(casFailed, old, call.getArgOperand(2));
    } else if (atomic.operation == "add" && atomic.type.contains('f')) {
      next = addFloats(b, atomic.type, old, next, isGlobal);
    } else {
      next = buildAtomicRMWValue(getIntegerOperation(atomic), b, old, next);
    }
    b.CreateStore(next, address);
    changed = b.CreateOr(changed, b.CreateICmpNE(old, next));
  }
  if (atomic.opcode != "ld")
    instrumenter.call<&Machine::wrote>(changed, casFailed);
  return atomic.returns() ? returned : nullptr;
}

//===----------------------------------------------------------------------===//
// Intrinsics
//===----------------------------------------------------------------------===//

static Value *getLane(Instrumenter &instrumenter) {
  return instrumenter.b.CreateTrunc(
      instrumenter.call<&Machine::getCoordinate>(Coordinate::Lane, 0),
      instrumenter.b.getInt32Ty());
}

static FailureOr<Value *> lowerRegister(Instrumenter &instrumenter,
                                        StringRef name) {
  if (name == "laneid")
    return getLane(instrumenter);
  if (name == "warpsize")
    return instrumenter.b.getInt32(32);
  auto [stem, dim] = name.split('.');
  auto coordinate = StringSwitch<std::optional<Coordinate>>(stem)
                        .Case("tid", Coordinate::Thread)
                        .Case("ctaid", Coordinate::Block)
                        .Case("ntid", Coordinate::BlockSize)
                        .Case("nctaid", Coordinate::GridSize)
                        .Default(std::nullopt);
  if (!coordinate || !is_contained({"x", "y", "z"}, dim))
    return failure();
  return instrumenter.b.CreateTrunc(
      instrumenter.call<&Machine::getCoordinate>(*coordinate, dim[0] - 'x'),
      instrumenter.b.getInt32Ty());
}

static Value *lowerShuffle(Instrumenter &instrumenter, CallInst &call,
                           StringRef mode) {
  IRBuilder<> &b = instrumenter.b;
  Value *value = call.getArgOperand(1);
  Value *lane = getLane(instrumenter);
  Value *offset = b.CreateAnd(call.getArgOperand(2), 31);
  Value *segment = b.CreateAnd(b.CreateLShr(call.getArgOperand(3), 8), 31);
  Value *within = b.CreateXor(segment, 31);
  Value *first = b.CreateAnd(lane, segment);
  Value *bound = b.CreateOr(first, b.CreateAnd(call.getArgOperand(3), within));

  Value *source = nullptr;
  if (mode == "up")
    source = b.CreateSub(lane, offset);
  else if (mode == "down")
    source = b.CreateAdd(lane, offset);
  else if (mode == "bfly")
    source = b.CreateXor(lane, offset);
  else
    source = b.CreateOr(first, b.CreateAnd(offset, within));
  Value *isValid = mode == "up" ? b.CreateICmpSGE(source, bound)
                                : b.CreateICmpSLE(source, bound);

  Value *bits = b.CreateBitCast(value, b.getInt32Ty());
  Value *result =
      instrumenter.exchange(Collective::Shuffle, call.getArgOperand(0), bits,
                            b.CreateSelect(isValid, source, lane));
  result =
      b.CreateBitCast(b.CreateTrunc(result, b.getInt32Ty()), value->getType());
  if (!call.getType()->isStructTy())
    return result;
  Value *pair =
      b.CreateInsertValue(PoisonValue::get(call.getType()), result, 0);
  return b.CreateInsertValue(pair, isValid, 1);
}

FailureOr<Value *>
mlir::atomicx::sim::lowerNVPTXCall(Instrumenter &instrumenter, CallInst &call) {
  IRBuilder<> &b = instrumenter.b;
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    if (std::optional<Atomic> atomic = Atomic::parse(assembly->getAsmString()))
      return lowerAtomic(instrumenter, call, *atomic);
    return failure();
  }

  StringRef name = call.getCalledOperand()->getName();
  if (name == "__assertfail") {
    instrumenter.call<&Machine::trap>(instrumenter.addSite(), Trap::Assertion,
                                      call.getArgOperand(0));
    return nullptr;
  }
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return lowerRegister(instrumenter, name);
  if (name.consume_front("llvm.nvvm.shfl.sync."))
    return lowerShuffle(instrumenter, call, name.split('.').first);

  auto exchange = [&](Collective op, llvm::Value *value) {
    return b.CreateTrunc(
        instrumenter.exchange(op, call.getArgOperand(0), value, b.getInt32(0)),
        b.getInt32Ty());
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::nvvm_activemask:
    return b.CreateTrunc(instrumenter.converge(), b.getInt32Ty());
  case Intrinsic::nvvm_vote_ballot_sync:
    return exchange(Collective::Ballot, call.getArgOperand(1));
  case Intrinsic::nvvm_vote_any_sync:
    return b.CreateIsNotNull(
        exchange(Collective::Ballot, call.getArgOperand(1)));
  case Intrinsic::nvvm_vote_all_sync:
    return b.CreateIsNull(
        exchange(Collective::Ballot, b.CreateNot(call.getArgOperand(1))));
  case Intrinsic::nvvm_match_any_sync_i32:
  case Intrinsic::nvvm_match_any_sync_i64:
    return exchange(Collective::Match, call.getArgOperand(1));
  case Intrinsic::nvvm_bar_warp_sync:
    exchange(Collective::Sync, b.getFalse());
    return nullptr;
  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
  case Intrinsic::nvvm_barrier_cta_sync_all:
    instrumenter.barrier();
    return nullptr;
  case Intrinsic::nvvm_nanosleep:
  case Intrinsic::nvvm_membar_cta:
  case Intrinsic::nvvm_membar_gl:
  case Intrinsic::nvvm_membar_sys:
    return nullptr;
  default:
    return failure();
  }
}
