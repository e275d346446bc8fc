//===- Neighbors.cpp - Merge a thread's adjacent updates ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Neighbors.h"

#include "../Memory.h"
#include "../Strategy.h"
#include "Deferral.h"
#include "Indices.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::atomicx;

/// The most updates that become one vector.
static constexpr int64_t maxRun = 16;

static bool isMergeable(AccumulateOp op, const Target &target) {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  std::optional<Space> space = getSpace(op.getBase(), target);
  if (!memref || !space || op.getMask() || !op.getValueType().isIntOrFloat() ||
      memref.getRank() == 0 || !memref.isLastDimUnitStride())
    return false;
  Shape shape = Shape::of(op, op.getKind(), *space);
  return getBlockWidths(shape.with(VectorType::get(maxRun, shape.type)), target)
             .front() > 1;
}

/// The iterations of `loop`, if it steps by one and they are few.
static std::optional<int64_t> getShortTripCount(scf::ForOp loop) {
  std::optional<APInt> step = loop.getConstantStep();
  LinearForm first(loop.getLowerBound());
  LinearForm end(loop.getUpperBound());
  // A narrow bound could wrap around and still be a valid index.
  if (!step || !step->isOne() || first.terms != end.terms ||
      loop.getUnsignedCmp() ||
      (!first.terms.empty() &&
       (step->getBitWidth() < 64 ||
        loop.getUpperBound().getDefiningOp<arith::IndexCastOp>())) ||
      int64_t(end.constant) < int64_t(first.constant) ||
      end.constant - first.constant > maxRun)
    return std::nullopt;
  return end.constant - first.constant;
}

static void unroll(scf::ForOp loop, int64_t trips) {
  Emitter b(loop);
  Values state = loop.getInitArgs();
  for (int64_t trip : llvm::seq(trips)) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), b(loop.getLowerBound()) + trip);
    mapping.map(loop.getRegionIterArgs(), state);
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, mapping);
    for (auto [value, yielded] :
         llvm::zip_equal(state, loop.getYieldedValues()))
      value = mapping.lookupOrDefault(yielded);
  }
  loop->replaceAllUsesWith(state);
  loop.erase();
}

/// Whether `loop` is small, and walks an `accumulate` along a row.
static bool shouldUnroll(scf::ForOp loop, const Target &target) {
  constexpr unsigned maxBodySize = 32;
  if (!llvm::hasNItemsOrLess(*loop.getBody(), maxBodySize) ||
      llvm::any_of(*loop.getBody(),
                   [](Operation &op) { return op.getNumRegions() > 0; }))
    return false;
  auto isInvariant = [&](Value value) { return isOutside(value, loop); };
  return llvm::any_of(loop.getOps<AccumulateOp>(), [&](AccumulateOp op) {
    return isMergeable(op, target) && isInvariant(op.getBase()) &&
           llvm::all_of(op.getIndices().drop_back(), isInvariant) &&
           LinearForm(op.getIndices().back()).getStep(loop) == 1;
  });
}

namespace {
class Merger {
public:
  Merger(const Target &target, function_ref<void(AccumulateOp, Type)> merged)
      : target(target), merged(merged) {}

  void run(Block &block);

private:
  /// Updates whose addresses differ by constants, with those constants.
  using Row = SmallVector<std::pair<int64_t, AccumulateOp>>;

  /// Merges among updates that no observer separates.
  void mergeAll(ArrayRef<AccumulateOp> ops);
  void mergeRun(ArrayRef<AccumulateOp> run);

  const Target &target;
  function_ref<void(AccumulateOp, Type)> merged;
};
} // namespace

void Merger::mergeRun(ArrayRef<AccumulateOp> run) {
  if (run.size() < 2)
    return;
  AccumulateOp first = run.front();
  AccumulateOp latest =
      *llvm::max_element(run, [](Operation *lhs, Operation *rhs) {
        return lhs->isBeforeInBlock(rhs);
      });
  Emitter b(latest);
  auto type = VectorType::get(run.size(), first.getValueType());
  Values scalars;
  for (AccumulateOp op : run)
    scalars.push_back(op.getValue());
  AccumulateOp::create(b, first.getKind(), b.pack(type, scalars),
                       first.getBase(), first.getIndices(), /*mask=*/Value(),
                       first.getScope(), first.getAlignmentAttr(),
                       first.getDeviceLocal());
  for (AccumulateOp op : run) {
    merged(op, type);
    op.erase();
  }
}

void Merger::mergeAll(ArrayRef<AccumulateOp> ops) {
  // All that the members of a row have in common, as numbers.
  std::map<SmallVector<uint64_t>, size_t> numbers;
  SmallVector<Row> rows;
  for (AccumulateOp op : ops) {
    auto toNumber = [](Value value) {
      return reinterpret_cast<uint64_t>(value.getAsOpaquePointer());
    };
    SmallVector<uint64_t> key = {toNumber(op.getBase()), uint64_t(op.getKind()),
                                 uint64_t(op.getScope()), op.getDeviceLocal()};
    for (Value index : op.getIndices().drop_back())
      key.push_back(toNumber(index));
    LinearForm column(op.getIndices().back());
    for (auto [term, factor] : column.terms)
      llvm::append_values(key, toNumber(term), factor);
    auto [entry, isNew] = numbers.try_emplace(key, rows.size());
    if (isNew)
      rows.emplace_back();
    rows[entry->second].emplace_back(column.constant, op);
  }

  for (Row &row : rows) {
    llvm::sort(row, [](auto lhs, auto rhs) {
      return lhs.first != rhs.first ? lhs.first < rhs.first
                                    : lhs.second->isBeforeInBlock(rhs.second);
    });
    SmallVector<AccumulateOp> run;
    for (auto [index, entry] : llvm::enumerate(row)) {
      if (run.size() == maxRun ||
          (index > 0 && entry.first - 1 != row[index - 1].first))
        mergeRun(std::exchange(run, {}));
      run.push_back(entry.second);
    }
    mergeRun(run);
  }
}

void Merger::run(Block &block) {
  Deferral deferral;
  llvm::MapVector<Total, SmallVector<AccumulateOp>> open;
  SmallVector<SmallVector<AccumulateOp>> closed;
  for (Operation &op : block) {
    for (auto &[total, ops] : open)
      if (!ops.empty() && !deferral.findObserver(&op, total).empty())
        closed.push_back(std::exchange(ops, {}));
    if (auto accumulate = dyn_cast<AccumulateOp>(op);
        accumulate && isMergeable(accumulate, target))
      open[getTotal(accumulate)].push_back(accumulate);
  }
  llvm::append_range(closed, llvm::make_second_range(open));
  for (ArrayRef<AccumulateOp> ops : closed)
    mergeAll(ops);
}

void atomicx::mergeNeighbors(Operation *function, const Target &target,
                             function_ref<void(AccumulateOp, Type)> merged) {
  function->walk([&](scf::ForOp loop) {
    std::optional<int64_t> trips = getShortTripCount(loop);
    if (trips && shouldUnroll(loop, target))
      unroll(loop, *trips);
  });
  function->walk([&](Block *block) { Merger(target, merged).run(*block); });
}
