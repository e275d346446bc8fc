//===- Kinds.h - The arithmetic of each kind --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_KINDS_H
#define ATOMICX_LIB_TRANSFORMS_KINDS_H

#include "Emitter.h"
#include "atomicx/Dialect/AtomicX.h"

namespace mlir::atomicx {

/// What `kind` leaves in memory that held `old`.
Expr applyKind(Kind kind, Expr old, Value operand);
/// The identity of `kind` as a value of `type`.
Expr emitIdentity(Emitter &b, Kind kind, Type type);

inline bool isBitwise(Kind kind) {
  return kind == Kind::And || kind == Kind::Or || kind == Kind::Xor;
}

inline bool isFloatMinMax(Kind kind) {
  return kind == Kind::Minimum || kind == Kind::Maximum ||
         kind == Kind::MinNum || kind == Kind::MaxNum;
}

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_KINDS_H
