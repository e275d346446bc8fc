//===- Lanes.h - Combine across a subgroup ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_LANES_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_LANES_H

#include "Contribution.h"

namespace mlir::atomicx {

/// Makes lanes with equal addresses combine their contributions, and the last
/// of each group pass the result on. `isUniform` promises that all are equal.
void combineLanes(Emitter &b, const Target &target,
                  const Contribution &contribution, bool isUniform, Sink sink);

/// The same for a relaxed integer `op`, which is replaced. Each lane gets the
/// old value that it would have got if its group had gone in lane order.
void combineLanes(RMWOp op, Space space, const Target &target, bool isUniform);

/// Whether lanes of `type` that share a word would each need an instruction.
bool canPackLanes(Type type);

/// Makes adjacent lanes whose scalars fill a word update it at once.
void packLanes(Emitter &b, const Target &target,
               const Contribution &contribution);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_LANES_H
