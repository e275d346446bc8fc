//===- Schedule.cpp - Replace each scatter by loops or kernels ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../PassDetail.h"
#include "Region.h"
#include "Schedules.h"
#include "atomicx/Dialect/Search.h"

#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXSCHEDULE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

llvm::cl::ValuesClass atomicx::getHostScheduleValues() {
  return llvm::cl::values(
      clEnumValN(HostSchedule::Auto, "auto", "Choose at run time (default)"),
      clEnumValN(HostSchedule::Serial, "serial", "One thread"),
      clEnumValN(HostSchedule::Private, "private", "A copy for each thread"),
      clEnumValN(HostSchedule::Slices, "slices", "A slice for each thread"),
      clEnumValN(HostSchedule::Owners, "owners", "Buckets that threads own"));
}

std::optional<HostSchedule> atomicx::symbolizeHostSchedule(StringRef name) {
  return StringSwitch<std::optional<HostSchedule>>(name)
      .Cases({"", "auto"}, HostSchedule::Auto)
      .Case("serial", HostSchedule::Serial)
      .Case("private", HostSchedule::Private)
      .Case("slices", HostSchedule::Slices)
      .Case("owners", HostSchedule::Owners)
      .Default(std::nullopt);
}

/// Inlines the calls in the region. One that stays is refused later, as is one
/// that recurses.
static void inlineCalls(ScatterOp op) {
  constexpr int mostCalls = 1000;
  InlinerInterface inliner(op.getContext());
  InlinerConfig config;
  auto inlineOne = [&](Operation *inner) {
    auto call = dyn_cast<func::CallOp>(inner);
    auto callee =
        cast_or_null<func::FuncOp>(call ? call.resolveCallable() : nullptr);
    if (!callee || !callee.getBody().hasOneBlock() || callee->isAncestor(op) ||
        failed(inlineCall(inliner, config.getCloneCallback(), call, callee,
                          &callee.getBody())))
      return false;
    call.erase();
    return true;
  };
  for (int count = 0; count < mostCalls && containsOp(op, inlineOne); ++count)
    ;
}

namespace {
struct SchedulePass : atomicx::impl::AtomicXScheduleBase<SchedulePass> {
  using Base::Base;

  LogicalResult replace(ScatterOp op) {
    if (targetName.empty())
      return emitError(op.getLoc())
             << "a scatter needs a target, such as --target=cpu or sm_90";
    const Target *target = Target::resolve(op, targetName);
    if (!target)
      return failure();
    if (op.getResult())
      return emitError(op.getLoc())
             << "a scatter on a tensor must be bufferized first";
    inlineCalls(op);
    if (failed(op.verifyRegions()))
      return failure();
    Kind kind = op.getKind();
    Type element = op.getDestType().getElementType();
    if (failed(normalizeRegion(op)))
      return failure();

    std::string outcome = target->isHost() ? scheduleForHost(op, schedule)
                                           : scheduleForDevice(op, *target);
    if (explain)
      emitRemark(op.getLoc()) << "scatter " << stringifyKind(kind) << " on "
                              << element << ": " << outcome;
    if (target->isHost())
      getOperation()->setDiscardableAttr(
          cpuAttrName,
          StringAttr::get(&getContext(), cpu.empty() && target->name == "cpu"
                                             ? "native"
                                             : cpu.getValue()));
    op.erase();
    return success();
  }

  void runOnOperation() override {
    SmallVector<ScatterOp> ops;
    getOperation().walk([&](ScatterOp op) { ops.push_back(op); });
    for (ScatterOp op : ops)
      if (failed(replace(op)))
        signalPassFailure();
  }
};
} // namespace
