//===- Neighbors.h - Merge a thread's adjacent updates ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_NEIGHBORS_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_NEIGHBORS_H

#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// Turns scalar `accumulate` ops of one block that go to consecutive elements
/// into one on a vector, where `target` gains by it. Short loops over such
/// elements are unrolled first. `merged` is told of each op that is about to
/// go, and of the vector that takes it.
void mergeNeighbors(Operation *function, const Target &target,
                    function_ref<void(AccumulateOp, Type)> merged);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_NEIGHBORS_H
