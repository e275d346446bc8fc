//===- Functions.h - Float functions from basic ops -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_MATH_FUNCTIONS_H
#define ATOMICX_LIB_TRANSFORMS_MATH_FUNCTIONS_H

#include "../Emitter.h"

namespace mlir::atomicx {

/// Widens an f8, f16 or bf16.
Expr emitWidenToF32(Expr value);
/// Rounds an f32 or f64 to the nearest even `type`, an f8, f16 or bf16.
/// Overflow gives infinity, or NaN where there is none.
Expr emitRoundTo(Expr value, FloatType type);
/// Rounds an integer of more than 16 bits once.
Expr emitIntegerToBF16(Expr value, bool isSigned);

/// C's `fmod`, exactly.
Expr emitRemainder(Expr x, Expr y);
/// `math.ipowi`.
Expr emitIntegerPow(Expr base, Expr exponent);

Expr emitFma(Expr x, Expr::Operand y, Expr::Operand z);
/// The polynomial in `x` with coefficients `term(0)` to `term(degree)`.
Expr emitPolynomial(Expr x, int degree, function_ref<double(int)> term);

// These take f32 or f64, and follow C at zeros, infinities and NaN.
Expr emitExp(Expr x);
Expr emitExpM1(Expr x);
Expr emitLog(Expr x);
Expr emitLog1p(Expr x);
Expr emitLogInBase(Expr x, double base);
Expr emitPow(Expr x, Expr y);
Expr emitCbrt(Expr x);
/// sin(x + quarterTurns * pi / 2).
Expr emitSin(Expr x, int quarterTurns);
Expr emitAtan2(Expr y, Expr x);
/// sqrt(1 - x^2).
Expr emitOtherLeg(Expr x);
Expr emitSinh(Expr x);
Expr emitCosh(Expr x);
Expr emitTanh(Expr x);
Expr emitAsinh(Expr x);
Expr emitAcosh(Expr x);
Expr emitAtanh(Expr x);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_MATH_FUNCTIONS_H
