//===- ChooseForHost.cpp - The choice between the host's schedules --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The choice is made at run time, from the shapes and the number of threads
// alone, so that the same call always gives the same bits.

#include "../PassDetail.h"
#include "Host.h"
#include "Schedules.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The bytes of updates that pay for waking one more thread.
static constexpr int64_t bytesPerThread = 128 << 10;
/// Scratch up to this size is allowed however small the arguments are.
static constexpr int64_t freeScratchBytes = 64 << 10;

static Expr countThreads(Emitter &b) {
  return b(callRuntime(b, "atomicxThreadCount", b.getIndexType(), {}));
}

namespace {
/// The sizes that decide, as values at run time.
struct Workload {
  explicit Workload(const HostScatter &scatter);

  /// A guess, if the region has branches or loops.
  Expr updates;
  /// The bytes of the destination and the inputs, which limit the scratch.
  Expr budget;
  Expr threads;
};
} // namespace

Workload::Workload(const HostScatter &scatter)
    : updates(scatter.points * int64_t(scatter.sites.size())),
      budget(scatter.dense.span * getByteSize(scatter.element)),
      threads(scatter.b.index(1)) {
  Emitter &b = scatter.b;
  budget = (budget + scatter.inputBytes).max(freeScratchBytes);
  if (scatter.repeats)
    updates = updates.max(scatter.inputBytes / 8);

  Expr bytes = updates * (scatter.width * getByteSize(scatter.total) + 8);
  Expr useful = bytes / bytesPerThread;
  Variable count(b.index(1));
  b.ifThen(useful.gt(1), [&] { count.set(useful.min(countThreads(b))); });
  threads = count.get();
}

/// How many private copies pay for their filling and merging, by what they
/// save on each update.
static Expr countCopies(const HostScatter &scatter, const Workload &work) {
  // They save testing it apart, and finding its owner. These are the bytes of
  // copies that cost as much. Wide rows also gain by being read in order.
  Expr rowBytes = scatter.width * getByteSize(scatter.total);
  Expr saved = work.updates * ((rowBytes * 2).min(24) + rowBytes / 16 + 8);
  if (scatter.isNarrow())
    saved = saved + work.updates * 16;
  else // One thread has no owners to find.
    saved = work.threads.eq(1).select(work.updates / 2, saved);
  return (saved.min(work.budget) / getCopyBytes(scatter)).min(work.threads);
}

/// Whether sorting pays even where another schedule would do, as it reads each
/// part of a large destination from memory only once.
static Expr gainsBySorting(const HostScatter &scatter, const Workload &work) {
  Expr destBytes = scatter.dense.span * getByteSize(scatter.element);
  Expr rowBytes = scatter.width * getByteSize(scatter.element);
  Expr revisitsLines =
      (work.updates * rowBytes.max(cacheLineBytes) * 4).ge(destBytes);
  if (!scatter.columns)
    return destBytes.gt(lastCacheBytes) & revisitsLines;
  // A list only points to a row, which is then read out of order. That costs
  // little if it is long, and nothing if it is gathered anyway.
  constexpr int64_t longRowBytes = 512;
  bool hasStreams = llvm::any_of(scatter.rowLoads, isStream);
  return destBytes.gt(lastCacheBytes / 2) & revisitsLines &
         rowBytes.ge(hasStreams ? longRowBytes : cacheLineBytes);
}

static void emitChoice(const HostScatter &scatter) {
  Emitter &b = scatter.b;
  Workload work(scatter);
  Expr threads = work.threads;
  Expr copies = countCopies(scatter, work);
  Expr slices = scatter.isNarrow() ? b.index(0) : countSlices(scatter, threads);

  Expr entryBytes = b.index(getListEntryBytes(scatter));
  // Half of the destination's share is left for counters and windows.
  Expr mostUpdates =
      (work.budget - scatter.dense.span * getByteSize(scatter.element) / 2) /
      entryBytes;
  // Narrow floats cannot go in place, so they need one kind of scratch or the
  // other.
  if (scatter.isNarrow())
    mostUpdates = mostUpdates.max(getCopyBytes(scatter) / entryBytes);
  Expr leavesThreadsIdle = copies.ne(threads) & slices.ne(threads);
  Expr triesOwners = (leavesThreadsIdle | gainsBySorting(scatter, work)) &
                     (work.updates.le(mostUpdates) | b.i1(scatter.repeats));

  Variable isDone(b.i1(false));
  b.ifThen(triesOwners, [&] {
    isDone.set(emitOwners(scatter, threads, mostUpdates, copies.max(slices)));
  });
  b.ifThen(~isDone.get(), [&] {
    b.ifThenElse(
        scatter.isNarrow() ? b.i1(true) : copies.ge(slices),
        [&] { emitPrivateCopies(scatter, copies.max(1), threads); },
        [&] { emitInPlace(scatter, slices, threads); });
  });
}

/// Uses every thread, however few the updates are.
static void emitForced(const HostScatter &scatter, HostSchedule schedule) {
  Emitter &b = scatter.b;
  Expr threads =
      schedule == HostSchedule::Serial ? b.index(1) : countThreads(b);
  if (schedule == HostSchedule::Private)
    emitPrivateCopies(scatter, threads, threads);
  else if (schedule == HostSchedule::Owners || scatter.isNarrow())
    emitOwners(scatter, threads, b.index(INT64_MAX), b.index(0));
  else
    emitInPlace(scatter, threads, threads);
}

static std::string explain(const HostScatter &scatter, HostSchedule forced) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << (scatter.columns ? "each update is a row" : "each update is a scalar");
  if (scatter.lanes)
    os << ", and the region runs for " << vectorLanes << " points at once";
  else if (scatter.obstacle)
    os << ", and the region runs point by point because of its "
       << scatter.obstacle->getName();
  os << ". ";
  if (forced != HostSchedule::Auto)
    os << "The schedule is forced";
  else
    os << "Chosen at run time: one thread below " << 2 * bytesPerThread / 1024
       << " KiB of updates; private copies if the destination is small beside "
          "the updates; "
       << (scatter.isNarrow()
               ? ""
               : "slices in place if there is a batch axis, or the threads are "
                 "few beside the width of a row; ")
       << "and otherwise owners of sorted buckets";
  os << ". None needs an atomic";
  return text;
}

std::string atomicx::scheduleForHost(ScatterOp op, HostSchedule forced) {
  // In a function of its own, its buffers leave the stack when it is done.
  auto module = op->getParentOfType<ModuleOp>();
  Emitter b(op);
  func::FuncOp function = createLocalFunction(b, module, "atomicx.scatter");

  HostScatter scatter(b, op);
  b.ifThen(multiply(b, getSpaceSizes(b, op)).ne(0), [&] {
    if (forced == HostSchedule::Auto)
      emitChoice(scatter);
    else
      emitForced(scatter, forced);
    b.ifThen(load(b, scatter.hasFailed, {}),
             [&] { reportFirstError(scatter); });
  });

  b.setInsertionPoint(op);
  func::CallOp::create(b, function, captureArguments(function));
  return explain(scatter, forced);
}
