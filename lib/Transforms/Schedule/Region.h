//===- Region.h - The region of a scatter, with its tests -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_SCHEDULE_REGION_H
#define ATOMICX_LIB_TRANSFORMS_SCHEDULE_REGION_H

#include "Building.h"
#include "atomicx/Dialect/AtomicX.h"
#include "atomicx/Transforms/ScatterError.h"

namespace mlir::atomicx {

/// Moves out of the region what is the same for every point, such as views.
void hoistInvariants(ScatterOp op);

/// Refuses a region whose accesses cannot all be tested. Otherwise leaves each
/// contribution in the type of the total, and `sub` as an `add`.
LogicalResult normalizeRegion(ScatterOp op);

/// The sizes of the space. A negative one counts as 0.
Values getSpaceSizes(Emitter &b, ScatterOp op);

/// What an element that held `old` holds after a partial total is folded into
/// it: the result rounded once or, if `partial` is the identity, the same bits.
Expr applyPartial(Kind kind, Expr old, Expr partial);

/// The first error that a task or a thread has met.
class FirstError {
public:
  explicit FirstError(Emitter &b);

  /// Records an error of `op`, unless there is one already.
  void record(AtomicxErrorCode error, Operation *op, Value index = {},
              Value size = {}, Value isIndexUnsigned = {}) const;
  Expr exists() const;
  /// The fields of `AtomicxScatterError`, from `code` on.
  Values getFields() const;

private:
  Emitter &b;
  SmallVector<Variable> fields;
};

/// Emits the region of `op` for one point. Loads, divisions and assertions are
/// tested, and after one has failed the point contributes nothing more.
/// `contribute` gets only indices that are in bounds, and the copies of the
/// region's values that `getPayload` names.
///
///   %v = memref.load %m[%k]     %v = scf.if (%k < size) { load }
///                                    else { record the error; 0 }
void emitPoint(
    Emitter &b, ScatterOp op, ValueRange point, const FirstError &error,
    function_ref<Value(Value memref, ValueRange indices)> load,
    function_ref<Values(ContributeOp)> getPayload,
    function_ref<void(ValueRange payload, ValueRange indices)> contribute);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_SCHEDULE_REGION_H
