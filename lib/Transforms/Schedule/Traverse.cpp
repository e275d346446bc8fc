//===- Traverse.cpp - From a range of points to buffers of updates --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Running the region apart from applying its updates lets the first be
// vectorized, tests included, although the updates collide. It also shows the
// keys ahead of time, so that they can be prefetched.

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"
#include "atomicx/Target/Target.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The updates that are collected before they are consumed.
static constexpr int64_t batchSize = 256;
/// How far ahead the inputs are prefetched.
static constexpr int64_t streamBytes = 4096;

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
              function_ref<void(ValueRange, ValueRange)> contribute) {
  Emitter &b = scatter.b;
  emitPoint(
      b, scatter.op, addLastColumn(scatter, point), error,
      [&](Value memref, ValueRange indices) {
        FlatView view(b, memref);
        return load(b, view.elements, view.locate(indices));
      },
      [&](ContributeOp site) { return scatter.getPayload(site); }, contribute);
}

namespace {
class Traverser {
public:
  Traverser(const HostScatter &scatter, const Traversal &how);
  void run(Interval points);

private:
  Expr getKey(ValueRange indices) const;
  void append(Expr key, ValueRange payload, Expr::Operand length);
  void appendLanes(Expr key, ValueRange payload, Expr isWanted);
  void prefetchInputs(Vectorizer &lanes);
  void runLanes(ValueRange point);
  void runPoint(ValueRange point);
  void flush(Expr isLast);

  const HostScatter &scatter;
  const Traversal &how;
  Emitter &b;
  /// The most points between two chances to flush.
  int64_t pieceSize;
  Value keys;
  Values payloads;
  Variable count{b.index(0)};

  Variable startsPiece{b.i1(false)};
  /// How many keys equal their neighbour's in the piece's first lanes.
  Variable repeats{b.index(0)};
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
    for (Type type : scatter.getPayloadTypes())
      payloads.push_back(allocateLocal(b, capacity, type));
}

Expr Traverser::getKey(ValueRange indices) const {
  size_t skipped = scatter.columns ? 1 : 0;
  Expr key = linearize(b, indices.drop_back(skipped),
                       ValueRange(how.numbering.strides).drop_back(skipped));
  return key + broadcast(how.numbering.origin, getLaneCount(key.getType()));
}

void Traverser::append(Expr key, ValueRange payload, Expr::Operand length) {
  Expr position = count.get();
  storeLanes(key, keys, position);
  for (auto [value, buffer] : llvm::zip(payload, payloads))
    storeLanes(b(value), buffer, position);
  count.set(position + length);
}

static Expr countSet(Expr mask) {
  Emitter &b = mask.getEmitter();
  Expr bits = b.emit<vector::BitCastOp>(
      VectorType::get(1, b.getIntegerType(getLaneCount(mask.getType()))), mask);
  return b.emit<math::CtPopOp>(b.unpack(bits)[0]).to(b.getIndexType());
}

/// Moves the lanes of `mask` to the front. `vector.compressstore` would branch
/// at each lane on a machine that has no instruction for it.
static Expr compress(Expr lanes, Value mask) {
  Emitter &b = lanes.getEmitter();
  // LLVM 22 crashes on bytes here.
  bool isNarrow = getByteSize(getScalarType(lanes.getType())) < wordSize;
  Expr stored = isNarrow ? lanes.to(b.getI32Type()) : toStorage(lanes);
  Value unused = LLVM::PoisonOp::create(b, stored.getType());
  auto call = LLVM::CallIntrinsicOp::create(
      b, stored.getType(), b.getStringAttr("llvm.experimental.vector.compress"),
      ValueRange{stored, mask, unused});
  return fromStorage(b(call.getResult(0)), lanes.getType());
}

/// `count` lanes from `first` on, of those of `low` and then `high`.
static Expr takeLanes(Expr low, Value high, int64_t first,
                      int64_t count = vectorLanes) {
  return low.getEmitter().emit<vector::ShuffleOp>(
      low, high, llvm::to_vector(llvm::seq(first, first + count)));
}

static Expr reduceLanes(Kind kind, Expr lanes) {
  for (int64_t half = vectorLanes / 2; half > 0; half /= 2) {
    Expr low = takeLanes(lanes, lanes, 0, half);
    lanes = applyKind(kind, low, takeLanes(lanes, lanes, half, half));
  }
  return lanes.getEmitter().emit<vector::ExtractOp>(lanes, 0);
}

/// Gives each lane the total from there to the end of its run. A run goes on
/// where `continues` holds.
static Expr foldRuns(Kind kind, Expr values, Expr continues) {
  Emitter &b = values.getEmitter();
  for (int64_t distance = 1; distance < vectorLanes; distance *= 2) {
    Expr later = takeLanes(values, values, distance);
    values = continues.select(applyKind(kind, values, later), values);
    continues =
        continues &
        takeLanes(continues, b.constant(continues.getType(), 0), distance);
  }
  return values;
}

void Traverser::appendLanes(Expr key, ValueRange payload, Expr isWanted) {
  auto appendSome = [&](ValueRange values, Expr mask) {
    // LLVM 22 crashes in its own split of 16 keys, by an aligned store.
    constexpr int64_t half = vectorLanes / 2;
    for (int64_t first : {int64_t(0), half}) {
      auto take = [&](Value lanes) {
        return takeLanes(b(lanes), lanes, first, half);
      };
      Expr own = take(mask);
      Values kept;
      for (Value lanes : values)
        kept.push_back(compress(take(lanes), own));
      append(compress(take(key), own), kept, countSet(own));
    }
  };
  auto appendWanted = [&] {
    b.ifThenElse((~isWanted).any(), [&] { appendSome(payload, isWanted); },
                 [&] { append(key, payload, vectorLanes); });
  };
  if (scatter.columns)
    return appendWanted();

  // Updates of one element would each wait for the last, through memory.
  Expr none = b.constant(key.getType(), -1);
  auto findRuns = [&] {
    Expr own = isWanted.select(key, -2);
    return std::pair(own, own.eq(takeLanes(own, none, 1)));
  };
  auto appendRuns = [&] {
    auto [own, continues] = findRuns();
    Values totals;
    for (Value values : payload)
      totals.push_back(foldRuns(scatter.kind, b(values), continues));
    appendSome(totals,
               isWanted & own.ne(takeLanes(none, own, vectorLanes - 1)));
  };
  auto appendOneRun = [&] {
    Values total;
    for (Value values : payload)
      total.push_back(reduceLanes(scatter.kind, b(values)));
    append(b.emit<vector::ExtractOp>(key, 0), total, 1);
  };
  // The first lanes of a piece decide for all of it, which predicts well.
  b.ifThen(startsPiece.get(),
           [&] { repeats.set(countSet(findRuns().second)); });
  b.ifThenElse(repeats.get().lt(vectorLanes / 4), appendWanted, [&] {
    Expr firstKey = broadcast(b.emit<vector::ExtractOp>(key, 0), vectorLanes);
    Expr isOneRun = repeats.get().eq(vectorLanes - 1) &
                    ~(key.ne(firstKey) | ~isWanted).any();
    b.ifThenElse(isOneRun, appendOneRun, appendRuns);
  });
}

/// The hardware alone loses track of the inputs among the scattered accesses.
void Traverser::prefetchInputs(Vectorizer &lanes) {
  bool isLastPass = how.consume && how.needsPayloads;
  SmallVector<memref::LoadOp> loads;
  scatter.op->walk([&](memref::LoadOp load) {
    if (scatter.lanes->getSteppedAxis(load) == load.getIndices().size() - 1 &&
        lanes.isUsed(load.getResult()))
      loads.push_back(load);
  });
  scatter.withInputLocality([&](Locality locality) {
    for (memref::LoadOp load : loads) {
      int64_t size = getByteSize(load.getType());
      for (int64_t at = 0; at < vectorLanes * size; at += cacheLineBytes)
        lanes.prefetchStep(load, (streamBytes + at) / size,
                           isLastPass ? locality : Locality::Reused);
    }
  });
}

void Traverser::runLanes(ValueRange point) {
  ScatterOp op = scatter.op;
  Vectorizer lanes(b, *scatter.lanes, addLastColumn(scatter, point),
                   vectorLanes);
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
    // A row is read later, without tests, even if the call then fails.
    if (scatter.columns)
      isWanted = isWanted & ~fails;
    if (how.keeps)
      isWanted = isWanted & how.keeps(key);
    Values payload;
    if (how.needsPayloads)
      for (Value value : scatter.getPayload(site))
        payload.push_back(lanes.getLanes(value));
    appendLanes(key, payload, isWanted);
  }
  hasFailed.set(hasFailed.get() | fails.any());
  prefetchInputs(lanes);
  startsPiece.set(0);
}

void Traverser::runPoint(ValueRange point) {
  emitHostPoint(scatter, point, error,
                [&](ValueRange payload, ValueRange indices) {
                  if (!how.consume)
                    return;
                  Expr key = getKey(indices);
                  b.ifThen(how.keeps ? how.keeps(key) : b.i1(true),
                           [&] { append(key, payload, 1); });
                  if (scatter.repeats)
                    flush(b.i1(false));
                });
}

/// Consumes a full batch. The newest updates stay behind, as those to prefetch.
void Traverser::flush(Expr isLast) {

  Expr available = count.get();
  b.ifThen(isLast | available.ge(lookahead + batchSize / 2), [&] {
    Expr end = isLast.select(available, available - lookahead);
    how.consume(
        {keys, payloads, b.index(0), end, available, /*areInOrder=*/true});
    for (Value buffer : llvm::concat<const Value>(ArrayRef(keys), payloads)) {
      int64_t step = getVectorLanes(getElementTypeOrSelf(buffer));
      b.forEach(0, available - end, step, [&](Expr to) {
        storeLanes(loadLanes(buffer, end + to, step), buffer, to);
      });
    }
    count.set(available - end);
  });
}

void Traverser::run(Interval points) {
  Value vectorizes =
      scatter.lanes ? Vectorizer::emitPrecondition(b, *scatter.lanes) : Value();
  Expr::Operand most = how.consume ? pieceSize : INT64_MAX;
  forEachPiece(points, scatter.pointSizes, most,
               [&](Interval piece, Values first) {
                 auto getPoint = [&](Expr number) {
                   Values point = first;
                   if (!point.empty())
                     point.back() = number - piece.begin + point.back();
                   return point;
                 };
                 Expr rest = piece.begin;
                 if (scatter.lanes) {
                   startsPiece.set(1);
                   Expr whole = (piece.end - piece.begin) & -vectorLanes;
                   rest = piece.begin + b(vectorizes).select(whole, 0);
                   b.forEach(piece.begin, rest, vectorLanes,
                             [&](Expr number) { runLanes(getPoint(number)); });
                 }
                 b.forEach(rest, piece.end, 1,
                           [&](Expr number) { runPoint(getPoint(number)); });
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
                      [](ValueRange, ValueRange) {});
        return Values{b(at[0]) + 1};
      });
  callRuntime(b, "atomicxReportError", {}, error.getFields());
}
