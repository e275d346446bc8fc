//===- FoldRows.cpp - Applying updates of whole rows ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The rows that each loop over one size of piece takes.
static constexpr int64_t blockRows = 64;
/// The widest row whose runs are folded in registers.
static constexpr int64_t widestRun = 48;
/// What a core can have on its way from memory.
static constexpr int64_t bytesInFlight = 10 << 10;

/// The lanes that the value of a row can be computed in.
static int64_t getWidestPiece(const HostScatter &scatter) {
  bool hasVectors = true;
  scatter.op->getRegion(0).walk([&](Operation *op) {
    hasVectors &= !scatter.columns->varies(op) || Variation::hasVectorForm(op);
  });
  return hasVectors ? getVectorLanes(scatter.total) : 1;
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
    /// Knows all that the row's pieces share.
    Vectorizer values;
    /// Its place in the table.
    Expr start;
  };

  Row getRow(Expr position);
  Row getRowAhead(Expr position);
  Expr getPiece(const Row &row, Expr column, int64_t lanes);
  void apply(Expr start, Expr column, Expr piece);
  /// The pieces after the whole vectors.
  void forEachRestPiece(function_ref<void(Expr, int64_t)> body);
  void prefetchRow(const Row &row, Expr column, int64_t lanes, bool hasStreams);
  void applyVectors(Interval rows);
  void prefetchNarrow(Interval rows);
  Expr isNarrowRun(Interval rows);
  void applyRun(Interval rows);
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
    isContiguous =
        isContiguous &
        b(view.strides[*scatter.columns->getSteppedAxis(load)]).eq(1);
  }
  inPieces = isContiguous.select(inPieces, 0);
  vectorsEnd = columns.begin + (inPieces & -widest);
}

RowFolder::Row RowFolder::getRow(Expr position) {
  IRMapping shared;
  for (auto [value, buffer] :
       llvm::zip_equal(scatter.getPayload(site), updates.payloads))
    shared.map(value, Value(load(b, buffer, position)));
  return {Vectorizer(b, *scatter.columns, columns.begin, std::move(shared)),
          table.base + updates.getKey(position)};
}

RowFolder::Row RowFolder::getRowAhead(Expr position) {
  int64_t columnBytes =
      matchPattern(isFar, m_Zero()) ? 1 : getByteSize(scatter.total);
  for (memref::LoadOp load : scatter.rowLoads)
    columnBytes += getByteSize(load.getType());
  Expr inFlight = b.index(bytesInFlight / columnBytes);
  Expr distance = inFlight.ceilDiv((columns.end - columns.begin).max(1));
  return getRow(
      (position + distance.min(lookahead)).min(updates.available - 1));
}

Expr RowFolder::getPiece(const Row &row, Expr column, int64_t lanes) {
  return row.values.movedTo(column, lanes).getLanes(site.getValue());
}

void RowFolder::apply(Expr start, Expr column, Expr piece) {
  bool isContiguous = isa<VectorType>(piece.getType());
  table.update(scatter.kind,
               start + (isContiguous ? column : column * table.columnStride),
               piece);
}

void RowFolder::prefetchRow(const Row &row, Expr column, int64_t lanes,
                            bool hasStreams) {
  auto forEachLine = [&](Type type, function_ref<void(int64_t)> body) {
    for (int64_t lane = 0; lane < lanes;
         lane += cacheLineBytes / getByteSize(type))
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
      apply(row.start, column, getPiece(row, column, widest));
    });
    // The rest, or the line that an unaligned row ends in.
    prefetchRow(ahead, columns.end - 1, 1, /*hasStreams=*/true);
  });
}

/// For rows that `applyVectors` does not get.
void RowFolder::prefetchNarrow(Interval rows) {
  bool areStreams =
      updates.areInOrder && llvm::all_of(scatter.rowLoads, isStream);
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
  Row last = getRow(rows.end - 1);
  scatter.withInputLocality([&](Locality locality) {
    for (memref::LoadOp load : scatter.rowLoads) {
      int64_t size = getByteSize(load.getType());
      Expr elements =
          last.values.locate(load) - first.values.locate(load) + scatter.width;
      // If the rows lie far apart, the lines between them are of no use.
      Expr isClose =
          elements.le(scatter.width.min(widestRun) * (4 * blockRows));
      b.forEach(0, isClose.select(elements, 0), cacheLineBytes / size,
                [&](Expr at) {
                  first.values.prefetchStep(load, at + bytesInFlight / size,
                                            locality);
                });
    }
  });
}

void RowFolder::forEachRestPiece(function_ref<void(Expr, int64_t)> body) {
  for (int64_t lanes = widest / 2; lanes > 1; lanes /= 2)
    b.ifThen((inPieces & lanes).ne(0),
             [&] { body(columns.begin + (inPieces & -(2 * lanes)), lanes); });
  b.forEach(columns.begin + (inPieces & -std::min<int64_t>(widest, 2)),
            columns.end, 1, [&](Expr column) { body(column, 1); });
}

void RowFolder::applyRests(Interval rows) {
  forEachRestPiece([&](Expr column, int64_t lanes) {
    b.forEach(rows.begin, rows.end, 1, [&](Expr position) {
      Row row = getRow(position);
      apply(row.start, column, getPiece(row, column, lanes));
    });
  });
}

/// Whether all of `rows` update one row that is so narrow that each would wait
/// for the last, through memory.
Expr RowFolder::isNarrowRun(Interval rows) {
  Expr key = updates.getKey(rows.begin);
  Variable isRun(scatter.width.le(widestRun) &
                 key.eq(updates.getKey(rows.end - 1)));
  b.ifThen(isRun.get(), [&] {
    b.forEach(rows.begin, rows.end, 1, [&](Expr position) {
      isRun.set(isRun.get() & key.eq(updates.getKey(position)));
    });
  });
  return isRun.get();
}

void RowFolder::applyRun(Interval rows) {
  auto applyTotal = [&](Expr column, int64_t lanes) {
    Variable total(
        emitIdentity(b, scatter.kind, withLanes(scatter.total, lanes)));
    b.forEach(rows.begin, rows.end, 1, [&](Expr position) {
      Expr piece = getPiece(getRow(position), column, lanes);
      total.set(applyKind(scatter.kind, total.get(), piece));
    });
    apply(table.base + updates.getKey(rows.begin), column, total.get());
  };
  b.forEach(columns.begin, vectorsEnd, widest,
            [&](Expr column) { applyTotal(column, widest); });
  forEachRestPiece(applyTotal);
}

void RowFolder::run() {
  b.forEach(updates.begin, updates.end, blockRows, [&](Expr first) {
    Interval rows = {first, (first + blockRows).min(updates.end)};
    Expr isRun = updates.areInOrder ? isNarrowRun(rows) : b.i1(false);
    b.ifThenElse(
        vectorsEnd.ne(columns.begin) & ~isRun, [&] { applyVectors(rows); },
        [&] { prefetchNarrow(rows); });
    b.ifThenElse(isRun, [&] { applyRun(rows); }, [&] { applyRests(rows); });
  });
}

void atomicx::foldRows(const HostScatter &scatter, const Updates &updates,
                       const Table &table, Interval columns, Value isFar) {
  RowFolder(scatter, updates, table, columns, isFar).run();
}
