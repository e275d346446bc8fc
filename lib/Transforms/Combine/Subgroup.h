//===- Subgroup.h - Combine across a subgroup -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H

#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// Why combining `op` across the subgroup would not pay; empty if it would.
StringRef whyNotCombineLanes(AccumulateOp op, Space space,
                             const Target &target);

/// Makes the lanes that reach `op` with one address combine their values, so
/// that only the last of them updates memory.
void combineLanes(AccumulateOp op, Space space, const Target &target);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_SUBGROUP_H
