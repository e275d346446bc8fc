//===- Indices.h - How indices vary -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_INDICES_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_INDICES_H

#include "../Emitter.h"
#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::atomicx {

/// Whether `value` is computed outside `op`.
inline bool isOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
}

/// An index as a sum of multiples of values, and a constant.
struct LinearForm {
  explicit LinearForm(Value index);

  /// What the index grows by for each 1 that the counter of `loop` grows by;
  /// zero if that is not constant.
  uint64_t getStep(scf::ForOp loop) const;

  /// Equal sums have equal terms, in the same order.
  SmallVector<std::pair<Value, uint64_t>> terms;
  uint64_t constant = 0;
};

/// Whether an index of `op` is a new one in each iteration of `loop`.
bool stepsWith(AccessOpInterface op, Operation *loop);

/// A guess at whether consecutive lanes of a subgroup take consecutive values
/// of the last dimension.
bool looksCoalesced(AccessOpInterface op);

/// Whether every thread of a workgroup is sure to have the same `value`.
bool isUniform(Value value);

/// Emits an estimate of how often a thread runs `op`, the same in every thread
/// of the workgroup. The builder is in the body of the kernel.
Expr estimateTrips(Emitter &b, Operation *op);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_INDICES_H
