//===- Scalars.cpp - Arithmetic on carriers -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../PassDetail.h"
#include "Flattener.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The bits of a scalar that count.
static unsigned getWidth(Type scalar) {
  return scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
}

int64_t Flattener::countScalars(Type type) {
  return isa<ComplexType>(type) ? 2 : getLaneCount(type);
}

Type Flattener::getCarrier(Type scalar) {
  if (scalar.isIndex())
    return b.getI64Type();
  return scalar.isInteger(1) || getWidth(scalar) >= 32 ? scalar
                                                       : b.getI32Type();
}

Expr Flattener::cut(Expr value, Type scalar) {
  Emitter &b = value.getEmitter();
  unsigned width = getWidth(scalar);
  if (width == 1)
    return value.getType().isInteger(1) ? value : (value & 1).ne(0);
  value = value.to(b.getIntegerType(std::max(width, 32U)));
  return width < 32 ? value & ((1 << width) - 1) : value;
}

Expr Flattener::extend(Expr carrier, Type scalar, bool isSigned) {
  Emitter &b = carrier.getEmitter();
  unsigned width = getWidth(scalar);
  if (width == 1)
    return carrier.select(b.i32(isSigned ? -1 : 1), 0);
  if (width >= 32 || !isSigned)
    return carrier;
  int sign = 1 << (width - 1);
  return (carrier ^ sign) - sign;
}

Values Flattener::regroup(ValueRange scalars, Type from, Type to) {
  // An i1 takes a byte, as in memory.
  int64_t fromBits = getByteSize(from) * 8;
  int64_t toBits = getByteSize(to) * 8;
  Type wide = b.getIntegerType(std::max({fromBits, toBits, int64_t(32)}));
  Values results;
  for (int64_t start = 0; start < int64_t(scalars.size()) * fromBits;
       start += toBits) {
    Expr bits = b.constant(wide, 0);
    for (int64_t at = start;
         at < start + toBits && at / fromBits < int64_t(scalars.size());
         at += fromBits) {
      Expr piece = b(scalars[at / fromBits]);
      piece = (from.isInteger(1) ? extend(piece, from, false) : piece.toBits())
                  .to(wide);
      bits = bits | (piece >> at % fromBits) << (at - start);
    }
    bits = cut(bits, to);
    results.push_back(to.isInteger(1) ? bits : bits.bitsAs(getCarrier(to)));
  }
  return results;
}

bool Flattener::visitAggregate(Operation *op) {
  auto concatenate = [&](ValueRange operands) {
    Values scalars;
    for (Value operand : operands)
      llvm::append_range(scalars, values.at(operand));
    return scalars;
  };
  auto emitConstant = [&](Attribute attr) -> Value {
    Type carrier = getCarrier(cast<TypedAttr>(attr).getType());
    if (isa<FloatType>(carrier))
      return b.splat(carrier, cast<TypedAttr>(attr));
    auto real = dyn_cast<FloatAttr>(attr);
    APInt bits = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(attr).getValue();
    return b.splat(carrier,
                   b.getIntegerAttr(carrier, bits.zext(getWidth(carrier))));
  };
  // Where in a vector the part at `position` starts, in scalars.
  auto getStart = [&](VectorType type, ArrayRef<OpFoldResult> position) {
    Expr start = i64(0);
    for (auto [dim, size] : llvm::enumerate(type.getShape())) {
      start = start * size;
      if (dim < position.size())
        start = start + (isa<Value>(position[dim])
                             ? get(cast<Value>(position[dim]))
                             : i64(*getConstantIntValue(position[dim])));
    }
    return start;
  };

  using Result = std::optional<Values>;
  Result results =
      TypeSwitch<Operation *, Result>(op)
          .Case([&](arith::ConstantOp constant) -> Result {
            if (auto elements =
                    dyn_cast<DenseElementsAttr>(constant.getValue()))
              return llvm::map_to_vector<6>(elements.getValues<Attribute>(),
                                            emitConstant);
            if (!isa<IntegerAttr, FloatAttr>(constant.getValue()))
              return std::nullopt;
            return Values{emitConstant(constant.getValue())};
          })
          .Case([&](complex::ConstantOp constant) {
            return llvm::map_to_vector<6>(constant.getValue(), emitConstant);
          })
          .Case<complex::CreateOp, vector::FromElementsOp, vector::ToElementsOp,
                vector::ShapeCastOp>(
              [&](auto) { return concatenate(op->getOperands()); })
          .Case<complex::ReOp, complex::ImOp>([&](auto part) {
            return Values{values.at(part.getComplex())[isa<complex::ImOp>(op)]};
          })
          .Case([&](vector::BroadcastOp broadcast) -> Result {
            if (countScalars(broadcast.getSourceType()) != 1)
              return std::nullopt;
            return Values(countScalars(broadcast.getType()),
                          get(broadcast.getSource()));
          })
          .Case<arith::BitcastOp, vector::BitCastOp>([&](auto cast) -> Result {
            Type from = getScalarType(op->getOperand(0).getType());
            Type to = getScalarType(cast.getType());
            if (from.isInteger(1) || to.isInteger(1))
              return std::nullopt;
            return regroup(values.at(op->getOperand(0)), from, to);
          })
          .Case([&](vector::ShuffleOp shuffle) {
            Values both = concatenate(op->getOperands());
            size_t size =
                countScalars(shuffle.getType()) / shuffle.getMask().size();
            Values rows;
            for (int64_t row : shuffle.getMask())
              llvm::append_range(
                  rows,
                  ArrayRef(both).slice(std::max<int64_t>(row, 0) * size, size));
            return rows;
          })
          // With a constant position, the selects fold away.
          .Case([&](vector::ExtractOp extract) {
            Values source = values.at(extract.getSource());
            Expr start = getStart(extract.getSourceVectorType(),
                                  extract.getMixedPosition());
            int64_t count = countScalars(extract.getType());
            if (std::optional<int64_t> known =
                    getConstantIntValue(Value(start)))
              return Values(ArrayRef(source).slice(
                  std::clamp<int64_t>(*known, 0, source.size() - count),
                  count));
            Values part(source.begin(), source.begin() + count);
            for (auto [lane, scalar] : llvm::enumerate(source))
              part[lane % count] = start.eq(int64_t(lane / count * count))
                                       .select(scalar, part[lane % count]);
            return part;
          })
          .Case([&](vector::InsertOp insert) {
            Values whole = values.at(insert.getDest());
            Values part = values.at(insert.getValueToStore());
            Expr start =
                getStart(insert.getDestVectorType(), insert.getMixedPosition());
            for (auto [lane, scalar] : llvm::enumerate(whole))
              scalar = start.eq(int64_t(lane / part.size() * part.size()))
                           .select(part[lane % part.size()], scalar);
            return whole;
          })
          .Default(std::nullopt);
  if (results)
    bind(op->getResults(), *results);
  return results.has_value();
}

static bool isSigned(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return arith::stringifyCmpIPredicate(compare.getPredicate())
        .starts_with("s");
  return isa<arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp, arith::MinSIOp,
             arith::MaxSIOp, arith::SIToFPOp, arith::ExtSIOp,
             arith::IndexCastOp, arith::MulSIExtendedOp, math::AbsIOp>(op);
}

/// The targets count bits only in a word.
static Expr countOnes(Expr value) {
  Emitter &b = value.getEmitter();
  Expr count = b.emit<math::CtPopOp>(value.to(b.getI32Type()));
  if (value.getType().isInteger(64))
    count = count + b.emit<math::CtPopOp>((value >> 32).to(b.getI32Type()));
  return count;
}

static Expr countLeadingZeros(Expr value, const Target &target) {
  Emitter &b = value.getEmitter();
  if (value.getType().isInteger(64)) {
    Expr high = (value >> 32).to(b.getI32Type());
    Expr isLow = high.eq(0);
    Expr zeros =
        countLeadingZeros(isLow.select(value.to(b.getI32Type()), high), target);
    Expr more = zeros + 32;
    return isLow.select(more, zeros);
  }
  if (target.family.backend != Backend::OpenCL)
    return b.emit<math::CountLeadingZerosOp>(value);
  // The dialect lacks OpenCL's instruction.
  for (int shift = 1; shift < 32; shift *= 2)
    value = value | (value >> shift);
  return countOnes(~value);
}

/// Their own min and max leave NaN and the sign of zero open.
static Expr emitMinMax(Expr x, Expr y, bool isMax, bool nanWins) {
  Expr isBeyond = isMax ? x.gt(y) : x.lt(y);
  Expr winsTie = x.eq(y) & (isMax ? y : x).hasSignBit();
  return (isBeyond | winsTie | (nanWins ? x : y).isNaN()).select(x, y);
}

/// The low and the high half of a product of `width` bits, in extended
/// carriers.
static std::pair<Expr, Expr> emitWideProduct(Expr x, Expr y, unsigned width,
                                             bool isSigned) {
  Emitter &b = x.getEmitter();
  if (width < 64) {
    auto widen = [&](Expr value) {
      return isSigned ? b.emit<arith::ExtSIOp>(b.getI64Type(), value)
                      : value.to(b.getI64Type());
    };
    Expr product = widen(x);
    product = product * widen(y);
    return {product, product >> int(width)};
  }
  constexpr int64_t half = 0xffffffff;
  Expr xLow = x & half, xHigh = x >> 32, yLow = y & half, yHigh = y >> 32;
  Expr first = xHigh * yLow + (xLow * yLow >> 32);
  Expr second = xLow * yHigh + (first & half);
  Expr high = xHigh * yHigh + (first >> 32) + (second >> 32);
  if (isSigned)
    high = high - (x >> 63) * y - (y >> 63) * x;
  return {x * y, high};
}

Values Flattener::emitScalar(Operation *op, ValueRange carriers) {
  Type from = getScalarType(op->getOperand(0).getType());
  Type to = getScalarType(op->getResult(0).getType());
  bool keepsBools =
      isa<arith::SelectOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op);
  SmallVector<Expr> operands;
  for (auto [carrier, type] :
       llvm::zip_equal(carriers, op->getOperandTypes())) {
    Type scalar = getScalarType(type);
    operands.push_back(keepsBools || !scalar.isIntOrIndex()
                           ? b(carrier)
                           : extend(b(carrier), scalar, isSigned(op)));
  }
  Expr x = operands.front();
  // PoCL lacks the instructions for these.
  if (isa<arith::MulUIExtendedOp, arith::MulSIExtendedOp>(op)) {
    auto [low, high] =
        emitWideProduct(x, operands[1], getWidth(from), isSigned(op));
    return {cut(low, from), cut(high, from)};
  }
  if (isa<arith::AddUIExtendedOp>(op)) {
    Expr sum = cut(x + operands[1], from);
    return {sum, b.emit<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                       extend(sum, from, false), x)};
  }
  // Vulkan lacks these.
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    if (compare.getPredicate() == arith::CmpFPredicate::UNO)
      return {x.isNaN() | operands[1].isNaN()};
    if (compare.getPredicate() == arith::CmpFPredicate::ORD)
      return {x.eq(x) & operands[1].eq(operands[1])};
    if (compare.getPredicate() == arith::CmpFPredicate::AlwaysTrue)
      return {b.i1(true)};
    if (compare.getPredicate() == arith::CmpFPredicate::AlwaysFalse)
      return {b.i1(false)};
  }
  auto withSign = [&](Expr magnitude, Expr sign) {
    Expr all = b.constant(magnitude.toBits().getType(), -1);
    Expr rest = magnitude.toBits() & (all >> 1);
    return (rest | (sign.toBits() & ~(all >> 1))).bitsAs(magnitude.getType());
  };

  auto abs = [&](Expr value) {
    return withSign(value, b.constant(value.getType(), 0));
  };
  Value result =
      TypeSwitch<Operation *, Value>(op)
          .Case<arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp>(
              [&](auto) { return x; })
          .Case<arith::ExtSIOp, arith::IndexCastOp>([&](auto) -> Value {
            return getWidth(to) > getWidth(x.getType())
                       ? b.emit<arith::ExtSIOp>(b.getI64Type(), x)
                       : x;
          })
          .Case([&](arith::MinimumFOp) {
            return emitMinMax(x, operands[1], false, true);
          })
          .Case([&](arith::MaximumFOp) {
            return emitMinMax(x, operands[1], true, true);
          })
          .Case([&](arith::MinNumFOp) {
            return emitMinMax(x, operands[1], false, false);
          })
          .Case([&](arith::MaxNumFOp) {
            return emitMinMax(x, operands[1], true, false);
          })
          // Upstream's for Vulkan takes the magnitude of the least integer.
          .Case([&](arith::RemSIOp) {
            return x - b.emit<arith::DivSIOp>(x, operands[1]) * operands[1];
          })
          .Case([&](math::CopySignOp) { return withSign(x, operands[1]); })
          .Case([&](math::AbsIOp) {
            Expr negated = -x;
            return x.hasSignBit().select(negated, x);
          })
          .Case([&](math::IsNaNOp) { return x.isNaN(); })
          // Vulkan's own need not keep a NaN or an infinity.
          .Case([&](math::AbsFOp) { return abs(x); })
          .Case([&](math::IsFiniteOp) { return abs(x).lt(INFINITY); })
          .Case([&](math::TruncOp) {
            return withSign(b.emit<math::FloorOp>(abs(x)), x);
          })
          .Case([&](math::RoundOp) {
            Expr whole = b.emit<math::FloorOp>(abs(x));
            Expr above = whole + 1;
            return withSign((abs(x) - whole).ge(0.5).select(above, whole), x);
          })
          .Case([&](vector::FMAOp) {
            return b.emit<math::FmaOp>(x, operands[1], operands[2]);
          })
          .Case([&](math::CtPopOp) { return countOnes(x); })
          .Case([&](math::CountTrailingZerosOp) {
            Expr below = x - 1;
            return countOnes(extend(cut(below & ~x, from), from, false));
          })
          .Case([&](math::CountLeadingZerosOp) {
            return countLeadingZeros(x, target) -
                   int(getWidth(x.getType()) - getWidth(from));
          })
          .Default(Value());
  if (result)
    return {to.isIntOrIndex() ? cut(b(result), to) : result};

  Operation *copy = op->clone();
  copy->setOperands(Values(operands.begin(), operands.end()));
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(copy))
    copy->setAttr(flagged.getIntegerOverflowAttrName(),
                  b.getAttr<arith::IntegerOverflowFlagsAttr>(
                      arith::IntegerOverflowFlags::none));
  bool isPredicate = keepsBools || isa<arith::CmpIOp, arith::CmpFOp>(op);
  for (Value each : copy->getResults()) {
    Type carrier = getCarrier(getScalarType(each.getType()));
    each.setType(carrier.isInteger(1) && !isPredicate ? b.getI32Type()
                                                      : carrier);
  }
  Values results = b.insert(copy)->getResults();
  if (!keepsBools && to.isIntOrIndex())
    results[0] = cut(b(results[0]), to);
  return results;
}

bool Flattener::visitElementwise(Operation *op) {
  if (!(isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
            op->getDialect()) ||
        isa<vector::FMAOp>(op)) ||
      op->getNumOperands() == 0 || isa<arith::BitcastOp>(op))
    return false;
  SmallVector<Values> results(op->getNumResults());
  for (int64_t lane : llvm::seq(countScalars(op->getResult(0).getType()))) {
    Values operands;
    for (Value operand : op->getOperands()) {
      const Values &scalars = values.at(operand);
      operands.push_back(scalars[lane % scalars.size()]);
    }
    for (auto [lanes, scalar] :
         llvm::zip_equal(results, emitScalar(op, operands)))
      lanes.push_back(scalar);
  }
  for (auto [old, lanes] : llvm::zip_equal(op->getResults(), results))
    values[old] = lanes;
  return true;
}
