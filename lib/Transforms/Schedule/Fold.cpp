//===- Fold.cpp - From buffers of updates to totals in memory -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

static void update(const HostScatter &scatter, const Table &table,
                   Expr position, Expr value) {
  Expr old =
      loadLanes(table.elements, position, getLaneCount(value.getType()));
  storeLanes(applyKind(scatter.kind, old, value), table.elements, position);
}

/// The lanes that values of `type` are moved in.
static int64_t getWidestPiece(Type type) {
  return isa<ComplexType>(type) ? 1 : vectorLanes;
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

static Expr reduceLanes(Kind kind, Expr lanes) {
  Emitter &b = lanes.getEmitter();
  for (int64_t half = vectorLanes / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) {
      return b.emit<vector::ShuffleOp>(
          lanes, lanes, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Expr low = take(0);
    lanes = applyKind(kind, low, take(half));
  }
  return b.emit<vector::ExtractOp>(lanes, 0);
}

static void foldScalars(const HostScatter &scatter, const Updates &updates,
                        const Table &table, Value isFar) {
  Emitter &b = scatter.b;
  auto locate = [&](Expr at) { return table.base + updates.getKey(at); };
  auto applyOne = [&](Expr at) {
    update(scatter, table, locate(at), load(b, updates.payloads, at));
  };

  Expr rest = updates.begin + ((updates.end - updates.begin) & -vectorLanes);
  b.forEach(updates.begin, rest, vectorLanes, [&](Expr first) {
    auto applyEach = [&] {
      Expr ahead = first + knob("AHEAD", lookahead);
      b.ifThen(b(isFar) & (ahead + vectorLanes).le(updates.available), [&] {
        for (int64_t lane : llvm::seq(vectorLanes))
          prefetch(table.elements, locate(ahead + lane));
      });
      for (int64_t lane : llvm::seq(vectorLanes))
        applyOne(first + lane);
    };
    if (getWidestPiece(scatter.total) == 1)
      return applyEach();
    // Updates of one element would each wait for the last, through memory.
    Expr keys = loadLanes(updates.keys, first, vectorLanes);
    Expr firstKey = broadcast(load(b, updates.keys, first), vectorLanes);
    b.ifThenElse(keys.ne(firstKey).any(), applyEach, [&] {
      update(scatter, table, locate(first),
             reduceLanes(scatter.kind,
                         loadLanes(updates.payloads, first, vectorLanes)));
    });
  });
  b.forEach(rest, updates.end, 1, applyOne);
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

/// The lanes that the value of a row can be computed in.
static int64_t getWidestPiece(const HostScatter &scatter) {
  bool hasVectors = true;
  scatter.op->getRegion(0).walk([&](Operation *op) {
    hasVectors &= !scatter.columns->varies(op) || Variation::hasVectorForm(op);
  });
  return hasVectors ? getWidestPiece(scatter.total) : 1;
}

/// Computes, ahead of the row's pieces, all of `value` that they share.
static void computeShared(Vectorizer &row, const Variation &columns,
                          Value value) {
  if (!columns.varies(value))
    row.get(value);
  else if (Operation *op = value.getDefiningOp())
    for (Value operand : op->getOperands())
      computeShared(row, columns, operand);
}

/// A row is whole vectors and then one piece of each smaller power of two.
/// Masked accesses would need less code, but a store under a mask does not
/// forward to the next update of the same row.
static void foldRows(const HostScatter &scatter, const Updates &updates,
                     const Table &table, Interval columns, Value isFar) {
  Emitter &b = scatter.b;
  const Variation &variation = *scatter.columns;
  ContributeOp site = scatter.sites.front();
  int64_t widest = getWidestPiece(scatter);
  int64_t elementBytes = getByteSize(scatter.total);

  Expr isContiguous = table.columnStride.eq(1);
  for (memref::LoadOp load : scatter.rowLoads) {
    FlatView view(b, load.getMemRef());
    isContiguous =
        isContiguous & b(view.strides[*variation.getSteppedAxis(load)]).eq(1);
  }
  Expr width = columns.end - columns.begin;
  Expr inPieces = isContiguous.select(width, 0);
  Expr wholeEnd = columns.begin + (inPieces & -widest);
  Expr piecesEnd = columns.begin + (inPieces & -std::min<int64_t>(widest, 2));
  Expr distance =
      (b.index(knob("ROWAHEAD", 4096) / elementBytes) / width.max(1)).max(1).min(knob("ROWMOST", 32));

  b.forEach(updates.begin, updates.end, 1, [&](Expr at) {
    auto getRow = [&](Expr position) {
      Values point =
          delinearize(load(b, updates.payloads, position), scatter.pointSizes);
      point.push_back(columns.begin);
      Vectorizer row(b, variation, point, 1, /*isTested=*/false);
      computeShared(row, variation, site.getValue());
      return std::pair(row, table.base + updates.getKey(position));
    };
    auto current = getRow(at);
    auto next = getRow((at + distance).min(updates.available - 1));

    auto prefetchAt = [&](Expr column, int64_t lanes) {
      for (int64_t lane = 0; lane < lanes; lane += cacheLineBytes / elementBytes)
        prefetch(table.elements, next.second + column + lane);
      Vectorizer row = next.first.movedTo(column, 1);
      for (memref::LoadOp load : scatter.rowLoads)
        for (int64_t lane = 0; lane < lanes && knob("SOURCE", 1);
             lane += cacheLineBytes / getByteSize(load.getType()))
          row.prefetchStep(load, lane);
    };
    auto apply = [&](Expr column, int64_t lanes) {
      Expr offset = lanes == 1 ? column * table.columnStride : column;
      update(scatter, table, current.second + offset,
             current.first.movedTo(column, lanes).getLanes(site.getValue()));
    };

    b.forEach(columns.begin, wholeEnd, widest, [&](Expr column) {
      prefetchAt(column, widest);
      apply(column, widest);
    });
    b.ifThen(wholeEnd.ne(columns.end), [&] {
      prefetchAt(wholeEnd, 1);
      for (int64_t lanes = widest / 2; lanes > 1; lanes /= 2)
        b.ifThen((inPieces & lanes).ne(0), [&] {
          apply(columns.begin + (inPieces & -(2 * lanes)), lanes);
        });
      b.forEach(piecesEnd, columns.end, 1,
                [&](Expr column) { apply(column, 1); });
    });
    prefetchAt(columns.end - 1, 1);
  });
}

void atomicx::fold(const HostScatter &scatter, const Updates &updates,
                   const Table &table, Interval columns, Value isFar) {
  if (scatter.columns)
    foldRows(scatter, updates, table, columns, isFar);
  else
    foldScalars(scatter, updates, table, isFar);
}

//===----------------------------------------------------------------------===//
// Partial totals
//===----------------------------------------------------------------------===//

/// Covers `positions` with vectors, if `vectorizes` holds, and then scalars.
static void forEachLanes(Interval positions, int64_t lanes, Value vectorizes,
                         function_ref<void(Expr, int64_t)> body) {
  Emitter &b = positions.begin.getEmitter();
  Expr rest = positions.begin;
  if (lanes > 1) {
    rest = rest + b(vectorizes).select((positions.end - rest) & -lanes, 0);
    b.forEach(positions.begin, rest, lanes, [&](Expr at) { body(at, lanes); });
  }
  b.forEach(rest, positions.end, 1, [&](Expr at) { body(at, 1); });
}

void atomicx::fillWithIdentity(const HostScatter &scatter, Value totals,
                               Interval positions) {
  Emitter &b = scatter.b;
  forEachLanes(positions, getWidestPiece(scatter.total), b.i1(true),
               [&](Expr at, int64_t lanes) {
                 storeLanes(emitIdentity(b, scatter.kind,
                                         withLanes(scatter.total, lanes)),
                            totals, at);
               });
}

void atomicx::mergeIntoDest(const HostScatter &scatter, Interval elements,
                            function_ref<Expr(Expr, int64_t)> getPartial) {
  Emitter &b = scatter.b;
  const FlatView &dest = scatter.dest;
  // A dense destination is one long axis.
  Expr isDense = b.i1(true);
  for (auto [stride, packed] :
       llvm::zip_equal(dest.strides, scatter.dense.strides))
    isDense = isDense & b(stride).eq(packed);
  bool isAlwaysDense =
      cast<MemRefType>(ScatterOp(scatter.op).getDestType()).getLayout().isIdentity();
  Values sizes = dest.sizes;
  Values strides = dest.strides;
  if (isAlwaysDense || sizes.empty()) {
    sizes = {scatter.dense.span};
    strides = {b.index(1)};
  }
  for (auto [axis, size] : llvm::enumerate(sizes))
    size = isDense.select(
        axis + 1 == sizes.size() ? scatter.dense.span : b.index(1), size);

  forEachPiece(elements, sizes, INT64_MAX, [&](Interval piece, Values first) {
    Expr start = dest.offset + linearize(b, first, strides);
    Expr step = b(strides.back());
    forEachLanes(piece, getWidestPiece(scatter.total), step.eq(1),
                 [&](Expr at, int64_t lanes) {
                   Expr position = start + (at - piece.begin) * step;
                   Expr old = loadLanes(dest.elements, position, lanes);
                   storeLanes(
                       applyPartial(scatter.kind, old, getPartial(at, lanes)),
                       dest.elements, position);
                 });
  });
}
