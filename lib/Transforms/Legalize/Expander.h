//===- Expander.h - Expand rmw and accumulate -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H
#define ATOMICX_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H

#include "../Strategy.h"
#include "Words.h"

namespace mlir::atomicx {

/// Builds one `rmw` or `accumulate` from what the target has. Its members
/// return the old value, or nothing under `accumulate`.
class Expander {
public:
  /// `note` is told each strategy used, and the shape that it was used for.
  Expander(Emitter &b, const Target &target, AccessOpInterface op, Shape shape,
           Value mask, function_ref<void(Strategy, const Shape &)> note)
      : b(b), target(target), op(op), shape(shape), note(note),
        maskLanes(mask ? b.unpack(mask) : Values()) {}

  /// `value` has the shape's type.
  Values expand(Expr value, const Site &site);

private:
  /// Expands a scalar or an aligned block that starts at `lane` of the op.
  Values expandBlock(Expr value, const Site &site, int64_t lane);

  Values splitLanes(Expr vector, const Site &site);
  Values emitNative(Kind kind, Value value, const Site &site);
  Values emitMaskedWord(Expr value, const Site &site);
  Values emitCasLoop(Expr value, const Site &site);
  Values emitGuardedAdd(Expr value, const Site &site);
  void emitPackedPair(Expr value, const Site &site, int64_t lane);
  void emitIntegerMinMax(Expr value, const Site &site);
  void emitTwoWords(Expr value, const Site &site);

  /// Whether adding -0.0 to `lane`, which may lie outside the op, is allowed.
  Expr mayTouch(int64_t lane);
  /// Whether a flushing add of the f32 `value` gives the exact sum.
  static Expr isOrdinary(Expr value);

  Emitter &b;
  const Target &target;
  AccessOpInterface op;
  Shape shape;
  function_ref<void(Strategy, const Shape &)> note;
  Values maskLanes;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H
