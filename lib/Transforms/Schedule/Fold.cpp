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

static void foldScalars(const HostScatter &scatter, const Updates &updates,
                        const Table &table, Value isFar) {
  Emitter &b = scatter.b;
  auto locate = [&](Expr at) { return table.base + updates.getKey(at); };
  auto applyOne = [&](Expr at) {
    update(scatter, table, locate(at), load(b, updates.payloads, at));
  };

  Expr rest = updates.begin + ((updates.end - updates.begin) & -vectorLanes);
  b.forEach(updates.begin, rest, vectorLanes, [&](Expr first) {
    Expr ahead = first + knob("AHEAD", lookahead);
    b.ifThen(b(isFar) & (ahead + vectorLanes).le(updates.available), [&] {
      for (int64_t lane : llvm::seq(vectorLanes))
        prefetch(table.elements, locate(ahead + lane));
    });
    for (int64_t lane : llvm::seq(vectorLanes))
      applyOne(first + lane);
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

/// Whether `load` reads each row once, and not one that other data names.
static bool isStream(memref::LoadOp load) {
  return llvm::all_of(load.getIndices(), [](Value index) {
    return isa<BlockArgument>(index) || matchPattern(index, m_Constant());
  });
}

namespace {
/// A row is whole vectors, and then one piece of each smaller power of two.
/// Each size of piece has a loop of its own over a few rows, so that a narrow
/// row costs no branches. Masked accesses would need less code, but a store
/// under a mask does not forward to the next update of the same row.
class RowFolder {
public:
  RowFolder(const HostScatter &scatter, const Updates &updates,
            const Table &table, Interval columns, Value isFar);
  void run();

private:
  struct Row {
    /// Has computed all that the row's pieces share.
    Vectorizer values;
    /// Its place in the table.
    Expr start;
  };

  Row getRow(Expr position);
  Row getRowAhead(Expr position);
  void apply(const Row &row, Expr column, int64_t lanes);
  void prefetchRow(const Row &row, Expr column, int64_t lanes, bool hasStreams);
  void applyVectors(Interval rows);
  void prefetchRests(Interval rows);
  void applyRests(Interval rows);

  const HostScatter &scatter;
  const Updates &updates;
  const Table &table;
  Interval columns;
  Value isFar;
  Emitter &b;
  ContributeOp site;
  int64_t widest;
  /// The columns that are contiguous everywhere: all of them, or none.
  Expr inPieces;
  Expr vectorsEnd;
};
} // namespace

RowFolder::RowFolder(const HostScatter &scatter, const Updates &updates,
                     const Table &table, Interval columns, Value isFar)
    : scatter(scatter), updates(updates), table(table), columns(columns),
      isFar(isFar), b(scatter.b), site(scatter.sites.front()),
      widest(getWidestPiece(scatter)), inPieces(columns.end - columns.begin),
      vectorsEnd(columns.begin) {
  Expr isContiguous = table.columnStride.eq(1);
  for (memref::LoadOp load : scatter.rowLoads) {
    FlatView view(b, load.getMemRef());
    isContiguous = isContiguous &
                   b(view.strides[*scatter.columns->getSteppedAxis(load)]).eq(1);
  }
  inPieces = isContiguous.select(inPieces, 0);
  vectorsEnd = columns.begin + (inPieces & -widest);
}

RowFolder::Row RowFolder::getRow(Expr position) {
  Values point =
      delinearize(load(b, updates.payloads, position), scatter.pointSizes);
  point.push_back(columns.begin);
  Vectorizer values(b, *scatter.columns, point, 1, /*isTested=*/false);
  computeShared(values, *scatter.columns, site.getValue());
  return {values, table.base + updates.getKey(position)};
}

RowFolder::Row RowFolder::getRowAhead(Expr position) {
  Expr inFlight = b.index(knob("ROWAHEAD", 4096) / getByteSize(scatter.element));
  Expr distance = inFlight.ceilDiv((columns.end - columns.begin).max(1));
  return getRow((position + distance.min(lookahead)).min(updates.available - 1));
}

void RowFolder::apply(const Row &row, Expr column, int64_t lanes) {
  Expr offset = lanes == 1 ? column * table.columnStride : column;
  update(scatter, table, row.start + offset,
         row.values.movedTo(column, lanes).getLanes(site.getValue()));
}

void RowFolder::prefetchRow(const Row &row, Expr column, int64_t lanes,
                            bool hasStreams) {
  auto forEachLine = [&](Type type, function_ref<void(int64_t)> body) {
    for (int64_t lane = 0; lane < lanes; lane += cacheLineBytes / getByteSize(type))
      body(lane);
  };
  if (!matchPattern(isFar, m_Zero()))
    forEachLine(scatter.total, [&](int64_t lane) {
      prefetch(table.elements, row.start + column + lane);
    });
  Vectorizer values = row.values.movedTo(column, 1);
  for (memref::LoadOp load : scatter.rowLoads) {
    auto prefetchInput = [&](Locality locality) {
      forEachLine(load.getType(), [&](int64_t lane) {
        values.prefetchStep(load, lane, locality);
      });
    };
    if (!isStream(load))
      prefetchInput(Locality::Reused);
    else if (hasStreams)
      scatter.withInputLocality(prefetchInput);
  }
}

void RowFolder::applyVectors(Interval rows) {
  b.forEach(rows.begin, rows.end, 1, [&](Expr position) {
    Row row = getRow(position);
    Row ahead = getRowAhead(position);
    b.forEach(columns.begin, vectorsEnd, widest, [&](Expr column) {
      prefetchRow(ahead, column, widest, /*hasStreams=*/true);
      apply(row, column, widest);
    });
    // The rest, or the line that an unaligned row ends in.
    prefetchRow(ahead, columns.end - 1, 1, /*hasStreams=*/true);
  });
}

/// For rows that are narrower than a vector.
void RowFolder::prefetchRests(Interval rows) {
  bool areStreams = updates.areInOrder && llvm::all_of(scatter.rowLoads, isStream);
  b.ifThen(b(isFar) | b.i1(!areStreams), [&] {
    b.forEach(rows.begin, rows.end, 1, [&](Expr position) {
      Row ahead = getRowAhead(position);
      for (Expr column : {columns.begin, columns.end - 1})
        prefetchRow(ahead, column, 1, !areStreams);
    });
  });
  if (!areStreams)
    return;
  // Several rows share a line, and the rows ahead are too near.
  Row first = getRow(rows.begin);
  Expr points = load(b, updates.payloads, rows.end - 1) -
                load(b, updates.payloads, rows.begin) + 1;
  Expr elements = points.min(4 * vectorLanes) * scatter.width.min(vectorLanes);
  scatter.withInputLocality([&](Locality locality) {
    for (memref::LoadOp load : scatter.rowLoads) {
      int64_t size = getByteSize(load.getType());
      b.forEach(0, elements, cacheLineBytes / size, [&](Expr at) {
        first.values.prefetchStep(load, at + 4096 / size, locality);
      });
    }
  });
}

void RowFolder::applyRests(Interval rows) {
  auto applyToEach = [&](Expr column, int64_t lanes) {
    b.forEach(rows.begin, rows.end, 1,
              [&](Expr position) { apply(getRow(position), column, lanes); });
  };
  for (int64_t lanes = widest / 2; lanes > 1; lanes /= 2)
    b.ifThen((inPieces & lanes).ne(0), [&] {
      applyToEach(columns.begin + (inPieces & -(2 * lanes)), lanes);
    });
  b.forEach(columns.begin + (inPieces & -std::min<int64_t>(widest, 2)),
            columns.end, 1, [&](Expr column) { applyToEach(column, 1); });
}

void RowFolder::run() {
  int64_t block = knob("BLOCK", vectorLanes);
  b.forEach(updates.begin, updates.end, block, [&](Expr first) {
    Interval rows = {first, (first + block).min(updates.end)};
    b.ifThenElse(vectorsEnd.ne(columns.begin), [&] { applyVectors(rows); },
                 [&] { prefetchRests(rows); });
    b.ifThen(vectorsEnd.ne(columns.end), [&] { applyRests(rows); });
  });
}

void atomicx::fold(const HostScatter &scatter, const Updates &updates,
                   const Table &table, Interval columns, Value isFar) {
  if (scatter.columns)
    RowFolder(scatter, updates, table, columns, isFar).run();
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
