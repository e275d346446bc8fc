//===- Plan.cpp - Decide how each op is combined --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "../Memory.h"
#include "Indices.h"
#include "Lanes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The registers that the running totals of one loop may take.
static constexpr int64_t maxCarriedWords = 16;
/// How many ops of a function may work with other threads, which takes much
/// code.
static constexpr size_t maxSharingOps = 64;
/// The most that is worth shuffling at each step of a reduction.
static constexpr int64_t maxShuffledWords = 8;

/// The elements of a row that share an entry of a table.
static constexpr int64_t rowPiece = 32;

static int64_t getPartialWords(AccessOpInterface op) {
  return getByteSize(getPartialType(op.getValueType())) / wordSize;
}

static bool hasUniformAddress(AccessOpInterface op) {
  return isUniform(op.getBase()) && llvm::all_of(op.getIndices(), isUniform);
}

/// The loops around `op`, innermost first. There are none if it is in an op
/// such as `scf.parallel`, whose iterations may go to different threads.
static SmallVector<Operation *> getLoops(Operation *op) {
  SmallVector<Operation *> loops;
  while (!isa<FunctionOpInterface>(op = op->getParentOp())) {
    if (isa<scf::ForOp, scf::WhileOp>(op))
      loops.push_back(op);
    else if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
      return {};
  }
  return loops;
}

static bool isInvariantIn(AccumulateOp op, Operation *loop) {
  return llvm::all_of(op.getIndices(),
                      [&](Value index) { return isOutside(index, loop); });
}

/// The op of the function's body that `op` is, or is in.
static Operation *getOutermost(Operation *op) {
  while (!isa<FunctionOpInterface>(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

/// Why no op can work with the other lanes of its subgroup; empty if one can.
static StringRef whyNoLanes(const Target &target, bool reconverges) {
  if (target.has(feature::cpu))
    return "the device is a CPU";
  if (target.subgroupSize == 1)
    return "the target has none";
  if (target.family.backend == Backend::Vulkan && !reconverges)
    return "upstream's serializer cannot ask for maximal reconvergence";
  return {};
}

namespace {
/// Each `plan` member fills in its part, or returns why it does not apply.
class Planner {
public:
  Planner(FunctionOpInterface function, const Target &target, bool reconverges)
      : function(function), target(target),
        laneObstacle(whyNoLanes(target, reconverges)) {}

  /// Counts `op` towards the limit on code size.
  void admit(Operation *op) {
    if (sharing.size() < maxSharingOps)
      sharing.insert(op);
  }

  std::string planRunningTotal(Plan &plan);
  /// Leaves the budget to `planTables`.
  std::string whyNoTable(const Plan &plan);
  void planTables(FunctionPlan &plans, std::optional<int64_t> budget);
  void planLanes(Plan &plan);
  RMWPlan planRMW(RMWOp op, Space space);

private:
  StringRef whyNotCombineLanes(AccessOpInterface op, const Shape &shape);

  FunctionOpInterface function;
  const Target &target;
  StringRef laneObstacle;
  Deferral deferral;
  DenseSet<Operation *> sharing;
  DenseMap<Operation *, int64_t> carriedWords;
};
} // namespace

std::string Planner::planRunningTotal(Plan &plan) {
  AccumulateOp op = plan.op;
  SmallVector<Operation *> loops = getLoops(op);
  if (stepsWith(op, loops.front()))
    return "the address changes in every iteration";

  Operation *outermost = nullptr;
  std::string obstacle;
  for (Operation *loop : loops) {
    StringRef observer = deferral.findObserver(loop, getTotal(op));
    if (!observer.empty())
      obstacle = "the loop has " + observer.str();
    else if (!isOutside(op.getBase(), loop))
      obstacle = "the memref or pointer changes in the loop";
    // Going further out would only add a test that always fails.
    if (!obstacle.empty() || stepsWith(op, loop))
      break;
    outermost = loop;
  }
  if (!outermost)
    return obstacle;

  bool isInvariant = isInvariantIn(op, outermost);
  if (!isInvariant && target.has(feature::cpu) &&
      !needsLoop(Shape::of(op, op.getKind(), plan.space), target))
    return "a CPU driver is slow at a branch around a native atomic";
  int64_t words =
      getPartialWords(op) + (isInvariant ? 0 : 2 * op.getIndices().size());
  int64_t &carried = carriedWords[loops.back()];
  if (carried + words > maxCarriedWords)
    return "it would take too many registers";
  carried += words;
  plan.loop = outermost;
  plan.notes.push_back(
      isInvariant ? "totalled in a register and hoisted out of the loop"
                  : "totalled in a register while the address repeats");
  return {};
}

std::string Planner::whyNoTable(const Plan &plan) {
  AccumulateOp op = plan.op;
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  Operation *scope = getOutermost(op);
  SmallVector<Operation *> loops = getLoops(op);
  if (!isa<gpu::GPUFuncOp>(function) || !isKernel(function))
    return "it is not in a gpu.func kernel";
  if (!sharing.contains(op))
    return "the function has too many atomics";
  if (plan.space != Space::Global)
    return "the destination is not known to be global memory";
  if (op.getScope() < Scope::Workgroup)
    return "its scope is narrower than the workgroup";
  if (!memref || isa<VectorType>(memref.getElementType()))
    return "the destination is not a memref of scalars";
  if (!isPossible(op, Space::Workgroup, target))
    return "the target has no such atomic there";
  if (op.getKind() == Kind::Mul && isa<ComplexType>(op.getValueType()))
    return "multiplying by 1 + 0i can change an infinity";
  if (plan.loop == loops.back() && isInvariantIn(op, plan.loop))
    return "a thread has one update left";
  if (loops.size() <= op.getIndices().size() &&
      llvm::all_of(loops, [&](Operation *loop) { return stepsWith(op, loop); }))
    return "the address changes in every iteration";
  if (!isUniform(op.getBase()) || !isOutside(op.getBase(), scope))
    return "the memref may differ between threads or iterations";
  if (StringRef observer = deferral.findObserver(scope, getTotal(op));
      !observer.empty())
    return "the outermost loop or branch around it has " + observer.str();
  return deferral.whyNoBarriers(scope).str();
}

static std::string describeLayout(const Table::Layout &layout,
                                  MemRefType type) {
  std::string text = llvm::formatv("kept in {0} bytes of workgroup memory if a "
                                   "thread has several updates, as ",
                                   layout.bytes);
  if (layout.lines == 0)
    return text + "a copy";
  if (!type.hasStaticShape() || type.getNumElements() <= layout.elements)
    text +=
        llvm::formatv("a copy of up to {0} elements or else ", layout.elements);
  return text +
         llvm::formatv("a table of {0} hot {1}", layout.lines,
                       layout.lineSize == 1 ? "elements" : "pieces of rows")
             .str();
}

void Planner::planTables(FunctionPlan &plans, std::optional<int64_t> budget) {
  using Key = std::tuple<Operation *, Value, Total, Scope, int>;
  llvm::MapVector<Key, SmallVector<Plan *>> groups;
  auto refuse = [](Plan &plan, StringRef reason) {
    plan.notes.push_back("not kept in workgroup memory, since " + reason.str());
  };
  for (Plan &plan : plans.accumulates) {
    AccumulateOp op = plan.op;
    if (getLoops(op).empty() || plan.space == Space::Workgroup ||
        target.isHost())
      continue;
    if (std::string obstacle = whyNoTable(plan); !obstacle.empty())
      refuse(plan, obstacle);
    else if (!budget && target.has(feature::cpu))
      refuse(plan, "on a CPU it is no nearer than other memory");
    else if (!budget && deferral.mayWait(function))
      refuse(plan, "blocks that wait for each other must all fit at once; "
                   "--workgroup-budget says how much is free");
    else
      groups[{getOutermost(op), op.getBase(), getTotal(op), op.getScope(),
              op.getDeviceLocal()}]
          .push_back(&plan);
  }
  if (groups.empty())
    return;

  std::optional<int64_t> used = getWorkgroupBytes(
      cast<gpu::GPUFuncOp>(function.getOperation()), budget.has_value());
  // Each further table may lose as much to alignment as the first.
  int64_t left = std::min(budget.value_or(target.family.tableBudget),
                          target.family.workgroupMemory - used.value_or(0) -
                              32 * int64_t(groups.size()));
  int64_t waiting = groups.size();
  for (auto &[key, members] : groups) {
    auto type = cast<MemRefType>(std::get<Value>(key).getType());
    int64_t lineSize = 1;
    for (Plan *plan : members) {
      uint64_t lanes = getLaneCount(plan->op.getValueType());
      if (looksCoalesced(plan->op))
        lanes = rowPiece;
      else if (lanes > 1)
        lanes *= 4;
      lineSize = std::max<int64_t>(lineSize, llvm::bit_ceil(lanes));
    }
    std::optional<Table::Layout> layout =
        Table::Layout::choose(type, lineSize, left / waiting--);
    if (!used || !layout) {
      for (Plan *plan : members)
        refuse(*plan, used ? "too little of it is left"
                           : "the kernel may use dynamic workgroup memory; "
                             "--workgroup-budget says how much is free");
      continue;
    }

    left -= layout->bytes;
    Operation *scope = std::get<Operation *>(key);
    TablePlan table = {scope,
                       {},
                       *layout,
                       deferral.isObservedAfter(scope, std::get<Total>(key)),
                       laneObstacle.empty() &&
                           canPackLanes(type.getElementType()) &&
                           type.getRank() > 0 && type.isLastDimUnitStride()};
    for (Plan *plan : members) {
      plan->table = plans.tables.size();
      plan->notes.push_back(describeLayout(*layout, type));
      table.members.push_back(plan->op);
    }
    plans.tables.push_back(std::move(table));
  }
}

StringRef Planner::whyNotCombineLanes(AccessOpInterface op,
                                      const Shape &shape) {
  if (!laneObstacle.empty())
    return laneObstacle;
  if (op.getScope() == Scope::Thread)
    return "no other thread shares the address";
  if (!sharing.contains(op))
    return "the function has too many atomics";
  if (looksCoalesced(op))
    return "its lanes take consecutive elements";
  if (getPartialWords(op) > maxShuffledWords)
    return "the vector is too long to shuffle";
  if (shape.reach.space == Space::Workgroup && !needsLoop(shape, target))
    return "native atomics in workgroup memory are as fast";
  return {};
}

void Planner::planLanes(Plan &plan) {
  AccumulateOp op = plan.op;
  Shape shape = Shape::of(op, op.getKind(), plan.space);
  StringRef obstacle = whyNotCombineLanes(op, shape);
  plan.combinesLanes = obstacle.empty();
  plan.isUniform = hasUniformAddress(op);
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  plan.packsLanes = laneObstacle.empty() && sharing.contains(op) &&
                    op.getScope() != Scope::Thread && looksCoalesced(op) &&
                    canPackLanes(op.getValueType()) &&
                    memref.isLastDimUnitStride();
  if (plan.packsLanes)
    plan.notes.emplace_back("adjacent lanes pack their values into words");
  else if (plan.combinesLanes)
    plan.notes.emplace_back(
        "lanes with equal addresses combine across the subgroup");
  else
    plan.notes.push_back("not combined across the subgroup, since " +
                         obstacle.str());

  // The table goes by indices. Those of a masked vector may lie outside its
  // row, and then only a dense layout gives equal addresses one place.
  bool mayMisplace = op.getMask() && memref && !memref.getLayout().isIdentity();
  shape.reach.space = Space::Workgroup;
  plan.combinesFirst =
      !mayMisplace &&
      whyNotCombineLanes(op, shape.with(getPartialType(shape.type))).empty();
}

RMWPlan Planner::planRMW(RMWOp op, Space space) {
  auto whyNot = [&]() -> StringRef {
    if (!op.getType().isIntOrIndex() || !isAccumulable(op.getKind()))
      return "only an integer of an associative kind can be";
    if (!deferral.isUnordered(function))
      return "it may carry the ordering of a fence, an ordered op or a call";
    return whyNotCombineLanes(op, Shape::of(op, op.getKind(), space));
  };
  return {op, space, whyNot(), hasUniformAddress(op)};
}

FunctionPlan::FunctionPlan(FunctionOpInterface function, const Target &target,
                           std::optional<int64_t> budget, bool reconverges) {
  Planner planner(function, target, reconverges);
  function.walk([&](AccessOpInterface op) {
    std::optional<Space> space = getSpace(op.getBase(), target);
    // What cannot be done is for the legalizer to report.
    if (!space || isa<AddressType>(op.getBase().getType()) ||
        !isPossible(op, *space, target))
      return;
    if (isa<RMWOp, AccumulateOp>(op))
      planner.admit(op);
    if (auto rmw = dyn_cast<RMWOp>(op.getOperation()))
      rmws.push_back(planner.planRMW(rmw, *space));
    if (auto accumulate = dyn_cast<AccumulateOp>(op.getOperation()))
      accumulates.push_back({accumulate, *space});
  });

  for (Plan &plan : accumulates) {
    if (getLoops(plan.op).empty())
      plan.notes.emplace_back(
          "not totalled in a register or in workgroup memory, "
          "since it is not in a sequential scf loop");
    else if (std::string obstacle = planner.planRunningTotal(plan);
             !obstacle.empty())
      plan.notes.push_back("not totalled in a register, since " + obstacle);
  }
  planner.planTables(*this, budget);
  for (Plan &plan : accumulates)
    planner.planLanes(plan);
}
