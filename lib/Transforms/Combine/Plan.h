//===- Plan.h - Decide how each op is combined ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_PLAN_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_PLAN_H

#include "Deferral.h"
#include "Table.h"

namespace mlir::atomicx {

/// The stages that one `accumulate` goes through.
struct Plan {
  AccumulateOp op;
  Space space;
  /// The loop that a running total is kept across.
  Operation *loop = nullptr;
  /// An index into `FunctionPlan::tables`.
  std::optional<size_t> table = std::nullopt;
  bool combinesLanes = false;
  /// Whether they do so before the table, rather than only where it misses.
  bool combinesFirst = false;
  bool isUniform = false;
  bool packsLanes = false;
  /// What was chosen and what was not, with the reasons.
  SmallVector<std::string> notes = {};
};

struct TablePlan {
  Operation *scope;
  SmallVector<AccumulateOp> members;
  Table::Layout layout;
  /// Whether a later op needs the flush to be over.
  bool isObserved;
  /// Whether the flush packs adjacent lanes.
  bool packsLanes;
};

struct RMWPlan {
  RMWOp op;
  Space space;
  /// Why it is not combined across the subgroup; empty if it is.
  StringRef obstacle;
  bool isUniform;
};

struct FunctionPlan {
  /// `budget` is the bytes of workgroup memory for the tables, if the user has
  /// set it, and `reconverges` the pass's option. No op may have a scalar mask.
  FunctionPlan(FunctionOpInterface function, const Target &target,
               std::optional<int64_t> budget, bool reconverges);

  SmallVector<Plan, 0> accumulates;
  SmallVector<TablePlan, 0> tables;
  SmallVector<RMWPlan> rmws;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_PLAN_H
