//===- Subgroup.h - Lanes that execute together -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H

#include "../Emitter.h"
#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// The lanes that happen to execute one op together. Any such set will do, so
/// code built from this is right however the subgroup has diverged.
class Subgroup {
public:
  /// Emits `body` for the lanes that are here. Where ops name their lanes it is
  /// emitted twice, since they cost much less if a constant names them all.
  static Values emit(Emitter &b, const Target &target,
                     function_ref<Values(Subgroup &)> body);

  Expr getLanes() const { return lanes; }
  /// This lane's number, as an i32.
  Expr getLane() const { return lane; }

  Expr ballot(Value predicate) { return b.emit<BallotOp>(lanes, predicate); }
  void sync() { SyncLanesOp::create(b, lanes); }
  /// Moves a value of any value type. `source` must be one of the lanes.
  Expr shuffle(Value value, Value source);

  /// The lanes of `set` before this one.
  Expr earlier(Expr set) const { return set & (self - 1); }
  /// The lane of `set` just before this one, or this one if there is none.
  Expr previous(Expr set);
  Expr last(Expr set);

  /// Some lanes that seem to share their `key` with another, found cheaply.
  Expr findRepeats(Expr key);
  /// Lanes with this lane's `key`, itself among them. All of them agree on the
  /// set, and it is complete at least for the keys of `repeats`.
  Expr match(Expr key, Expr repeats);
  /// Folds `state` over this lane and the earlier ones of `peers`.
  Values scan(Expr peers, const Values &state,
              function_ref<Values(ValueRange, ValueRange)> combine);

private:
  Subgroup(Expr lanes, bool hasMatch);

  Emitter &b;
  Expr lanes;
  Expr lane;
  /// The set of this lane alone.
  Expr self;
  bool hasMatch;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H
