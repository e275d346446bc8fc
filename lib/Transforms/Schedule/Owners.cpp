//===- Owners.cpp - Updates sorted into buckets that threads own ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A bucket is a range of keys. The updates are sorted into buckets by counting:
//
// 1. each thread tests its share of the points, and counts their updates;
// 2. each lists its updates, at the places that the counts give it;
// 3. each applies some whole buckets, with about equally many updates.
//
// No thread sees another's points, and a bucket's part of the destination stays
// in the cache. A bucket of narrow floats is folded into a window of f32 totals
// first, so neither time nor scratch grows with the destination.

#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// log2 of the elements in a window of f32 totals.
static constexpr int64_t windowBits = 16;
/// Each bucket is a stream of stores in step 2, and more would thrash.
static constexpr int64_t mostBuckets = 128;

int64_t atomicx::getListEntryBytes(const HostScatter &scatter) {
  int64_t bytes = sizeof(int32_t);
  for (Type type : scatter.getPayloadTypes())
    bytes += getByteSize(type);
  return bytes;
}

static Expr alignToLine(Expr bytes) {
  return bytes.ceilDiv(cacheLineBytes) * cacheLineBytes;
}

namespace {
class Owners {
public:
  Owners(const HostScatter &scatter, Expr threads);
  Expr run(Expr mostUpdates, Expr rivalThreads);

private:
  Expr chooseShift() const;
  Expr getRowSize() const {
    return scatter.columns ? b(scatter.dest.sizes.back()) : b.index(1);
  }
  /// Runs the region, and gives `visit` each update with its bucket's counter.
  void countUpdates(bool needsPayloads,
                    function_ref<void(const Updates &, Expr, Expr)> visit);
  std::pair<Expr, Expr> turnCountsIntoPlaces();
  void listAndApply(Expr count);
  void applyThroughWindow(const Updates &bucket, Expr firstKey, Value totals,
                          Value isTouched);

  const HostScatter &scatter;
  Emitter &b;
  Expr threads;
  const Numbering &numbering;
  /// A key's bucket is its bits from here up.
  Expr shift;
  Expr buckets;
  /// For each thread, a row with a counter for each bucket.
  Expr rowLength;
  Value counters;
};
} // namespace

Owners::Owners(const HostScatter &scatter, Expr threads)
    : scatter(scatter), b(scatter.b), threads(threads),
      numbering(scatter.isNarrow() ? scatter.dense : scatter.strided),
      shift(chooseShift()), buckets((numbering.span >> shift) + 1),
      rowLength(alignToLine(buckets * 8) / 8) {}

Expr Owners::chooseShift() const {
  // With 16 to a thread, all windows together are smaller than the destination.
  Expr wanted = (scatter.points / 16)
                    .min(mostBuckets)
                    .max(threads * (scatter.isNarrow() ? 16 : 4));
  Expr perBucket = (numbering.span / wanted).to(b.getI64Type());
  Expr bits = b.index(64) -
              b.emit<math::CountLeadingZerosOp>(perBucket).to(b.getIndexType());
  // A list holds 32 bits of each key.
  return bits.min(scatter.isNarrow() ? windowBits : 31);
}

void Owners::countUpdates(
    bool needsPayloads, function_ref<void(const Updates &, Expr, Expr)> visit) {
  scatter.parallel(threads, [&](Expr task) {
    auto consume = [&](const Updates &updates) {
      b.forEach(updates.begin, updates.end, 1, [&](Expr at) {
        Expr counter = task * rowLength + (updates.getKey(at) >> shift);
        Expr count = load(b, counters, counter);
        store(count + 1, counters, counter);
        if (visit)
          visit(updates, at, count);
      });
    };
    traverse(scatter, share(scatter.points, task, threads, vectorLanes),
             {numbering, consume, needsPayloads});
  });
}

/// Orders the list by bucket and then by thread, and so by point within a
/// bucket. Returns its length, and that of the fullest bucket.
std::pair<Expr, Expr> Owners::turnCountsIntoPlaces() {
  Variable sum(b.index(0));
  Variable fullest(b.index(0));
  b.forEach(0, buckets, 1, [&](Expr bucket) {
    Expr begin = sum.get();
    b.forEach(0, threads, 1, [&](Expr task) {
      Expr counter = task * rowLength + bucket;
      Expr count = load(b, counters, counter);
      store(sum.get(), counters, counter);
      sum.set(sum.get() + count);
    });
    fullest.set(fullest.get().max(sum.get() - begin));
  });
  return {sum.get(), fullest.get()};
}

void Owners::applyThroughWindow(const Updates &bucket, Expr firstKey,
                                Value totals, Value isTouched) {
  // A well-filled bucket is one long row, from the first row that starts in it.
  Expr rowSize = getRowSize();
  auto findRowStart = [&](Expr key) {
    return (key.ceilDiv(rowSize) * rowSize).min(numbering.span) - firstKey;
  };
  Interval whole = {findRowStart(firstKey),
                    findRowStart(firstKey + (b.index(1) << shift))};
  Expr isFull = ((bucket.end - bucket.begin) * 16).ge(whole.end - whole.begin);
  Expr end = isFull.select(bucket.begin + 1, bucket.end);

  // Visits each distinct row once, and flips its mark to `mark`.
  auto forEachRow = [&](bool mark, function_ref<void(Interval)> visit) {
    b.forEach(bucket.begin, end, 1, [&](Expr at) {
      Expr key = bucket.getKey(at);
      b.ifThen(load(b, isTouched, key).ne(int(mark)), [&] {
        store(b.i1(mark), isTouched, key);
        visit({isFull.select(whole.begin, key),
               isFull.select(whole.end, key + scatter.width)});
      });
    });
  };
  b.forEach(bucket.begin, end, 1,
            [&](Expr at) { store(b.i1(false), isTouched, bucket.getKey(at)); });
  forEachRow(true, [&](Interval row) {
    fillWithIdentity(scatter, totals, row);
    // This is the right place if the destination is dense.
    b.forEach(row.begin, row.end, cacheLineBytes / getByteSize(scatter.element),
              [&](Expr at) {
                prefetch(scatter.dest.elements,
                         scatter.dest.offset + firstKey + at);
              });
  });
  fold(scatter, bucket, {totals, b.index(0), b.index(1)},
       {b.index(0), scatter.width}, /*isFar=*/b.i1(false));
  forEachRow(false, [&](Interval row) {
    mergeIntoDest(scatter, {firstKey + row.begin, firstKey + row.end},
                  [&](Expr at, int64_t lanes) {
                    return loadLanes(totals, at - firstKey, lanes);
                  });
  });
}

void Owners::listAndApply(Expr count) {
  Expr bucketSize = b.index(1) << shift;
  // A row that starts in a bucket may end after it.
  Expr windowSize = bucketSize + getRowSize();
  Expr totalsBytes = alignToLine(windowSize * getByteSize(scatter.total));
  Expr windowBytes =
      scatter.isNarrow() ? totalsBytes + alignToLine(bucketSize) : b.index(0);
  SmallVector<Type> fields = {b.getI32Type()};
  fields.append(scatter.getPayloadTypes());
  Values fieldsAt;
  Expr windowsAt = b.index(0);
  for (Type type : fields) {
    fieldsAt.push_back(windowsAt);
    windowsAt = windowsAt + alignToLine(count * getByteSize(type));
  }
  Expr owners = threads.min(count)
                    .min(numbering.span.ceilDiv(getRowSize().max(1)))
                    .max(1);
  Value scratch = acquireScratch(windowsAt + owners * windowBytes);
  Values list;
  for (auto [type, at] : llvm::zip_equal(fields, fieldsAt))
    list.push_back(viewScratch(scratch, b(at), count, type));

  countUpdates(true, [&](const Updates &updates, Expr at, Expr place) {
    Values entry = {(updates.getKey(at) & (bucketSize - 1)).to(b.getI32Type())};
    for (Value buffer : updates.payloads)
      entry.push_back(load(b, buffer, at));
    for (auto [value, field] : llvm::zip_equal(entry, list)) {
      store(b(value), field, place);
      // There are too many streams of stores for the hardware to follow.
      prefetch(field, place + cacheLineBytes / getByteSize(value.getType()));
    }
  });

  scatter.parallel(owners, [&](Expr task) {
    // A bucket belongs to the thread whose share of the list has its middle.
    Interval own = share(count, task, owners);
    Variable listed(b.index(0));
    b.forEach(0, buckets, 1, [&](Expr number) {
      Expr begin = listed.get();
      Expr end = load(b, counters, (threads - 1) * rowLength + number);
      listed.set(end);
      Expr middle = (begin + end) >> 1;
      b.ifThen(middle.ge(own.begin) & middle.lt(own.end) & begin.ne(end), [&] {
        Updates bucket = {list.front(), Values(llvm::drop_begin(list)), begin,
                          end, count};
        Expr firstKey = number << shift;
        if (scatter.isNarrow()) {
          Expr at = windowsAt + task * windowBytes;
          return applyThroughWindow(
              bucket, firstKey,
              viewScratch(scratch, at, windowSize, scatter.total),
              viewScratch(scratch, at + totalsBytes, bucketSize,
                          b.getI1Type()));
        }
        Table table = scatter.getDestTable();
        table.base = table.base + firstKey;
        fold(scatter, bucket, table, {b.index(0), scatter.width}, b.i1(true));
      });
    });
  });
  releaseScratch(b, scratch);
}

Expr Owners::run(Expr mostUpdates, Expr rivalThreads) {
  Expr length = threads * rowLength;
  Value scratch = acquireScratch(length * 8);
  counters = viewScratch(scratch, b.index(0), length, b.getIndexType());
  b.forEach(0, length, 1, [&](Expr at) { store(b.index(0), counters, at); });
  countUpdates(false, nullptr);

  Variable isDone(b.i1(true));
  scatter.unlessFailed([&] {
    auto [length, fullest] = turnCountsIntoPlaces();
    Expr count = length;
    // Half as long again as an even share is still worth the counting. The
    // rival
    // would run all points, even where their runs have left few updates.
    Expr rivalWork = count.max(scatter.points);
    isDone.set(count.le(mostUpdates) &
               (fullest * rivalThreads * 2).le(rivalWork * 3));
    b.ifThen(isDone.get(), [&] { listAndApply(count); });
  });
  releaseScratch(b, scratch);
  return isDone.get();
}

Expr atomicx::emitOwners(const HostScatter &scatter, Expr threads,
                         Expr mostUpdates, Expr rivalThreads) {
  return Owners(scatter, threads).run(mostUpdates, rivalThreads);
}
