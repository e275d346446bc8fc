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
static const int64_t bytesPerThread = knob("GRAIN", 256 << 10);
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

static void emitChoice(const HostScatter &scatter) {
  Emitter &b = scatter.b;
  Workload work(scatter);
  Expr threads = work.threads;
  Expr copyBytes = getCopyBytes(scatter);
  Expr elements = work.updates * scatter.width;

  // Filling and merging a copy must cost less than the updates that it takes.
  // One thread works in place instead, which costs only the pass of tests.
  Expr isAlone = threads.eq(1) & b.i1(!scatter.isNarrow());
  Expr perElement = isAlone.select(b.index(8), knob("DENSE", 2));
  Expr affordable = work.budget / copyBytes;
  Expr copies = (elements / (scatter.dense.span * perElement).max(1))
                    .min(affordable)
                    .min(threads);
  Expr slices =
      scatter.isNarrow() ? b.index(0) : countSlices(scatter, threads);
  Expr isCached = copyBytes.le(knob("COPY", 8 << 20));
  Expr prefersCopies =
      copies.eq(threads) & (isCached | slices.ne(threads));
  Expr prefersInPlace = ~prefersCopies & slices.eq(threads);

  // Owners take what is left, unless their lists would be too long.
  Expr entryBytes = b.index(getListEntryBytes(scatter));
  Expr mostUpdates = work.budget / entryBytes;
  if (scatter.isNarrow())
    mostUpdates = mostUpdates.max(copyBytes / entryBytes);
  Variable isDone(b.i1(false));
  b.ifThen(~prefersCopies & ~prefersInPlace &
               (work.updates.le(mostUpdates) | affordable.eq(0)),
           [&] { isDone.set(emitOwners(scatter, threads, mostUpdates)); });

  b.ifThen(~isDone.get(), [&] {
    auto useCopies = [&] {
      emitPrivateCopies(scatter, copies.max(1), threads);
    };
    if (scatter.isNarrow())
      return useCopies();
    b.ifThenElse(prefersCopies | copies.gt(slices), useCopies,
                 [&] { emitInPlace(scatter, slices, threads); });
  });
}

/// Uses every thread, however few the updates are.
static void emitForced(const HostScatter &scatter, HostSchedule schedule) {
  Emitter &b = scatter.b;
  Expr threads = schedule == HostSchedule::Serial
                     ? b.index(1)
                     : countThreads(b);
  if (schedule == HostSchedule::Private)
    emitPrivateCopies(scatter, threads, threads);
  else if (schedule == HostSchedule::Owners || scatter.isNarrow())
    emitOwners(scatter, threads, b.index(INT64_MAX));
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
