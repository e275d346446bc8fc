//===- Functions.cpp - Float functions from basic ops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace mlir;
using namespace mlir::atomicx;

static constexpr double infinity = std::numeric_limits<double>::infinity();
static constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

// LLVM's `frem` on a GPU is x - trunc(x / y) * y, which is wrong once the
// quotient is large. Long division in base two has only exact steps.
Expr atomicx::emitRemainder(Expr x, Expr y) {
  Emitter &b = x.getEmitter();
  Expr isFinite = x.abs().lt(infinity);
  Expr defined = isFinite & y.abs().gt(0);
  Expr dividend = defined.select(x.abs(), 0);
  Expr divisor = defined.select(y.abs(), 1);

  Values multiple = b.whileDo(
      Value(divisor),
      [&](ValueRange now) { return (b(now[0]) * 2).le(dividend); },
      [&](ValueRange now) { return Values{b(now[0]) * 2}; });
  Values end = b.whileDo(
      {dividend, multiple[0]},
      [&](ValueRange now) { return b(now[0]).ge(divisor); },
      [&](ValueRange now) {
        Expr rest = b(now[0]);
        Expr less = rest - now[1];
        return Values{rest.ge(now[1]).select(less, rest), b(now[1]) * 0.5};
      });
  return defined.select(b.emit<math::CopySignOp>(end[0], x), notANumber);
}

Expr atomicx::emitIntegerPow(Expr base, Expr exponent) {
  Emitter &b = base.getEmitter();
  if (Type type = base.getType(); type.getIntOrFloatBitWidth() < 8) {
    base = b.emit<arith::ExtSIOp>(b.getI8Type(), base);
    return emitIntegerPow(base, b.emit<arith::ExtSIOp>(b.getI8Type(), exponent))
        .to(type);
  }
  // The reciprocal of anything but 1 and -1 truncates to zero.
  Expr vanishes = exponent.hasSignBit() & (base + 1).gt(2);
  Values end = b.whileDo(
      {b.constant(base.getType(), 1), base, exponent},
      [&](ValueRange now) { return b(now[2]).ne(0); },
      [&](ValueRange now) {
        Expr factor = (b(now[2]) & 1).ne(0).select(now[1], 1);
        return Values{factor * now[0], b(now[1]) * now[1], b(now[2]) >> 1};
      });
  return vanishes.select(0, end[0]);
}

//===----------------------------------------------------------------------===//
// Exponentials and logarithms
//===----------------------------------------------------------------------===//

namespace {
/// What differs between f32 and f64.
struct Precision {
  static Precision of(Value x) {
    return x.getType().isF64()
               ? Precision{52,  1023, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33,
                           800, 12}
               : Precision{23, 127, 0x1.62e4p-1, 0x1.7f7d1cp-20, 110, 6};
  }

  int fractionBits;
  int bias;
  /// ln 2 in two parts; the first times any exponent is exact.
  double ln2Head, ln2Tail;
  /// Beyond this, e^x has overflowed or vanished.
  int maxArgument;
  /// Of the series.
  int degree;
};

/// An unevaluated sum, for the precision that `pow` needs.
struct Sum {
  Expr head;
  Expr tail;
};
} // namespace

Expr atomicx::emitFma(Expr x, Expr::Operand y, Expr::Operand z) {
  Emitter &b = x.getEmitter();
  Value factor = b.constant(x.getType(), y);
  return b.emit<math::FmaOp>(x, factor, b.constant(x.getType(), z));
}

/// `larger + smaller` and its rounding error.
static Sum addExactly(Expr larger, Expr smaller) {
  Expr head = larger + smaller;
  return {head, larger - head + smaller};
}

Expr atomicx::emitPolynomial(Expr x, int degree,
                             function_ref<double(int)> term) {
  Expr result = x.getEmitter().constant(x.getType(), term(degree));
  for (int power = degree - 1; power >= 0; --power)
    result = emitFma(result, x, term(power));
  return result;
}

static Expr expOfSum(Sum x) {
  Emitter &b = x.head.getEmitter();
  auto [fractionBits, bias, ln2Head, ln2Tail, maxArgument, degree] =
      Precision::of(x.head);
  Expr inRange = x.head.abs().lt(maxArgument);
  Expr limit = x.head.lt(0).select(-maxArgument,
                                   b.constant(x.head.getType(), maxArgument));
  Expr head = inRange.select(x.head, limit);
  Expr tail = inRange.select(x.tail, 0);

  // e^x = 2^k e^r, where |r| <= ln(2) / 2.
  Expr k = b.emit<math::RoundEvenOp>(head * llvm::numbers::log2e);
  Expr rHead = emitFma(k, -ln2Head, head);
  auto [r, rTail] = addExactly(rHead, emitFma(k, -ln2Tail, tail));
  Expr series = emitPolynomial(
      r, degree, [](int power) { return 1 / std::tgamma(power + 3); });
  Sum first = addExactly(b.constant(r.getType(), 1), r);
  Expr rest = emitFma(r * r, series, emitFma(rTail, first.head, first.tail));
  Expr result = first.head + rest;

  // 2^k itself may be out of range, so scale twice.
  Expr exponent = b.emit<arith::FPToSIOp>(k.toBits().getType(), k) + 2 * bias;
  Expr half = exponent >> 1;
  for (Expr biased : {half, exponent - half})
    result = result * (biased << fractionBits).bitsAs(r.getType());
  return x.head.isNaN().select(x.head, result);
}

/// The logarithm of a positive, finite `x`.
static Sum logAsSum(Expr x) {
  Emitter &b = x.getEmitter();
  Type type = x.getType();
  auto [fractionBits, bias, ln2Head, ln2Tail, maxArgument, degree] =
      Precision::of(x);
  Expr isSubnormal = x.lt(std::ldexp(1.0, 1 - bias));
  Expr bits = isSubnormal.select(x * 0x1p54, x).toBits();

  // x = 2^k m, where sqrt(1/2) <= m < sqrt(2).
  Expr lowest = b.constant(type, llvm::numbers::inv_sqrt2).toBits();
  Expr exponent = b.emit<arith::ShRSIOp>(
      bits - lowest, b.constant(bits.getType(), fractionBits));
  Expr m = (bits - (exponent << fractionBits)).bitsAs(type);
  Expr k = b.emit<arith::SIToFPOp>(type, exponent);
  k = isSubnormal.select(k - 54, k);

  // log m = 2 atanh s, where s = (m - 1) / (m + 1).
  Expr f = m - 1;
  Expr divisor = f + 2;
  Expr s = f / divisor;
  Expr sTail = emitFma(-s, f, emitFma(s, -2, f)) / divisor;
  Expr square = s * s;
  Expr series = emitPolynomial(square, degree - 1,
                               [](int power) { return 2.0 / (2 * power + 3); });
  Expr small = emitFma(s * square, series, sTail * emitFma(square, 2, 2));

  Sum large = addExactly(k * ln2Head, s * 2);
  return addExactly(large.head, emitFma(k, ln2Tail, small) + large.tail);
}

/// Corrects `log` where `x` is not positive and finite.
static Expr withLogLimits(Expr x, Expr log) {
  log = x.lt(infinity).select(log, x);
  log = x.eq(0).select(-infinity, log);
  return x.lt(0).select(notANumber, log);
}

Expr atomicx::emitExp(Expr x) {
  return expOfSum({x, x.getEmitter().constant(x.getType(), 0)});
}

Expr atomicx::emitLog(Expr x) { return withLogLimits(x, logAsSum(x).head); }

Expr atomicx::emitLogInBase(Expr x, double base) {
  Sum log = logAsSum(x);
  Sum divisor = logAsSum(x.getEmitter().constant(x.getType(), base));
  // Correcting the quotient by its remainder makes the powers come out exact.
  Expr quotient = log.head / divisor.head;
  Expr rest = emitFma(-quotient, divisor.head, log.head) + log.tail;
  rest = emitFma(-quotient, divisor.tail, rest);
  return withLogLimits(x, quotient + rest / divisor.head);
}

// In these two, the ratio cancels the error of rounding a number near one.

Expr atomicx::emitExpM1(Expr x) {
  Expr exp = emitExp(x);
  Expr less = exp - 1;
  Expr corrected = less * (x / emitLog(exp));
  Expr result = x.abs().lt(1).select(corrected, less);
  return exp.eq(1).select(x, result);
}

Expr atomicx::emitLog1p(Expr x) {
  Expr sum = x + 1;
  Expr log = emitLog(sum);
  Expr corrected = log * (x / (sum - 1));
  Expr result = sum.lt(infinity).select(corrected, log);
  return sum.eq(1).select(x, result);
}

/// Makes x^y of `result`, which is |x|^y.
static Expr finishPow(Expr x, Expr y, Expr result) {
  Emitter &b = x.getEmitter();
  Expr magnitude = x.abs();
  result = (magnitude.eq(1) & ~y.isNaN()).select(1, result);

  auto isInteger = [&](Expr value) {
    return b.emit<math::TruncOp>(value).eq(value);
  };
  Expr isWhole = isInteger(y);
  Expr isOdd = isWhole & ~isInteger(y * 0.5);
  Expr negated = -result;
  result = (isOdd & x.hasSignBit()).select(negated, result);
  Expr isNegativeFinite = x.lt(0) & x.gt(-infinity);
  result = (isNegativeFinite & ~isWhole).select(notANumber, result);
  return (y.eq(0) | x.eq(1)).select(1, result);
}

Expr atomicx::emitPow(Expr x, Expr y) {
  Expr magnitude = x.abs();
  Sum log = logAsSum(magnitude);
  log.head = withLogLimits(magnitude, log.head);
  Expr product = y * log.head;
  Expr error = emitFma(y, log.head, -product);
  Expr result = expOfSum({product, emitFma(y, log.tail, error)});
  return finishPow(x, y, result);
}

Expr atomicx::emitCbrt(Expr x) {
  Emitter &b = x.getEmitter();
  // One Newton step makes up for the rounding of 1/3.
  Expr root = b.emit<math::PowFOp>(x.abs(), b.constant(x.getType(), 1.0 / 3));
  root = root + (x.abs() / (root * root) - root) / 3;
  Expr isOrdinary = x.abs().gt(0);
  isOrdinary = isOrdinary & x.abs().lt(infinity);
  return isOrdinary.select(b.emit<math::CopySignOp>(root, x), x);
}
