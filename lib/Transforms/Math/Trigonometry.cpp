//===- Trigonometry.cpp - Circular and hyperbolic functions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::atomicx;
using llvm::numbers::pi;

static Expr withSignOf(Expr magnitude, Expr sign) {
  return sign.getEmitter().emit<math::CopySignOp>(magnitude, sign);
}

/// An op, which is expanded in its turn as its type needs.
template <typename OpT>
static Expr call(Expr x) {
  return x.getEmitter().emit<OpT>(x);
}

static double alternate(int power) { return power % 2 == 0 ? 1 : -1; }

//===----------------------------------------------------------------------===//
// Circular functions
//===----------------------------------------------------------------------===//

namespace {
/// An angle as quadrant * pi / 2 + rest, where |rest| <= pi / 4.
struct Reduced {
  Expr quadrant;
  Expr rest;
};
} // namespace

static Reduced reduceF64(Expr x) {
  Emitter &b = x.getEmitter();
  // The reduction below runs out of digits here. Beyond, this one keeps the
  // result in range, and is off by less than the spacing of the arguments.
  Expr bounded = b(b.ifElse(
      x.abs().lt(0x1p45), [&] { return Values{x}; },
      [&] {
        return Values{emitRemainder(x, b.constant(x.getType(), 2 * pi))};
      })[0]);

  Expr k = b.emit<math::RoundEvenOp>(bounded * (2 / pi));
  Expr rest = bounded;
  for (double part : {pi / 2, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110})
    rest = emitFma(k, -part, rest);
  return {b.emit<arith::FPToSIOp>(b.getI64Type(), k.isNaN().select(0, k)),
          rest};
}

/// The low 64 bits of the integer part of 2^power * 2 / pi.
static Expr scaleTwoOverPi(Expr power) {
  static constexpr uint64_t digits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0,
                                        0xdb6295993c439041, 0xfe5163abdebbc561};
  Emitter &b = power.getEmitter();
  Expr high = b.constant(power.getType(), 0);
  Expr low = high;
  for (auto [number, word] : llvm::enumerate(digits)) {
    Expr isReached = power.ge(64 * int(number));
    high = isReached.select(low, high);
    low = isReached.select(int64_t(word), low);
  }
  Expr upper = high << (power & 63);
  Expr lower = low >> 1;
  return upper | lower >> (~power & 63);
}

/// Payne and Hanek's method. It works in integers, and so needs no exact `fma`.
static Reduced reduceF32(Expr x) {
  Emitter &b = x.getEmitter();
  Expr bits = x.abs().toBits().to(b.getI64Type());
  Expr exponent = bits >> 23;
  Expr significand = (bits & 0x7fffff) | 0x800000;

  // |x| * 2 / pi modulo 4, with 62 bits after the point.
  Expr turns = significand * scaleTwoOverPi(exponent - 88);
  turns = turns + (significand *
                       (scaleTwoOverPi(exponent - 56) & int64_t(0xffffffff)) >>
                   32);
  Expr negated = -turns;
  turns = x.hasSignBit().select(negated, turns);

  Expr quadrant = (turns + (int64_t(1) << 61)) >> 62;
  Expr rest = b.emit<arith::SIToFPOp>(x.getType(), turns << 2) * (pi * 0x1p-65);
  rest = x.abs().lt(INFINITY).select(rest, NAN);
  Expr isSmall = x.abs().lt(pi / 4);
  return {isSmall.select(0, quadrant), isSmall.select(x, rest)};
}

Expr atomicx::emitSin(Expr x, int quarterTurns) {
  Reduced angle = x.getType().isF64() ? reduceF64(x) : reduceF32(x);
  Expr r = angle.rest;
  Expr square = r * r;
  auto series = [&](int first) {
    return emitPolynomial(square, x.getType().isF64() ? 8 : 4, [&](int power) {
      return -alternate(power) / std::tgamma(2 * power + first + 1);
    });
  };
  Expr sin = x.eq(0).select(x, emitFma(r * square, series(3), r));
  Expr cos = emitFma(square, series(2), 1);
  Expr quadrant = angle.quadrant + quarterTurns;
  Expr result = (quadrant & 1).ne(0).select(cos, sin);
  Expr negated = -result;
  return (quadrant & 2).ne(0).select(negated, result);
}

Expr atomicx::emitAtan2(Expr y, Expr x) {
  Expr isSteep = y.abs().gt(x.abs());
  Expr smaller = isSteep.select(x, y).abs();
  Expr larger = isSteep.select(y, x).abs();
  Expr ratio = smaller / larger;
  ratio = larger.eq(0).select(0, smaller.eq(larger).select(1, ratio));
  ratio = smaller.isNaN().select(smaller, ratio);

  // atan t = pi / 4 + atan((t - 1) / (t + 1)) brings the series' argument down.
  Expr isLarge = ratio.gt(llvm::numbers::sqrt2 - 1);
  Expr less = ratio - 1;
  Expr t = isLarge.select(less / (ratio + 1), ratio);
  Expr square = t * t;
  Expr series =
      emitPolynomial(square, x.getType().isF64() ? 19 : 8, [](int power) {
        return -alternate(power) / (2 * power + 3);
      });
  Expr angle = emitFma(t * square, series, t);
  angle = isLarge.select(angle + pi / 4, angle);
  angle = isSteep.select(-angle + pi / 2, angle);
  angle = x.hasSignBit().select(-angle + pi, angle);
  return withSignOf(angle, y);
}

Expr atomicx::emitOtherLeg(Expr x) {
  Expr below = -x + 1;
  return call<math::SqrtOp>(below * (x + 1));
}

//===----------------------------------------------------------------------===//
// Hyperbolic functions
//===----------------------------------------------------------------------===//

/// e^|x| / 2, which is finite for a little longer than e^|x|.
static Expr halfExp(Expr x) {
  Expr root = call<math::ExpOp>(x.abs() * 0.5);
  return root * 0.5 * root;
}

/// From here on, e^-|x| is too small to matter.
static constexpr double farOut = 22;

Expr atomicx::emitSinh(Expr x) {
  Expr t = call<math::ExpM1Op>(x.abs());
  Expr near = (t + t / (t + 1)) * 0.5;
  Expr far = halfExp(x);
  return withSignOf(x.abs().lt(farOut).select(near, far), x);
}

Expr atomicx::emitCosh(Expr x) {
  Expr half = call<math::ExpOp>(x.abs()) * 0.5;
  Expr near = half + x.getEmitter().constant(x.getType(), 0.25) / half;
  Expr far = halfExp(x);
  return x.abs().lt(farOut).select(near, far);
}

Expr atomicx::emitTanh(Expr x) {
  Expr t = call<math::ExpM1Op>(x.abs() * 2);
  Expr near = t / (t + 2);
  return withSignOf(x.abs().gt(farOut).select(1, near), x);
}

/// `log1p(excess)`, or log(2x) where `x` is so large that `excess` overflows.
static Expr logOfNearlyTwice(Expr x, Expr excess) {
  Expr isHuge = x.gt(0x1p30);
  Expr log = call<math::Log1pOp>(isHuge.select(x - 1, excess));
  return isHuge.select(log + llvm::numbers::ln2, log);
}

Expr atomicx::emitAsinh(Expr x) {
  Expr a = x.abs();
  Expr square = a * a;
  return withSignOf(
      logOfNearlyTwice(a, a + square / (call<math::SqrtOp>(square + 1) + 1)),
      x);
}

Expr atomicx::emitAcosh(Expr x) {
  Expr t = x - 1;
  Expr root = call<math::SqrtOp>(t);
  return logOfNearlyTwice(x, t + root * call<math::SqrtOp>(x + 1));
}

Expr atomicx::emitAtanh(Expr x) {
  Expr a = x.abs();
  Expr twice = a * 2;
  return withSignOf(call<math::Log1pOp>(twice / (-a + 1)) * 0.5, x);
}
