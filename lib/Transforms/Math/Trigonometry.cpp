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

static Expr squareRoot(Expr x) { return x.getEmitter().emit<math::SqrtOp>(x); }

static double alternate(int power) { return power % 2 == 0 ? 1 : -1; }

//===----------------------------------------------------------------------===//
// Circular functions
//===----------------------------------------------------------------------===//

Expr atomicx::emitSin(Expr x, int quarterTurns) {
  Emitter &b = x.getEmitter();
  // The reduction below runs out of digits here. Beyond, this one keeps the
  // result in range, and is off by less than the spacing of the arguments.
  Expr bounded = b(b.ifElse(
      x.abs().lt(0x1p45), [&] { return Values{x}; },
      [&] {
        return Values{emitRemainder(x, b.constant(x.getType(), 2 * pi))};
      })[0]);

  // x = k pi / 2 + r, where |r| <= pi / 4.
  Expr k = b.emit<math::RoundEvenOp>(bounded * (2 / pi));
  Expr r = bounded;
  for (double part : {pi / 2, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110})
    r = emitFma(k, -part, r);

  Expr square = r * r;
  auto series = [&](int first) {
    return emitPolynomial(square, 8, [&](int power) {
      return -alternate(power) / std::tgamma(2 * power + first + 1);
    });
  };
  Expr sin = x.eq(0).select(x, emitFma(r * square, series(3), r));
  Expr cos = emitFma(square, series(2), 1);
  Expr quadrant =
      b.emit<arith::FPToSIOp>(b.getI64Type(), k.isNaN().select(0, k)) +
      quarterTurns;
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
  Expr series = emitPolynomial(square, 19, [](int power) {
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
  return squareRoot(below * (x + 1));
}

//===----------------------------------------------------------------------===//
// Hyperbolic functions
//===----------------------------------------------------------------------===//

/// e^|x| / 2, which is finite for a little longer than e^|x|.
static Expr halfExp(Expr x) {
  Expr root = emitExp(x.abs() * 0.5);
  return root * 0.5 * root;
}

/// From here on, e^-|x| is too small to matter.
static constexpr double farOut = 22;

Expr atomicx::emitSinh(Expr x) {
  Expr t = emitExpM1(x.abs());
  Expr near = (t + t / (t + 1)) * 0.5;
  Expr far = halfExp(x);
  return withSignOf(x.abs().lt(farOut).select(near, far), x);
}

Expr atomicx::emitCosh(Expr x) {
  Expr half = emitExp(x.abs()) * 0.5;
  Expr near = half + x.getEmitter().constant(x.getType(), 0.25) / half;
  Expr far = halfExp(x);
  return x.abs().lt(farOut).select(near, far);
}

Expr atomicx::emitTanh(Expr x) {
  Expr t = emitExpM1(x.abs() * 2);
  Expr near = t / (t + 2);
  return withSignOf(x.abs().gt(farOut).select(1, near), x);
}

/// `log1p(excess)`, or log(2x) where `x` is so large that `excess` overflows.
static Expr logOfNearlyTwice(Expr x, Expr excess) {
  Expr isHuge = x.gt(0x1p30);
  Expr log = emitLog1p(isHuge.select(x - 1, excess));
  return isHuge.select(log + llvm::numbers::ln2, log);
}

Expr atomicx::emitAsinh(Expr x) {
  Expr a = x.abs();
  Expr square = a * a;
  return withSignOf(
      logOfNearlyTwice(a, a + square / (squareRoot(square + 1) + 1)), x);
}

Expr atomicx::emitAcosh(Expr x) {
  Expr t = x - 1;
  Expr root = squareRoot(t);
  return logOfNearlyTwice(x, t + root * squareRoot(x + 1));
}

Expr atomicx::emitAtanh(Expr x) {
  Expr a = x.abs();
  Expr twice = a * 2;
  return withSignOf(emitLog1p(twice / (-a + 1)) * 0.5, x);
}
