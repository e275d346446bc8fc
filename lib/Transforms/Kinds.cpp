//===- Kinds.cpp - The arithmetic of each kind ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kinds.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::atomicx;

Expr atomicx::applyKind(Kind kind, Expr old, Value operand) {
  Emitter &b = old.getEmitter();
  bool isComplex = isa<ComplexType>(old.getType());
  // `emit` would fold, and upstream's complex folders ignore rounding and -0.
  switch (kind) {
  case Kind::Add:
    return isComplex ? b(complex::AddOp::create(b, old, operand))
                     : old + operand;
  case Kind::Sub:
    return isComplex ? b(complex::SubOp::create(b, old, operand))
                     : old - operand;
  case Kind::Mul:
    return isComplex ? b(complex::MulOp::create(b, old, operand))
                     : old * operand;
  case Kind::Xchg:
    return b(operand);
  case Kind::MinS:
    return b.emit<arith::MinSIOp>(old, operand);
  case Kind::MaxS:
    return b.emit<arith::MaxSIOp>(old, operand);
  case Kind::MinU:
    return b.emit<arith::MinUIOp>(old, operand);
  case Kind::MaxU:
    return b.emit<arith::MaxUIOp>(old, operand);
  case Kind::And:
    return old & operand;
  case Kind::Or:
    return old | operand;
  case Kind::Xor:
    return old ^ operand;
  case Kind::IncWrap: {
    Expr wraps = old.ge(operand);
    return wraps.select(0, old + 1);
  }
  case Kind::DecWrap: {
    // Zero minus one is the largest value, so one comparison covers both cases.
    Expr less = old - 1;
    return less.ge(operand).select(operand, less);
  }
  case Kind::Minimum:
    return b.emit<arith::MinimumFOp>(old, operand);
  case Kind::Maximum:
    return b.emit<arith::MaximumFOp>(old, operand);
  case Kind::MinNum:
    return b.emit<arith::MinNumFOp>(old, operand);
  case Kind::MaxNum:
    return b.emit<arith::MaxNumFOp>(old, operand);
  }
  llvm_unreachable("unknown kind");
}

Expr atomicx::emitIdentity(Emitter &b, Kind kind, Type type) {
  Type scalar = getScalarType(type);
  if (isa<ComplexType>(type) && kind == Kind::Mul)
    return b.pack(type, {b.constant(scalar, 1), b.constant(scalar, 0)});
  return b.splat(type, getIdentity(kind, scalar));
}
