//===- Combine.cpp - Combine contributions --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "Lanes.h"
#include "Neighbors.h"
#include "Plan.h"
#include "Registers.h"
#include "atomicx/Dialect/Search.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXCOMBINE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// A branch says the same as a scalar mask, and every stage handles branches.
template <typename OpT>
static void unmaskScalar(OpT op) {
  if (!op.getMask() ||
      isa<VectorType, LLVM::LLVMPointerType>(op.getValueType()))
    return;
  Emitter b(op);
  Value mask = op.getMask();
  op.getMaskMutable().clear();
  op->replaceAllUsesWith(b.ifElse(
      mask, [&] { return Values(b.clone(*op)->getResults()); },
      [&] {
        return op->getNumResults() ? Values{b.constant(op.getValueType(), 0)}
                                   : Values();
      }));
  op.erase();
}

/// Replaces the op of `plan` by its chain of stages.
static void apply(const Plan &plan, const Table *table, const Target &target) {
  if (!plan.loop && !table && !plan.combinesLanes && !plan.packsLanes)
    return;
  AccumulateOp op = plan.op;
  Emitter b(op);
  auto emit = [&](const Contribution &contribution) { contribution.emit(b); };
  auto toMemory = [&](const Contribution &contribution) {
    if (plan.packsLanes)
      packLanes(b, target, contribution);
    else if (plan.combinesLanes && !plan.combinesFirst)
      combineLanes(b, target, contribution, plan.isUniform, emit);
    else
      emit(contribution);
  };
  auto toTable = [&](const Contribution &contribution) {
    if (table)
      table->route(b, contribution, toMemory);
    else
      toMemory(contribution);
  };
  auto fromThread = [&](const Contribution &contribution) {
    if (plan.combinesFirst)
      combineLanes(b, target, contribution, plan.isUniform, toTable);
    else
      toTable(contribution);
  };

  Contribution contribution = Contribution::of(b, op, plan.space);
  if (plan.loop)
    carryAcross(b, plan.loop, contribution, /*prefetches=*/target.isHost(),
                fromThread);
  else
    fromThread(contribution);
  op.erase();
}

static Table buildTable(const TablePlan &plan, const Target &target) {
  Emitter b(plan.members.front());
  return Table(b, plan.scope, plan.members, plan.layout, plan.isObserved,
               [&](const Contribution &total) {
                 if (plan.packsLanes)
                   packLanes(b, target, total);
                 else
                   total.emit(b);
               });
}

namespace {
struct CombinePass : atomicx::impl::AtomicXCombineBase<CombinePass> {
  using Base::Base;

  void remark(AccessOpInterface op, Space space, const Twine &text) {
    if (explain)
      emitRemark(op.getLoc()) << describe(op, space) << ": " << text;
  }

  void combine(FunctionOpInterface function, const Target &target) {
    function.walk(unmaskScalar<AccumulateOp>);
    function.walk(unmaskScalar<RMWOp>);
    mergeNeighbors(function, target, [&](AccumulateOp op, Type vector) {
      remark(op, *getSpace(op.getBase(), target),
             "merged with its neighbours into a vector of " +
                 Twine(getLaneCount(vector)));
    });

    FunctionPlan plans(function, target,
                       workgroupBudget < 0
                           ? std::nullopt
                           : std::optional<int64_t>(workgroupBudget),
                       reconverges);
    // A table's flush is placed first, so that the last running total, which
    // follows its loop directly, still gets into the table.
    SmallVector<Table, 0> tables;
    for (const TablePlan &plan : plans.tables)
      tables.push_back(buildTable(plan, target));
    for (const Plan &plan : plans.accumulates) {
      remark(plan.op, plan.space, llvm::join(plan.notes, "; "));
      apply(plan, plan.table ? &tables[*plan.table] : nullptr, target);
    }
    for (auto [op, space, obstacle, isUniform] : plans.rmws) {
      if (!obstacle.empty()) {
        remark(op, space,
               "not combined across the subgroup, since " + obstacle);
        continue;
      }
      remark(op, space,
             "lanes with equal addresses combine across the subgroup");
      combineLanes(op, space, target, isUniform);
    }
  }

  void runOnOperation() override {
    auto combineUnit = [&](Operation *unit, const Target &target) {
      for (auto function : unit->getRegion(0).getOps<FunctionOpInterface>())
        if (!containsOp(function, llvm::IsaPred<gpu::LaunchOp>))
          combine(function, target);
      return success();
    };
    if (failed(forEachUnit(getOperation(), targetName, combineUnit)))
      signalPassFailure();
  }
};
} // namespace
