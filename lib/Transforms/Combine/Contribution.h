//===- Contribution.h - A value on its way to memory ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_CONTRIBUTION_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_CONTRIBUTION_H

#include "../Emitter.h"
#include "../Strategy.h"

namespace mlir::atomicx {

/// The operands of an `accumulate`, as the stages of combining pass them on.
/// Each stage emits code that hands fewer of them to a `Sink`.
struct Contribution {
  /// Never `sub`.
  Kind kind;
  Scope scope;
  Space space;
  Value base;
  Values indices;
  /// Of the partial type. Lanes that are masked off hold the identity.
  Value value;
  /// Only for a vector.
  Value mask = {};
  IntegerAttr alignment = {};
  bool deviceLocal = false;
  /// The type of each lane in memory.
  Type scalar = {};

  /// `op` must not have a scalar mask.
  static Contribution of(Emitter &b, AccumulateOp op, Space space);

  /// The type in memory.
  Type getType() const { return withScalarType(value.getType(), scalar); }
  Expr getAddress(Emitter &b) const;

  /// The value and the mask, which are what combining changes.
  Values getPartial() const {
    return mask ? Values{value, mask} : Values{value};
  }
  Contribution withPartial(ValueRange partial) const;
  Values combine(Emitter &b, ValueRange lhs, ValueRange rhs) const;

  /// Emits the `accumulate`.
  void emit(Emitter &b) const;
};

using Sink = function_ref<void(const Contribution &)>;

/// The type that partial results of `type` are kept in. It has at least 32
/// bits, which keeps float sums accurate and atomics on partials native.
Type getPartialType(Type type);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_CONTRIBUTION_H
