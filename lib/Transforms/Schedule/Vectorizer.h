//===- Vectorizer.h - A region for several points at once -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_SCHEDULE_VECTORIZER_H
#define ATOMICX_LIB_TRANSFORMS_SCHEDULE_VECTORIZER_H

#include "Building.h"
#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::atomicx {

/// How the values in a scatter's region change along one axis of its space.
class Variation {
public:
  Variation(ScatterOp op, size_t axis);

  bool varies(Value value) const { return varying.contains(value); }
  /// Whether `op` has an operand or a result that varies.
  bool varies(Operation *op) const;
  /// The axis of its memref along which `load` steps, if the coordinate is that
  /// index, and no other varies.
  std::optional<size_t> getSteppedAxis(memref::LoadOp load) const;
  /// Whether the coordinate only steps through inputs, for the contributions'
  /// values, and along `destAxis` of the destination. Then no point can fail
  /// unless the last along this axis does.
  bool onlySteps(int64_t destAxis) const;
  /// Whether `op`, which varies, has a vector form.
  static bool hasVectorForm(Operation *op);
  /// The first op that keeps the whole region from being vectorized, or null.
  Operation *findObstacle() const;

  ScatterOp scatter;
  BlockArgument coordinate;

private:
  DenseSet<Value> varying;
};

/// Computes values of the region, on demand, for `lanes` consecutive points. A
/// value that is the same for all of them stays a scalar. Both sides of an
/// `scf.if` are computed, so a tested load or division is made harmless in the
/// lanes where it would fail.
class Vectorizer {
public:
  /// For the points from `point` on, with tests.
  Vectorizer(Emitter &b, const Variation &variation, ValueRange point,
             int64_t lanes);
  /// For one point that has passed its tests, at `first` along the axis.
  /// `known` has all that is needed and does not vary. Every load that varies
  /// must step.
  Vectorizer(Emitter &b, const Variation &variation, Value first,
             IRMapping known);

  /// Whether a tested region may run this way for every point. It holds the
  /// tests that need not be made in the loop.
  static Expr emitPrecondition(Emitter &b, const Variation &variation);

  /// A copy for other points along the axis. It shares what is computed so far,
  /// none of which may vary.
  Vectorizer movedTo(Value first, int64_t otherLanes) const;

  Expr get(Value value);
  Expr getLanes(Value value) { return broadcast(get(value), lanes); }
  /// The lanes in which the branches around `op` lead to it.
  Expr getReach(Operation *op);
  /// The lanes in which `indices` are in the bounds of `memref`.
  Expr isInside(Value memref, ValueRange indices);
  /// The lanes in which `op`, if it is reached, fails; null if it cannot.
  Value getFailure(Operation *op);
  /// Where the first lane of `load`, which steps, reads in its `FlatView`.
  Expr locate(memref::LoadOp load);
  /// Prefetches what such a load reads `distance` points later.
  void prefetchStep(memref::LoadOp load, Expr::Operand distance,
                    Locality locality);
  /// Whether `value` has been computed, and something depends on that.
  bool isUsed(Value value) const;

private:
  Values getIndices(ValueRange indices);
  Expr emitLoad(memref::LoadOp load);
  void emitOp(Operation *op);
  /// Whether `load` reads neighbouring elements, which need no test.
  bool isContiguous(memref::LoadOp load) const;

  Emitter &b;
  const Variation &variation;
  Value first;
  int64_t lanes;
  bool isTested;
  IRMapping computed;
  DenseMap<Operation *, Value> failures;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_SCHEDULE_VECTORIZER_H
