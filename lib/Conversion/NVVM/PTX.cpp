//===- PTX.cpp - Atomic instructions as inline PTX ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PTX.h"

#include "../Common/Patterns.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The names of `scope` in PTX and in LLVM.
static std::pair<StringRef, StringRef> getScopeNames(Scope scope) {
  switch (scope) {
  case Scope::System:
    return {"sys", ""};
  case Scope::Device:
    return {"gpu", "device"};
  case Scope::Cluster:
    return {"cluster", "cluster"};
  default:
    return {"cta", "block"};
  }
}

void atomicx::emitFence(OpBuilder &builder, Location loc, Scope scope,
                        Order order) {
  LLVM::FenceOp::create(builder, loc, toLLVM(order),
                        getScopeNames(scope).second);
}

static StringRef getSpaceSuffix(Space space) {
  if (space == Space::Generic)
    return "";
  return space == Space::Global ? ".global" : ".shared";
}

/// Such as "max.s32" or "add.noftz.v4.bf16x2".
static std::string getOperation(Kind kind, Type type) {
  int64_t bits = getByteSize(type) * 8;
  Type scalar = getScalarType(type);
  if (isa<FloatType>(scalar)) {
    bool isPacked = getByteSize(scalar) == 2;
    int64_t registers = getLaneCount(type) / (isPacked ? 2 : 1);
    return llvm::formatv("add{0}{1}.{2}{3}", isPacked ? ".noftz" : "",
                         registers > 1 ? ".v" + std::to_string(registers) : "",
                         scalar, isPacked ? "x2" : "");
  }
  static constexpr std::pair<Kind, StringLiteral> names[] = {
      {Kind::Add, "add.u"},     {Kind::Xchg, "exch.b"},  {Kind::MinS, "min.s"},
      {Kind::MaxS, "max.s"},    {Kind::MinU, "min.u"},   {Kind::MaxU, "max.u"},
      {Kind::And, "and.b"},     {Kind::Or, "or.b"},      {Kind::Xor, "xor.b"},
      {Kind::IncWrap, "inc.u"}, {Kind::DecWrap, "dec.u"}};
  const auto *entry =
      llvm::find_if(names, [&](auto named) { return named.first == kind; });
  assert(entry != std::end(names) && "the table has no such instruction");
  return (entry->second + Twine(bits)).str();
}

/// The opcode of `op`, and what follows its order, scope and space.
static std::pair<StringRef, std::string> getMnemonic(AccessOpInterface op) {
  using Mnemonic = std::pair<StringRef, std::string>;
  Type type = op.getValueType();
  std::string bits = "b" + std::to_string(getByteSize(type) * 8);
  return TypeSwitch<Operation *, Mnemonic>(op)
      .Case([&](RMWOp rmw) {
        return Mnemonic("atom", getOperation(rmw.getKind(), type));
      })
      .Case([&](AccumulateOp accumulate) {
        return Mnemonic("red", getOperation(accumulate.getKind(), type));
      })
      .Case([&](CmpXchgOp) { return Mnemonic("atom", "cas." + bits); })
      .Case([&](LoadOp) { return Mnemonic("ld", bits); })
      .Case([&](StoreOp) { return Mnemonic("st", bits); });
}

namespace {
/// The operands of one inline instruction. A scalar takes one register, and a
/// vector one for each 32 bits.
class Operands {
public:
  Operands(OpBuilder &builder, Location loc, Type type)
      : b(loc, builder), type(type),
        count(isa<VectorType>(type) ? getByteSize(type) / 4 : 1),
        registerType(b.getIntegerType(getByteSize(type) * 8 / count)) {}

  void addResult() {
    resultType = count == 1 ? registerType
                            : LLVM::LLVMStructType::getLiteral(
                                  b.getContext(),
                                  SmallVector<Type>(count, registerType));
    addRegisters("=");
  }

  void addAddress(Value pointer) {
    texts.push_back(llvm::formatv("[${0}]", constraints.size()));
    constraints.push_back("l");
    inputs.push_back(pointer);
  }

  void addValue(Value value) {
    addRegisters("");
    Value bits = b.createOrFold<LLVM::BitcastOp>(getRegistersType(), value);
    for (int64_t index : llvm::seq(count))
      inputs.push_back(count == 1 ? bits
                                  : LLVM::ExtractElementOp::create(
                                        b, bits, getIndex(index)));
  }

  Value emit(StringRef mnemonic) {
    auto instruction = LLVM::InlineAsmOp::create(
        b, resultType, inputs,
        (mnemonic + " " + llvm::join(texts, ", ") + ";").str(),
        llvm::join(constraints, ",") + ",~{memory}",
        /*has_side_effects=*/true, /*is_align_stack=*/false,
        LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
        ArrayAttr());
    if (!resultType)
      return {};
    Value bits = instruction.getRes();
    if (count > 1) {
      bits = LLVM::PoisonOp::create(b, getRegistersType());
      for (int64_t index : llvm::seq(count)) {
        Value part =
            LLVM::ExtractValueOp::create(b, instruction.getRes(), index);
        bits = LLVM::InsertElementOp::create(b, bits, part, getIndex(index));
      }
    }
    return b.createOrFold<LLVM::BitcastOp>(type, bits);
  }

private:
  Type getRegistersType() const {
    return count == 1 ? registerType : VectorType::get(count, registerType);
  }

  Value getIndex(int64_t index) {
    return LLVM::ConstantOp::create(b, b.getI32Type(), index);
  }

  void addRegisters(StringRef direction) {
    unsigned width = registerType.getIntOrFloatBitWidth();
    StringRef letter = width == 32 ? "r" : (width == 64 ? "l" : "q");
    SmallVector<std::string> names;
    for ([[maybe_unused]] int64_t index : llvm::seq(count)) {
      names.push_back("$" + std::to_string(constraints.size()));
      constraints.push_back((direction + letter).str());
    }
    texts.push_back(count == 1 ? names.front()
                               : "{" + llvm::join(names, ", ") + "}");
  }

  ImplicitLocOpBuilder b;
  Type type;
  int64_t count;
  Type registerType;
  Type resultType;
  SmallVector<std::string> texts;
  SmallVector<std::string> constraints;
  SmallVector<Value> inputs;
};
} // namespace

Value atomicx::emitPTX(OpBuilder &builder, AccessOpInterface op, Value pointer,
                       ValueRange values) {
  // PTX has seq_cst only as a fence, which also does the op's releasing.
  Order order = op.getOrder();
  if (order == Order::SeqCst) {
    emitFence(builder, op.getLoc(), op.getScope(), order);
    order = isa<StoreOp>(op) ? Order::Relaxed : Order::Acquire;
  }

  Operands operands(builder, op.getLoc(), op.getValueType());
  if (op->getNumResults() > 0)
    operands.addResult();
  operands.addAddress(pointer);
  for (Value value : values)
    operands.addValue(value);

  auto [opcode, operation] = getMnemonic(op);
  Space space = getSpaceOf(op.getBase());
  return operands.emit(llvm::formatv("{0}.{1}.{2}{3}.{4}", opcode,
                                     stringifyOrder(order),
                                     getScopeNames(op.getScope()).first,
                                     getSpaceSuffix(space), operation)
                           .str());
}
