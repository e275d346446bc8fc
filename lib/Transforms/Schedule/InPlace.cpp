//===- InPlace.cpp - Threads that own slices of the destination -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// After a pass that tests every point, updates go straight to the destination.
// With one slice, that is all. Otherwise each thread owns a slice:
//
// - a range of the first axis, if that is a batch axis, which the space and the
//   destination share. A thread then runs only its own points;
// - some columns, if rows are wide;
// - or else the rows that hash to some cells.
//
// In the last two cases every thread runs the region for all points, so their
// number is limited by the width of a row.

#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The narrowest slice of a row that streams well from memory.
static constexpr int64_t sliceBytes = 1024;

/// log2 of the cells that rows are hashed to.
static constexpr int cellBits = 8;

static bool hasBatchAxis(const HostScatter &scatter) {
  ScatterOp op = scatter.op;
  return !scatter.pointSizes.empty() &&
         llvm::all_of(scatter.sites, [&](ContributeOp site) {
           return !site.getIndices().empty() &&
                  site.getIndices().front() == op.getPoint().front();
         });
}

static Expr getRowBytes(const HostScatter &scatter) {
  return scatter.width * getByteSize(scatter.element);
}

/// Whether there is a batch for each thread.
static Expr splitsBatches(const HostScatter &scatter, Expr threads) {
  return hasBatchAxis(scatter) ? threads.le(scatter.pointSizes.front())
                               : scatter.b.i1(false);
}

Expr atomicx::countSlices(const HostScatter &scatter, Expr threads) {
  // Finding a row's owner costs about as much as applying this much of it.
  constexpr int64_t scanBytes = 32;
  Expr scanners = (getRowBytes(scatter) / scanBytes).max(2);
  if (hasBatchAxis(scatter))
    scanners = scanners.max(scatter.pointSizes.front());
  return scanners.min(threads);
}

/// Hashes blocks of 1,024 elements, so that cells share few cache lines.
static Expr findCell(Expr key) {
  Expr block = (key >> 10).to(key.getEmitter().getI32Type());
  return block * int64_t(0x9e3779b1) >> (32 - cellBits);
}

/// The cells that `task` owns if `isShared` holds, and otherwise all of them.
/// Every task draws the same sample of the points, so they agree on shares that
/// have about equally many updates even if a few rows are hot.
static Interval shareCells(const HostScatter &scatter, Expr task, Expr tasks,
                           Value isShared) {
  constexpr int64_t cells = 1 << cellBits;
  constexpr int64_t stretches = 16;
  constexpr int64_t longestStretch = 128;
  Emitter &b = scatter.b;
  Variable begin(b.index(0));
  Variable end(b.index(cells));
  b.ifThen(isShared, [&] {
    Value counts = allocateLocal(b, cells, b.getIndexType());
    Variable sampled(b.index(cells));
    b.forEach(0, cells, 1, [&](Expr cell) { store(b.index(1), counts, cell); });
    auto count = [&](const Updates &updates) {
      b.forEach(updates.begin, updates.end, 1, [&](Expr at) {
        Expr cell = findCell(updates.getKey(at)).to(b.getIndexType());
        store(load(b, counts, cell) + 1, counts, cell);
      });
      sampled.set(sampled.get() + updates.end - updates.begin);
    };
    Expr spacing = scatter.points / stretches;
    Expr length = (spacing / 32 & -vectorLanes).min(longestStretch);
    b.forEach(0, stretches, 1, [&](Expr stretch) {
      Expr first = stretch * spacing;
      traverse(scatter, {first, first + length},
               {scatter.strided, count, /*needsPayloads=*/false});
    });

    // A cell belongs to the task whose share of the sample has its middle.
    Interval own = share(sampled.get(), task, tasks);
    Variable sum(b.index(0));
    end.set(0);
    b.forEach(0, cells, 1, [&](Expr cell) {
      Expr size = load(b, counts, cell);
      Expr middle = sum.get() + (size >> 1);
      sum.set(sum.get() + size);
      begin.set(middle.lt(own.begin).select(cell + 1, begin.get()));
      end.set(middle.lt(own.end).select(cell + 1, end.get()));
    });
  });
  return {begin.get(), end.get()};
}

void atomicx::emitInPlace(const HostScatter &scatter, Expr slices,
                          Expr threads) {
  Emitter &b = scatter.b;
  const Numbering &numbering = scatter.strided;
  Expr batchSize = multiply(
      b,
      ValueRange(scatter.pointSizes).drop_front(!scatter.pointSizes.empty()));
  // Where the batches share their indices, testing the last one tests them all.
  Expr tested = hasBatchAxis(scatter) && Variation(scatter.op, 0).onlySteps(0)
                    ? batchSize
                    : scatter.points;
  scatter.parallel(threads, [&](Expr task) {
    Interval own = share(tested, task, threads, vectorLanes);
    Expr first = scatter.points - tested;
    traverse(scatter, {first + own.begin, first + own.end}, {numbering});
  });

  auto applySlice = [&](Expr task) {
    Expr byBatch = splitsBatches(scatter, slices);
    Expr byColumns = ~byBatch & getRowBytes(scatter).ge(slices * sliceBytes);
    // This task's share in a dimension that is split, and otherwise the whole.
    auto shareIf = [&](Expr isSplit, Expr size, Expr::Operand unit) {
      return share(size, isSplit.select(task, 0), isSplit.select(slices, 1),
                   unit);
    };
    Interval points = shareIf(byBatch, scatter.points, batchSize);
    Interval columns = shareIf(byColumns, scatter.width, vectorLanes);

    Interval cells =
        shareCells(scatter, task, slices, ~byBatch & ~byColumns & slices.gt(1));
    auto isOwn = [&](Expr key) {
      auto spread = [&](Expr number) {
        return broadcast(number.to(b.getI32Type()),
                         getLaneCount(key.getType()));
      };
      return (findCell(key) - spread(cells.begin))
          .lt(spread(cells.end - cells.begin));
    };

    Table table = scatter.getDestTable();
    auto consume = [&](const Updates &updates) {
      fold(scatter, updates, table, columns,
           (numbering.span * getByteSize(scatter.element)).gt(nearBytes));
    };
    traverse(scatter, points, {numbering, consume, true, isOwn});
  };
  scatter.unlessFailed([&] { scatter.parallel(slices, applySlice); });
}
