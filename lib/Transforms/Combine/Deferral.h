//===- Deferral.h - How long a contribution may wait ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_DEFERRAL_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_DEFERRAL_H

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::atomicx {

/// What `accumulate` ops that may pass each other have in common.
using Total = std::tuple</*root=*/Value, Kind, /*scalar=*/Type>;
Total getTotal(AccumulateOp op);

/// Answers from the IR as it was when first asked.
class Deferral {
public:
  /// What, in or under `op`, needs the contributions to `total` in memory
  /// first: such as "a barrier". Empty if nothing does.
  StringRef findObserver(Operation *op, const Total &total);

  /// Whether anything may observe `total` between `op` and the function's end.
  bool isObservedAfter(Operation *op, const Total &total);

  /// Why the workgroup cannot have a new barrier on each side of `op`, which is
  /// in the body of a kernel. Empty if it can.
  StringRef whyNoBarriers(Operation *op);

  /// Whether a thread of `function` may wait for another.
  bool mayWait(FunctionOpInterface function);

  /// Whether `function` is a kernel in which no relaxed op can carry ordering.
  bool isUnordered(FunctionOpInterface function);

private:
  DenseMap<std::pair<Operation *, Total>, StringRef> observers;
  DenseMap<Operation *, StringRef> barrierObstacles;
  DenseMap<Operation *, bool> waiting, unordered;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_DEFERRAL_H
