//===- Float8.cpp - Conversions of 8-bit floats ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The chips' own conversions saturate, so these work on the bits.

#include "Functions.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct Format {
  explicit Format(Type type)
      : semantics(cast<FloatType>(type).getFloatSemantics()) {}

  const llvm::fltSemantics &semantics;
  int fractionBits = int(APFloat::semanticsPrecision(semantics)) - 1;
  int minExponent = APFloat::semanticsMinExponent(semantics);
  /// The bits of the first magnitude that is not finite.
  int64_t overflow =
      APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() + 1;
};
} // namespace

/// What turns the exponent field of `narrow` into that of `wide`, in place.
static int64_t getBiasChange(const Format &narrow, const Format &wide) {
  return int64_t(narrow.minExponent - wide.minExponent) << wide.fractionBits;
}

Expr atomicx::emitF8ToF32(Expr value) {
  Emitter &b = value.getEmitter();
  Type f32 = b.getF32Type();
  Format narrow(value.getType());
  Format wide(f32);

  Expr bits = value.toBits().to(b.getI32Type());
  Expr magnitude = bits & 0x7f;
  Expr shifted = magnitude << (wide.fractionBits - narrow.fractionBits);
  Expr normal = shifted + getBiasChange(narrow, wide);
  Expr special = shifted | wide.overflow;
  Expr subnormal = (b.emit<arith::UIToFPOp>(f32, magnitude) *
                    std::ldexp(1.0, narrow.minExponent - narrow.fractionBits))
                       .toBits();

  Expr result = magnitude.ge(narrow.overflow).select(special, normal);
  result = magnitude.lt(1 << narrow.fractionBits).select(subnormal, result);
  return (result | (bits & 0x80) << 24).bitsAs(f32);
}

Expr atomicx::emitRoundToF8(Expr value, FloatType type) {
  Emitter &b = value.getEmitter();
  Format narrow(type);
  Format wide(value.getType());
  int dropped = wide.fractionBits - narrow.fractionBits;

  Expr magnitude = value.abs();
  Expr rebased = magnitude.toBits() - getBiasChange(narrow, wide);
  Expr isOdd = (rebased >> dropped) & 1;
  Expr normal =
      (rebased + isOdd + ((int64_t(1) << (dropped - 1)) - 1)) >> dropped;
  normal = normal.lt(narrow.overflow).select(normal, narrow.overflow);

  // Adding a number whose last place is the subnormal step does the rounding.
  Expr magic = b.constant(value.getType(),
                          std::ldexp(1.0, narrow.minExponent + dropped));
  Expr sum = (magnitude + magic).toBits();
  Expr subnormal = sum - magic.toBits();

  Expr bits = magnitude.lt(std::ldexp(1.0, narrow.minExponent))
                  .select(subnormal, normal)
                  .to(b.getI8Type());
  bits = value.isNaN().select(0x7f, bits);
  return (bits | value.hasSignBit().to(b.getI8Type()) << 7).bitsAs(type);
}
