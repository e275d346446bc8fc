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
// - or else the rows that a hash gives it.
//
// In the last two cases every thread runs the region for all points, so their
// number is limited by the width of a row.

#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The narrowest slice of a row that streams well from memory.
static constexpr int64_t sliceBytes = 1024;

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

/// Whether the batches are enough to keep that many threads about equally busy.
static Expr splitsBatches(const HostScatter &scatter, Expr threads) {
  if (!hasBatchAxis(scatter))
    return scatter.b.i1(false);
  Expr batches = scatter.b(scatter.pointSizes.front());
  return batches.ge(threads * 3) | (batches % threads).eq(0);
}

Expr atomicx::countSlices(const HostScatter &scatter, Expr threads) {
  // Finding a row's owner costs about as much as applying this much of it.
  constexpr int64_t scanBytes = 32;
  Expr scanners = (getRowBytes(scatter) / scanBytes).max(2);
  return splitsBatches(scatter, threads).select(threads, scanners.min(threads));
}

void atomicx::emitInPlace(const HostScatter &scatter, Expr slices,
                          Expr threads) {
  Emitter &b = scatter.b;
  const Numbering &numbering = scatter.strided;
  scatter.parallel(threads, [&](Expr task) {
    traverse(scatter, share(scatter.points, task, threads, vectorLanes),
             {numbering});
  });

  auto applySlice = [&](Expr task) {
    Expr byBatch = splitsBatches(scatter, slices);
    Expr byColumns = ~byBatch & getRowBytes(scatter).ge(slices * sliceBytes);
    // This task's share in a dimension that is split, and otherwise the whole.
    auto shareIf = [&](Expr isSplit, Expr size, Expr::Operand unit) {
      return share(size, isSplit.select(task, 0), isSplit.select(slices, 1),
                   unit);
    };
    Interval points =
        shareIf(byBatch, scatter.points,
                multiply(b, ValueRange(scatter.pointSizes)
                                .drop_front(!scatter.pointSizes.empty())));
    Interval columns = shareIf(byColumns, scatter.width, vectorLanes);

    // Blocks of 1,024 elements go to one owner, so that few cache lines are
    // shared.
    Expr byRows = ~byBatch & ~byColumns;
    Expr owners = byRows.select(slices, 1).to(b.getI32Type());
    Expr self = byRows.select(task, 0).to(b.getI32Type());
    auto isOwn = [&](Expr key) {
      int64_t lanes = getLaneCount(key.getType());
      Expr hash = (key >> 10).to(b.getI32Type()) * int64_t(0x9e3779b1);
      return ((hash >> 16) * broadcast(owners, lanes) >> 16)
          .eq(broadcast(self, lanes));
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
