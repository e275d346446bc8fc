//===- Schedules.h - Replacing a scatter by code for a target ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_SCHEDULE_SCHEDULES_H
#define ATOMICX_LIB_TRANSFORMS_SCHEDULE_SCHEDULES_H

#include "atomicx/Target/Target.h"
#include "atomicx/Transforms/Passes.h"

namespace mlir::atomicx {

// Each puts its code before `op`, whose region is normalized, and returns the
// text for `--explain`.

std::string scheduleForHost(ScatterOp op, HostSchedule forced);
std::string scheduleForDevice(ScatterOp op, const Target &target);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_SCHEDULE_SCHEDULES_H
