//===- NarrowFloats.cpp - Conversions of narrow floats --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// These work on the bits. The chips' own f8 conversions saturate, and some have
// none for f16 or bf16.

#include "Functions.h"
#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct Format {
  explicit Format(Type type)
      : semantics(cast<FloatType>(getScalarType(type)).getFloatSemantics()) {}

  const llvm::fltSemantics &semantics;
  int fractionBits = int(APFloat::semanticsPrecision(semantics)) - 1;
  int minExponent = APFloat::semanticsMinExponent(semantics);
  int width = int(APFloat::getSizeInBits(semantics));
  /// The bits of the first magnitude that is not finite.
  int64_t overflow =
      APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() + 1;
};
} // namespace

/// What turns the exponent field of `narrow` into that of `wide`, in place.
static int64_t getBiasChange(const Format &narrow, const Format &wide) {
  return int64_t(narrow.minExponent - wide.minExponent) << wide.fractionBits;
}

Expr atomicx::emitWidenToF32(Expr value) {
  Emitter &b = value.getEmitter();
  Type f32 = b.getF32Type();
  Format narrow(value.getType());
  Format wide(f32);

  Expr bits = toLaneBits(value).to(b.getI32Type());
  int gained = wide.fractionBits - narrow.fractionBits;
  if (narrow.minExponent == wide.minExponent)
    return bitcastLanes(bits << gained, f32);

  int sign = 1 << (narrow.width - 1);
  Expr magnitude = bits & (sign - 1);
  Expr shifted = magnitude << gained;
  Expr normal = shifted + getBiasChange(narrow, wide);
  Expr special = shifted | wide.overflow;
  Expr subnormal = toLaneBits(
      b.emit<arith::UIToFPOp>(withScalarType(value.getType(), f32), magnitude) *
      std::ldexp(1.0, narrow.minExponent - narrow.fractionBits));

  Expr result = magnitude.ge(narrow.overflow).select(special, normal);
  result = magnitude.lt(1 << narrow.fractionBits).select(subnormal, result);
  return bitcastLanes(result | (bits & sign) << (wide.width - narrow.width),
                      f32);
}

Expr atomicx::emitRoundTo(Expr value, FloatType type) {
  Emitter &b = value.getEmitter();
  Format narrow(type);
  Format wide(value.getType());
  int dropped = wide.fractionBits - narrow.fractionBits;

  Expr magnitude = toLaneBits(value) & int64_t(llvm::maxIntN(wide.width));
  Expr rebased = magnitude - getBiasChange(narrow, wide);
  Expr isOdd = (rebased >> dropped) & 1;
  Expr bits =
      (rebased + isOdd + ((int64_t(1) << (dropped - 1)) - 1)) >> dropped;
  bits = bits.lt(narrow.overflow).select(bits, narrow.overflow);

  if (narrow.minExponent > wide.minExponent) {
    // Adding a number whose last place is the subnormal step does the rounding.
    Expr magic = b.constant(value.getType(),
                            std::ldexp(1.0, narrow.minExponent + dropped));
    Expr sum = toLaneBits(value.abs() + magic);
    Expr subnormal = sum - toLaneBits(magic);
    bits = value.abs()
               .lt(std::ldexp(1.0, narrow.minExponent))
               .select(subnormal, bits);
  }
  bits = magnitude.gt(wide.overflow).select(llvm::maxIntN(narrow.width), bits);
  Expr sign = (toLaneBits(value) >> (wide.width - 1)) << (narrow.width - 1);
  return bitcastLanes((bits | sign).to(b.getIntegerType(narrow.width)), type);
}

Expr atomicx::emitIntegerToBF16(Expr value, bool isSigned) {
  Emitter &b = value.getEmitter();
  // Rounding to odd at 16 bits gives an exact f32 on the same side of each tie.
  Expr magnitude = isSigned ? b.emit<math::AbsIOp>(value) : value;
  Expr dropped = b.constant(value.getType(), -1) >> 16 >>
                 b.emit<math::CountLeadingZerosOp>(magnitude | 1);
  Expr kept = ~dropped;
  Expr odd = (value | ((value & dropped) + dropped)) & kept;
  Expr exact = isSigned ? b.emit<arith::SIToFPOp>(b.getF32Type(), odd)
                        : b.emit<arith::UIToFPOp>(b.getF32Type(), odd);
  return exact.to(b.getBF16Type());
}
