//===- Host.h - What the host's schedules share -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_SCHEDULE_HOST_H
#define ATOMICX_LIB_TRANSFORMS_SCHEDULE_HOST_H

// Every host schedule has the same two halves. `traverse` runs the region for a
// range of points, vectorized and tested, and leaves a few hundred updates at a
// time in buffers on the stack. `fold` then applies such updates to a table,
// and prefetches those that come next. A schedule decides which thread sees
// which points, and which table their updates go to.

#include "Region.h"
#include "Vectorizer.h"

namespace mlir::atomicx {

/// The points that are computed at once, and the widest piece of a row.
constexpr int64_t vectorLanes = 16;
constexpr int64_t cacheLineBytes = 64;
/// What is taken to stay in the last level of cache. It is fixed, so that the
/// same call gives the same bits on any machine.
constexpr int64_t lastCacheBytes = 32 << 20;
/// Up to this size a table needs no prefetching, as a core runs far enough
/// ahead by itself to hide the latency of its caches.
constexpr int64_t nearBytes = 5 << 20;
/// How many updates ahead `fold` may look.
constexpr int64_t lookahead = 64;

/// `vectorLanes`, or 1 if there are no vectors of `type`.
inline int64_t getVectorLanes(Type type) {
  return isa<ComplexType>(type) ? 1 : vectorLanes;
}

/// Numbers the destination's elements. An update's key is the number of its
/// element, or of the first in its row.
struct Numbering {
  Values strides;
  /// The number of the element whose indices are all zero.
  Expr origin;
  /// One more than the largest number.
  Expr span;
};

/// Memory that updates are folded into, at `base` plus their key.
struct Table {
  /// `value` may be a vector, for the elements from `position` on.
  void update(Kind kind, Expr position, Expr value) const;

  Value elements;
  Expr base;
  /// The distance between the elements of a row.
  Expr columnStride;
};

/// Updates, in a memref for their keys and one for each part of their payloads.
struct Updates {
  Value keys;
  Values payloads;
  Expr begin, end;
  /// Those from `end` to here are valid too, and may be prefetched.
  Expr available;
  /// Whether their points are close together, as `traverse` gives them.
  bool areInOrder = false;

  Expr getKey(Value position) const;
};

struct Interval {
  Expr begin, end;
};

/// A scatter that is being scheduled for the host.
struct HostScatter {
  HostScatter(Emitter &b, ScatterOp op);

  /// Whether totals are wider than the destination's elements.
  bool isNarrow() const { return total != element; }
  /// The values of the region that an update takes along: the contribution or,
  /// for a row, all that its elements share, such as its number and weight.
  Values getPayload(ContributeOp site) const {
    return columns ? rowPayload : Values{site.getValue()};
  }
  SmallVector<Type> getPayloadTypes() const;

  /// Runs `body` for each task, on the pool's threads.
  void parallel(Value tasks, function_ref<void(Expr)> body) const;
  /// Notes, from any task, that the call has failed if `condition` holds.
  void failIf(Value condition) const;
  /// Runs `body` unless an earlier task has failed.
  void unlessFailed(function_ref<void()> body) const;

  /// The destination itself, for keys of the `strided` numbering.
  Table getDestTable() const;
  /// Runs `body` with the hint for inputs that are read in order. Those that
  /// are too large to stay in the cache should not push the totals out of it.
  void withInputLocality(function_ref<void(Locality)> body) const;

  Emitter &b;
  ScatterOp op;
  Kind kind;
  Type element, total;
  FlatView dest;
  /// The destination in row-major order, and as it lies in memory.
  Numbering dense, strided;

  SmallVector<ContributeOp> sites;
  /// Whether a point may contribute any number of times.
  bool repeats = false;
  /// If the last axis of the space only runs along a row of the destination and
  /// of the inputs, a whole row is one update, and that axis is not one of the
  /// points'.
  std::optional<Variation> columns;
  /// The loads that run along the row.
  SmallVector<memref::LoadOp> rowLoads;
  Values rowPayload;
  /// The points' last axis, unless the region must run one point at a time.
  std::optional<Variation> lanes;
  /// The op that forces that, if one does.
  Operation *obstacle = nullptr;

  Values pointSizes;
  Expr points;
  /// The elements in an update.
  Expr width;
  /// The sum of the sizes of the memrefs that the region reads.
  Expr inputBytes;
  /// An i1 that all tasks share.
  Value hasFailed;
};

/// Whether `load` reads each row once, and not one that other data names.
bool isStream(memref::LoadOp load);

/// The part of [0, `size`) that is `task`'s, in multiples of `unit`.
Interval share(Expr size, Expr task, Value tasks, Expr::Operand unit = 1);

/// Splits a range of row-major numbers at the ends of the last axis, and into
/// pieces of at most `most`. `body` gets a piece's numbers and first point.
void forEachPiece(Interval numbers, ValueRange sizes, Expr::Operand most,
                  function_ref<void(Interval, Values)> body);

/// `size` elements of `type` at `offset` bytes into `scratch`.
Value viewScratch(Value scratch, Expr offset, Expr size, Type type);

//===----------------------------------------------------------------------===//
// Traverse.cpp
//===----------------------------------------------------------------------===//

struct Traversal {
  const Numbering &numbering;
  /// Gets the updates, in the order of their points. If it is null, the points
  /// are only tested.
  function_ref<void(const Updates &)> consume = nullptr;
  bool needsPayloads = true;
  /// If not null, tells the keys whose updates are wanted.
  function_ref<Expr(Expr)> keeps = nullptr;
};

/// Runs the region for `points`, and notes in `scatter` if any of them fails.
void traverse(const HostScatter &scatter, Interval points,
              const Traversal &how);

/// Finds the first point that fails, and reports it to the run time.
void reportFirstError(const HostScatter &scatter);

//===----------------------------------------------------------------------===//
// FoldScalars.cpp and FoldRows.cpp
//===----------------------------------------------------------------------===//

void foldScalars(const HostScatter &scatter, const Updates &updates,
                 const Table &table, Value isFar);
void foldRows(const HostScatter &scatter, const Updates &updates,
              const Table &table, Interval columns, Value isFar);

/// Applies `updates` to `table`, or only these `columns` of rows. The table is
/// prefetched if `isFar` holds.
inline void fold(const HostScatter &scatter, const Updates &updates,
                 const Table &table, Interval columns, Value isFar) {
  if (scatter.columns)
    foldRows(scatter, updates, table, columns, isFar);
  else
    foldScalars(scatter, updates, table, isFar);
}

//===----------------------------------------------------------------------===//
// Partials.cpp
//===----------------------------------------------------------------------===//

/// Sets these positions of a memref to the kind's identity.
void fillWithIdentity(const HostScatter &scatter, Value totals,
                      Interval positions);

/// Folds partial totals into the destination's `elements`, in row-major order,
/// and rounds. `getPartial` gives those of some lanes, from an element on.
void mergeIntoDest(const HostScatter &scatter, Interval elements,
                   function_ref<Expr(Expr, int64_t)> getPartial);

//===----------------------------------------------------------------------===//
// The schedules, each in the file of its name
//===----------------------------------------------------------------------===//

/// The bytes of scratch for each private copy.
Expr getCopyBytes(const HostScatter &scatter);
void emitPrivateCopies(const HostScatter &scatter, Expr copies, Expr threads);

/// How many threads can work in place without repeating much of their work.
Expr countSlices(const HostScatter &scatter, Expr threads);
void emitInPlace(const HostScatter &scatter, Expr slices, Expr threads);

/// The bytes of scratch for each update in the owners' lists.
int64_t getListEntryBytes(const HostScatter &scatter);
/// Does nothing, and gives false, if there are more than `mostUpdates`, or if
/// so many fall into one bucket that a schedule with `rivalThreads` is faster.
Expr emitOwners(const HostScatter &scatter, Expr threads, Expr mostUpdates,
                Expr rivalThreads);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_SCHEDULE_HOST_H
