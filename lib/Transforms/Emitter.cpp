//===- Emitter.cpp - Arithmetic and control flow, briefly -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "PassDetail.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::atomicx;

static bool isFloat(Value value) {
  return isa<FloatType>(getScalarType(value.getType()));
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

template <typename IntegerOp, typename FloatOp>
Expr Expr::binary(Operand rhs) const {
  Value other = emitter->constant(getType(), rhs);
  if (isFloat(*this))
    return emitter->emit<FloatOp>(*this, other);
  return emitter->emit<IntegerOp>(*this, other);
}

Expr Expr::operator+(Operand rhs) const {
  return binary<arith::AddIOp, arith::AddFOp>(rhs);
}
Expr Expr::operator-(Operand rhs) const {
  return binary<arith::SubIOp, arith::SubFOp>(rhs);
}
Expr Expr::operator*(Operand rhs) const {
  return binary<arith::MulIOp, arith::MulFOp>(rhs);
}
Expr Expr::operator/(Operand rhs) const {
  return binary<arith::DivUIOp, arith::DivFOp>(rhs);
}
Expr Expr::operator%(Operand rhs) const { return binary<arith::RemUIOp>(rhs); }
Expr Expr::operator&(Operand rhs) const { return binary<arith::AndIOp>(rhs); }
Expr Expr::operator|(Operand rhs) const { return binary<arith::OrIOp>(rhs); }
Expr Expr::operator^(Operand rhs) const { return binary<arith::XOrIOp>(rhs); }
Expr Expr::operator<<(Operand rhs) const { return binary<arith::ShLIOp>(rhs); }
Expr Expr::operator>>(Operand rhs) const { return binary<arith::ShRUIOp>(rhs); }
Expr Expr::operator~() const { return *this ^ -1; }

Expr Expr::operator-() const {
  if (isa<ComplexType>(getType()))
    return emitter->emit<complex::NegOp>(*this);
  if (isFloat(*this))
    return emitter->emit<arith::NegFOp>(*this);
  return emitter->constant(getType(), 0) - *this;
}

Expr Expr::compare(arith::CmpIPredicate onIntegers,
                   arith::CmpFPredicate onFloats, Operand rhs) const {
  Value other = emitter->constant(getType(), rhs);
  if (isFloat(*this))
    return emitter->emit<arith::CmpFOp>(onFloats, *this, other);
  return emitter->emit<arith::CmpIOp>(onIntegers, *this, other);
}

Expr Expr::eq(Operand rhs) const {
  return compare(arith::CmpIPredicate::eq, arith::CmpFPredicate::OEQ, rhs);
}
Expr Expr::ne(Operand rhs) const {
  return compare(arith::CmpIPredicate::ne, arith::CmpFPredicate::UNE, rhs);
}
Expr Expr::lt(Operand rhs) const {
  return compare(arith::CmpIPredicate::ult, arith::CmpFPredicate::OLT, rhs);
}
Expr Expr::le(Operand rhs) const {
  return compare(arith::CmpIPredicate::ule, arith::CmpFPredicate::OLE, rhs);
}
Expr Expr::gt(Operand rhs) const {
  return compare(arith::CmpIPredicate::ugt, arith::CmpFPredicate::OGT, rhs);
}
Expr Expr::ge(Operand rhs) const {
  return compare(arith::CmpIPredicate::uge, arith::CmpFPredicate::OGE, rhs);
}

Expr Expr::hasSignBit() const {
  Expr bits = toBits();
  return emitter->emit<arith::CmpIOp>(arith::CmpIPredicate::slt, bits,
                                      emitter->constant(bits.getType(), 0));
}

Expr Expr::select(Operand ifTrue, Operand ifFalse) const {
  Type type =
      std::get<Value>(std::holds_alternative<Value>(ifTrue) ? ifTrue : ifFalse)
          .getType();
  Value trueValue = emitter->constant(type, ifTrue);
  Value falseValue = emitter->constant(type, ifFalse);
  return emitter->emit<arith::SelectOp>(*this, trueValue, falseValue);
}

Expr Expr::abs() const { return emitter->emit<math::AbsFOp>(*this); }
Expr Expr::min(Operand rhs) const { return binary<arith::MinUIOp>(rhs); }
Expr Expr::max(Operand rhs) const { return binary<arith::MaxUIOp>(rhs); }
Expr Expr::ceilDiv(Operand rhs) const { return (*this + rhs - 1) / rhs; }

Expr Expr::any() const {
  if (!isa<VectorType>(getType()))
    return *this;
  return (*emitter)(
      vector::ReductionOp::create(*emitter, vector::CombiningKind::OR, *this));
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

Type atomicx::withScalarType(Type type, Type scalar) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(scalar);
  return isa<ComplexType>(type) ? ComplexType::get(scalar) : scalar;
}

Expr Expr::to(Type scalar) const {
  Emitter &b = *emitter;
  Type source = getScalarType(getType());
  Type type = withScalarType(getType(), scalar);
  if (source == scalar)
    return *this;
  if (isa<ComplexType>(type)) {
    Values parts = b.unpack(*this);
    return b.pack(type, {b(parts[0]).to(scalar), b(parts[1]).to(scalar)});
  }
  if (source.isIndex() || scalar.isIndex())
    return b.emit<arith::IndexCastUIOp>(type, *this);
  bool widens = scalar.getIntOrFloatBitWidth() > source.getIntOrFloatBitWidth();
  if (isFloat(*this))
    return widens ? b.emit<arith::ExtFOp>(type, *this)
                  : b.emit<arith::TruncFOp>(type, *this);
  return widens ? b.emit<arith::ExtUIOp>(type, *this)
                : b.emit<arith::TruncIOp>(type, *this);
}

Expr atomicx::bitcastLanes(Expr value, Type scalar) {
  return value.getEmitter().emit<arith::BitcastOp>(
      withScalarType(value.getType(), scalar), value);
}

Expr atomicx::toLaneBits(Expr value) {
  unsigned width = getScalarType(value.getType()).getIntOrFloatBitWidth();
  return bitcastLanes(value, value.getEmitter().getIntegerType(width));
}

Type atomicx::getStorageType(Type type) {
  Type scalar = getScalarType(type);
  if (isa<FloatType>(scalar))
    return type;
  return withScalarType(
      type, IntegerType::get(type.getContext(), getByteSize(scalar) * 8));
}

Expr atomicx::toStorage(Expr value) {
  Type storage = getStorageType(value.getType());
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return value.getEmitter().emit<LLVM::PtrToIntOp>(storage, value);
  return value.to(getScalarType(storage));
}

Expr atomicx::fromStorage(Expr value, Type type) {
  if (isa<LLVM::LLVMPointerType>(type))
    return value.getEmitter().emit<LLVM::IntToPtrOp>(type, value);
  return value.to(getScalarType(type));
}

Expr Expr::toBits() const {
  Emitter &b = *emitter;
  Expr value = toStorage(*this);
  Type bits = b.getIntegerType(getByteSize(getType()) * 8);
  if (isa<ComplexType>(getType()))
    value =
        b.pack(VectorType::get(2, getScalarType(getType())), b.unpack(value));
  if (!isa<VectorType>(value.getType()))
    return value.getType() == bits ? value
                                   : b.emit<arith::BitcastOp>(bits, value);
  return b(
      b.unpack(b.emit<vector::BitCastOp>(VectorType::get(1, bits), value))[0]);
}

Expr Expr::bitsAs(Type type) const {
  Emitter &b = *emitter;
  Type storage = getStorageType(type);
  if (isa<ComplexType>(type))
    return b.pack(type,
                  b.unpack(bitsAs(VectorType::get(2, getScalarType(type)))));
  if (isa<VectorType>(type))
    return fromStorage(
        b.emit<vector::BitCastOp>(
            storage, b.pack(VectorType::get(1, getType()), Value(*this))),
        type);
  return fromStorage(
      storage == getType() ? *this : b.emit<arith::BitcastOp>(storage, *this),
      type);
}

//===----------------------------------------------------------------------===//
// Emitter
//===----------------------------------------------------------------------===//

Expr Emitter::splat(Type type, TypedAttr scalar) {
  if (auto vector = dyn_cast<VectorType>(type))
    return emit<arith::ConstantOp>(DenseElementsAttr::get(vector, scalar));
  if (isa<ComplexType>(type))
    return emit<complex::ConstantOp>(type, getArrayAttr({scalar, scalar}));
  return emit<arith::ConstantOp>(scalar);
}

Expr Emitter::constant(Type type, Expr::Operand operand) {
  if (auto *value = std::get_if<Value>(&operand))
    return (*this)(*value);
  Type scalar = getScalarType(type);
  if (auto *real = std::get_if<double>(&operand))
    return splat(type, getFloatAttr(scalar, *real));
  int64_t number = std::holds_alternative<int>(operand)
                       ? std::get<int>(operand)
                       : std::get<int64_t>(operand);
  if (isa<FloatType>(scalar))
    return splat(type, getFloatAttr(scalar, static_cast<double>(number)));
  unsigned width = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  APInt bits(width, number, /*isSigned=*/true, /*implicitTrunc=*/true);
  return splat(type, getIntegerAttr(scalar, bits));
}

Values Emitter::unpack(Value value) {
  if (isa<ComplexType>(value.getType()))
    return {emit<complex::ReOp>(value), emit<complex::ImOp>(value)};
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    return {value};
  if (type.getRank() != 1)
    value = emit<vector::ShapeCastOp>(
        VectorType::get(type.getNumElements(), type.getElementType()), value);
  Values lanes;
  for (int64_t lane : llvm::seq(type.getNumElements()))
    lanes.push_back(emit<vector::ExtractOp>(value, lane));
  return lanes;
}

Expr Emitter::pack(Type type, ValueRange scalars) {
  if (isa<ComplexType>(type))
    return emit<complex::CreateOp>(type, scalars[0], scalars[1]);
  if (isa<VectorType>(type))
    return emit<vector::FromElementsOp>(type, scalars);
  return (*this)(scalars.front());
}

Expr Emitter::mapWords(Value value, function_ref<Value(Value)> map) {
  Values scalars = unpack(value);
  for (Value &scalar : scalars) {
    Expr bits = (*this)(scalar).toBits();
    Type type = bits.getType();
    auto mapLow = [&](Expr rest) {
      return (*this)(map(rest.to(getI32Type()))).to(type);
    };
    Expr mapped = mapLow(bits);
    for (int at = 32; at < int(type.getIntOrFloatBitWidth()); at += 32)
      mapped = mapped | mapLow(bits >> at) << at;
    scalar = mapped.bitsAs(scalar.getType());
  }
  return pack(value.getType(), scalars);
}

void Emitter::ifThen(Value condition, function_ref<void()> body) {
  if (matchPattern(condition, m_One()))
    return body();
  if (matchPattern(condition, m_Zero()))
    return;
  auto ifOp = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPointToStart(ifOp.thenBlock());
  body();
}

// The scf builders hand this same builder to their callbacks, repositioned.

Values Emitter::ifElse(Value condition, function_ref<Values()> thenBody,
                       function_ref<Values()> elseBody) {
  if (matchPattern(condition, m_One()))
    return thenBody();
  if (matchPattern(condition, m_Zero()))
    return elseBody();
  return scf::IfOp::create(
             *this, condition,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, thenBody());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, elseBody());
             })
      .getResults();
}

void Emitter::ifThenElse(Value condition, function_ref<void()> thenBody,
                         function_ref<void()> elseBody) {
  if (matchPattern(condition, m_Constant()))
    return matchPattern(condition, m_One()) ? thenBody() : elseBody();
  auto ifOp = scf::IfOp::create(*this, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(ifOp.thenBlock());
  thenBody();
  setInsertionPointToStart(ifOp.elseBlock());
  elseBody();
}

void Emitter::forEach(Expr::Operand begin, Expr::Operand end,
                      Expr::Operand step, function_ref<void(Expr)> body) {
  Values bounds;
  for (Expr::Operand bound : {begin, end, step})
    bounds.push_back(constant(getIndexType(), bound));
  auto loop = scf::ForOp::create(*this, bounds[0], bounds[1], bounds[2]);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body((*this)(loop.getInductionVar()));
}

Values
Emitter::doWhile(ValueRange state,
                 function_ref<std::pair<Value, Values>(ValueRange)> body) {
  return scf::WhileOp::create(
             *this, TypeRange(state), state,
             [&](OpBuilder &, Location, ValueRange current) {
               auto [again, next] = body(current);
               scf::ConditionOp::create(*this, again, next);
             },
             [&](OpBuilder &, Location, ValueRange next) {
               scf::YieldOp::create(*this, next);
             })
      .getResults();
}

Values Emitter::whileDo(ValueRange state,
                        function_ref<Value(ValueRange)> condition,
                        function_ref<Values(ValueRange)> body) {
  // The op is in place before its regions are filled, which may look outwards.
  auto loop =
      scf::WhileOp::create(*this, TypeRange(state), state, nullptr, nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBeforeBody());
  ValueRange current = loop.getBeforeArguments();
  scf::ConditionOp::create(*this, condition(current), current);
  setInsertionPointToStart(loop.getAfterBody());
  scf::YieldOp::create(*this, body(loop.getAfterArguments()));
  return loop.getResults();
}
