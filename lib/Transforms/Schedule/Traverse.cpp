//===- Traverse.cpp - From a range of points to buffers of updates --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Running the region apart from applying its updates lets the first be
// vectorized, tests included, although the updates collide. It also shows the
// keys ahead of time, so that they can be prefetched.

#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The updates that are collected before they are consumed.
static const int64_t batchSize = knob("BATCH", 256);
/// How far ahead the inputs are prefetched.
static const int64_t streamBytes = knob("STREAM", 2048);

/// `point`, with the last column for a row. Only that column can be the first
/// to leave an axis.
static Values addLastColumn(const HostScatter &scatter, Values point) {
  if (scatter.columns) {
    ScatterOp op = scatter.op;
    point.push_back(scatter.b(op.getSizes().back()) - 1);
  }
  return point;
}

static void
emitHostPoint(const HostScatter &scatter, ValueRange point,
              const FirstError &error,
              function_ref<void(Value, ValueRange)> contribute) {
  Emitter &b = scatter.b;
  emitPoint(
      b, scatter.op, addLastColumn(scatter, point), error,
      [&](Value memref, ValueRange indices) {
        FlatView view(b, memref);
        return load(b, view.elements, view.locate(indices));
      },
      contribute);
}

namespace {
class Traverser {
public:
  Traverser(const HostScatter &scatter, const Traversal &how);
  void run(Interval points);

private:
  Expr getKey(ValueRange indices) const;
  void append(Expr key, function_ref<Value()> getPayload);
  void runLanes(Expr number, ValueRange point);
  void runPoint(Expr number, ValueRange point);
  void removeHoles();
  void flush(Expr isLast);

  const HostScatter &scatter;
  const Traversal &how;
  Emitter &b;
  /// The most points between two chances to flush.
  int64_t pieceSize;
  Value keys, payloads;
  Variable count{b.index(0)};
  /// Whether some lanes have left a key of -1 in place of an update.
  Variable hasHoles{b.i1(false)};
  Variable hasFailed{b.i1(false)};
  FirstError error{b};
};
} // namespace

Traverser::Traverser(const HostScatter &scatter, const Traversal &how)
    : scatter(scatter), how(how), b(scatter.b) {
  int64_t sites = std::max<int64_t>(scatter.sites.size(), 1);
  pieceSize = llvm::alignTo(llvm::divideCeil(batchSize, sites), vectorLanes);
  if (!how.consume)
    return;
  int64_t capacity = lookahead + batchSize + pieceSize * sites;
  keys = allocateLocal(b, capacity, b.getIndexType());
  if (how.needsPayloads)
    payloads = allocateLocal(b, capacity, scatter.getPayloadType());
}

Expr Traverser::getKey(ValueRange indices) const {
  size_t skipped = scatter.columns ? 1 : 0;
  Expr key = linearize(b, indices.drop_back(skipped),
                       ValueRange(how.numbering.strides).drop_back(skipped));
  return key + broadcast(how.numbering.origin, getLaneCount(key.getType()));
}

void Traverser::append(Expr key, function_ref<Value()> getPayload) {
  Expr position = count.get();
  storeLanes(key, keys, position);
  if (payloads)
    storeLanes(b(getPayload()), payloads, position);
  count.set(position + getLaneCount(key.getType()));
}

void Traverser::runLanes(Expr number, ValueRange point) {
  ScatterOp op = scatter.op;
  Vectorizer lanes(b, *scatter.lanes, addLastColumn(scatter, point),
                   vectorLanes, /*isTested=*/true);
  Expr fails = broadcast(b.i1(false), vectorLanes);
  op.getBody()->walk([&](Operation *inner) {
    if (Value failure = lanes.getFailure(inner))
      fails = fails | (lanes.getReach(inner) & failure);
  });

  for (ContributeOp site : scatter.sites) {
    Expr isReached = lanes.getReach(site);
    Expr inside = lanes.isInside(op.getDest(), site.getIndices());
    if (!op.getDrop())
      fails = fails | (isReached & ~inside);
    if (!how.consume)
      continue;

    Values indices;
    for (Value index : site.getIndices())
      indices.push_back(lanes.get(index));
    Expr key = broadcast(getKey(indices), vectorLanes);
    Expr isWanted = isReached & inside;
    if (how.keeps)
      isWanted = isWanted & how.keeps(key);
    hasHoles.set(hasHoles.get() | (~isWanted).any());
    append(isWanted.select(key, -1), [&] {
      if (!scatter.columns)
        return lanes.getLanes(site.getValue());
      return broadcast(number, vectorLanes) +
             b.emit<vector::StepOp>(cast<VectorType>(key.getType()));
    });
  }
  hasFailed.set(hasFailed.get() | fails.any());

  // The hardware stops fetching an input while a batch is consumed.
  op.getBody()->walk([&](memref::LoadOp load) {
    if (!streamBytes || scatter.lanes->getSteppedAxis(load) != load.getIndices().size() - 1 ||
        (!payloads && load.getType().isFloat()))
      return;
    int64_t size = getByteSize(load.getType());
    for (int64_t at = 0; at < vectorLanes * size; at += cacheLineBytes)
      lanes.prefetchStep(load, (streamBytes + at) / size);
  });
}

void Traverser::runPoint(Expr number, ValueRange point) {
  emitHostPoint(scatter, point, error, [&](Value value, ValueRange indices) {
    if (!how.consume)
      return;
    Expr key = getKey(indices);
    b.ifThen(how.keeps ? how.keeps(key) : b.i1(true), [&] {
      append(key, [&] { return scatter.columns ? Value(number) : value; });
    });
    if (scatter.repeats)
      flush(b.i1(false));
  });
}

void Traverser::removeHoles() {
  Variable kept(b.index(0));
  b.forEach(0, count.get(), 1, [&](Expr from) {
    Expr to = kept.get();
    Expr key = load(b, keys, from);
    store(key, keys, to);
    if (payloads)
      store(load(b, payloads, from), payloads, to);
    kept.set(to + 1 - (key >> 63));
  });
  count.set(kept.get());
  hasHoles.set(0);
}

/// Consumes a full batch. The newest updates stay behind, as those to prefetch.
void Traverser::flush(Expr isLast) {
  if (scatter.lanes)
    b.ifThen(hasHoles.get(), [&] { removeHoles(); });
  Expr available = count.get();
  b.ifThen(isLast | available.ge(lookahead + batchSize / 2), [&] {
    Expr end = isLast.select(available, available - lookahead);
    how.consume({keys, payloads, b.index(0), end, available});
    for (Value buffer : {keys, payloads}) {
      if (!buffer)
        continue;
      int64_t step = isa<ComplexType>(getElementTypeOrSelf(buffer)) ? 1 : vectorLanes;
      b.forEach(0, available - end, step, [&](Expr to) {
        storeLanes(loadLanes(buffer, end + to, step), buffer, to);
      });
    }
    count.set(available - end);
  });
}

void Traverser::run(Interval points) {
  Value vectorizes = scatter.lanes
                         ? Vectorizer::emitPrecondition(b, *scatter.lanes)
                         : Value();
  Expr::Operand most = how.consume ? pieceSize : INT64_MAX;
  forEachPiece(points, scatter.pointSizes, most, [&](Interval piece, Values first) {
    auto getPoint = [&](Expr number) {
      Values point = first;
      if (!point.empty())
        point.back() = number - piece.begin + point.back();
      return point;
    };
    Expr rest = piece.begin;
    if (scatter.lanes) {
      Expr whole = (piece.end - piece.begin) & -vectorLanes;
      rest = piece.begin + b(vectorizes).select(whole, 0);
      b.forEach(piece.begin, rest, vectorLanes,
                [&](Expr number) { runLanes(number, getPoint(number)); });
    }
    b.forEach(rest, piece.end, 1,
              [&](Expr number) { runPoint(number, getPoint(number)); });
    if (how.consume)
      flush(piece.end.eq(points.end));
  });
  scatter.failIf(hasFailed.get() | error.exists());
}

void atomicx::traverse(const HostScatter &scatter, Interval points,
                       const Traversal &how) {
  Traverser(scatter, how).run(points);
}

void atomicx::reportFirstError(const HostScatter &scatter) {
  Emitter &b = scatter.b;
  FirstError error(b);
  b.whileDo(
      b.index(0),
      [&](ValueRange at) {
        return b(at[0]).lt(scatter.points) & ~error.exists();
      },
      [&](ValueRange at) {
        emitHostPoint(scatter, delinearize(b(at[0]), scatter.pointSizes), error,
                      [](Value, ValueRange) {});
        return Values{b(at[0]) + 1};
      });
  callRuntime(b, "atomicxReportError", {}, error.getFields());
}
