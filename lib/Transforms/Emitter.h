//===- Emitter.h - Arithmetic and control flow, briefly ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_EMITTER_H
#define ATOMICX_LIB_TRANSFORMS_EMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::atomicx {

class Emitter;
using Values = SmallVector<Value>;

/// A value whose operators emit `arith` ops, float or integer by its type.
class Expr : public Value {
public:
  /// A value, or a number that takes the type of the other operand.
  using Operand = std::variant<Value, int, int64_t, double>;

  Expr(Emitter &emitter, Value value) : Value(value), emitter(&emitter) {}

  Expr operator+(Operand rhs) const;
  Expr operator-(Operand rhs) const;
  Expr operator*(Operand rhs) const;
  /// Integers divide as unsigned.
  Expr operator/(Operand rhs) const;
  Expr operator%(Operand rhs) const;
  Expr operator&(Operand rhs) const;
  Expr operator|(Operand rhs) const;
  Expr operator^(Operand rhs) const;
  Expr operator<<(Operand rhs) const;
  /// Shifts zeros in.
  Expr operator>>(Operand rhs) const;
  Expr operator~() const;
  Expr operator-() const;

  // Integers compare as unsigned. With a NaN, only `ne` is true.
  Expr eq(Operand rhs) const;
  Expr ne(Operand rhs) const;
  Expr lt(Operand rhs) const;
  Expr le(Operand rhs) const;
  Expr gt(Operand rhs) const;
  Expr ge(Operand rhs) const;
  /// Whether the top bit is set.
  Expr hasSignBit() const;
  Expr isNaN() const { return ne(*this); }

  /// Chooses by this i1. One of the two must be a value.
  Expr select(Operand ifTrue, Operand ifFalse) const;
  Expr abs() const;
  // These are for integers, as unsigned.
  Expr min(Operand rhs) const;
  Expr max(Operand rhs) const;
  Expr ceilDiv(Operand rhs) const;
  /// Whether any lane of this i1 or vector of i1 is set.
  Expr any() const;

  /// Converts between float types, or zero-extends or truncates an integer or
  /// an index. `scalar` is the new type of each lane or part.
  Expr to(Type scalar) const;
  /// The bits that this value has in memory, as one integer.
  Expr toBits() const;
  /// The inverse of `toBits`.
  Expr bitsAs(Type type) const;

  Emitter &getEmitter() const { return *emitter; }

private:
  template <typename IntegerOp, typename FloatOp = IntegerOp>
  Expr binary(Operand rhs) const;
  Expr compare(arith::CmpIPredicate onIntegers, arith::CmpFPredicate onFloats,
               Operand rhs) const;

  Emitter *emitter;
};

/// A builder that folds as it goes, constant branches included.
class Emitter : public ImplicitLocOpBuilder {
public:
  /// Inserts before `op`, at its location.
  explicit Emitter(Operation *op, Listener *listener = nullptr)
      : ImplicitLocOpBuilder(op->getLoc(), op, listener) {}

  Expr operator()(Value value) { return {*this, value}; }

  template <typename OpT, typename... Args>
  Expr emit(Args &&...args) {
    return {*this, createOrFold<OpT>(std::forward<Args>(args)...)};
  }

  /// `operand` as a value of `type`, in every lane or part.
  Expr constant(Type type, Expr::Operand operand);
  Expr splat(Type type, TypedAttr scalar);
  Expr i1(bool value) { return constant(getI1Type(), int(value)); }
  Expr i32(int64_t value) { return constant(getI32Type(), value); }
  Expr index(int64_t value) { return constant(getIndexType(), value); }

  /// The lanes of a vector, the parts of a complex number, or `value` itself.
  Values unpack(Value value);
  /// The inverse of `unpack`.
  Expr pack(Type type, ValueRange scalars);

  /// Passes the bits of each lane or part of `value` through `map`, an i32 at a
  /// time.
  Expr mapWords(Value value, function_ref<Value(Value)> map);

  void ifThen(Value condition, function_ref<void()> body);
  Values ifElse(Value condition, function_ref<Values()> thenBody,
                function_ref<Values()> elseBody);
  /// Calls `body` with a counter that runs from `begin` to before `end`.
  void forEach(Expr::Operand begin, Expr::Operand end, Expr::Operand step,
               function_ref<void(Expr)> body);
  void ifThenElse(Value condition, function_ref<void()> thenBody,
                  function_ref<void()> elseBody);
  /// Runs `body` at least once. It returns whether to go on, and the next
  /// state; the loop returns the last state.
  Values doWhile(ValueRange state,
                 function_ref<std::pair<Value, Values>(ValueRange)> body);
  /// Maps the state through `body` while `condition` holds of it.
  Values whileDo(ValueRange state, function_ref<Value(ValueRange)> condition,
                 function_ref<Values(ValueRange)> body);
};

/// `type` with `scalar` as the type of its lanes or parts.
Type withScalarType(Type type, Type scalar);
/// The bits of each lane of `value` as a `scalar` of the same width.
Expr bitcastLanes(Expr value, Type scalar);
/// The bits of each lane of `value`, a float, as an integer.
Expr toLaneBits(Expr value);

/// The integer or float type that stands for `type` in memory: i8 for i1, and
/// i64 for an index or a pointer.
Type getStorageType(Type type);
Expr toStorage(Expr value);
Expr fromStorage(Expr value, Type type);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_EMITTER_H
