//===- Building.h - Building blocks for schedules ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_SCHEDULE_BUILDING_H
#define ATOMICX_LIB_TRANSFORMS_SCHEDULE_BUILDING_H

#include "../Emitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::atomicx {

/// A mutable scalar of one task or thread. It lives in a `memref.alloca`, so it
/// crosses any control flow, and LLVM still keeps it in a register.
class Variable {
public:
  explicit Variable(Expr initial);
  Expr get() const;
  void set(Expr::Operand value) const;

private:
  Emitter *emitter;
  Value slot;
};

/// A buffer on the stack of the enclosing task or function.
Value allocateLocal(Emitter &b, ArrayRef<int64_t> shape, Type element);

Expr load(Emitter &b, Value memref, ValueRange indices);
void store(Expr value, Value memref, ValueRange indices);

/// The sizes of `memref`.
Values getSizes(Emitter &b, Value memref);
Expr multiply(Emitter &b, ValueRange factors);
/// The strides of a row-major array.
Values getDenseStrides(Emitter &b, ValueRange sizes);
Expr linearize(Emitter &b, ValueRange coordinates, ValueRange strides);
/// The coordinates of the point with this `number`, in row-major order.
Values delinearize(Expr number, ValueRange sizes);

/// Adds an empty function that only `module` sees, and moves `b` into it.
func::FuncOp createLocalFunction(Emitter &b, ModuleOp module, StringRef name);

/// Gives `function` an argument for each value that it uses from outside, and
/// returns those values. It gets its own copy of a constant.
Values captureArguments(FunctionOpInterface function);

/// Calls a function of the run time, which it declares if need be.
Value callRuntime(Emitter &b, StringRef name, Type result, ValueRange operands);

/// Bytes from the run time, aligned for any use, and their release.
Value acquireScratch(Expr bytes);
void releaseScratch(Emitter &b, Value buffer);

/// A memref as one axis of stride 1, on which strides are plain arithmetic.
/// Upstream has no vector access with a stride that is known only at run time.
struct FlatView {
  FlatView(Emitter &b, Value memref);
  /// The position in `elements` of the memref's element at `indices`.
  Expr locate(ValueRange indices) const;

  Value elements;
  Expr offset;
  Values sizes, strides;
};

/// `type` in a vector, unless `lanes` is 1.
Type withLanes(Type type, int64_t lanes);
/// `value` in each of `lanes`, unless it is a vector already.
Expr broadcast(Expr value, int64_t lanes);
/// Whether each index is below its size, lane by lane if any is a vector.
Expr areInside(Emitter &b, ValueRange indices, ValueRange sizes);
/// These access neighbouring elements of a memref of rank 1.
Expr loadLanes(Value memref, Expr position, int64_t lanes);
void storeLanes(Expr value, Value memref, Value position);

/// The hints of `memref.prefetch`.
enum class Locality : uint8_t { ReadOnce = 0, Reused = 3 };
/// The position may be out of bounds.
void prefetch(Value memref, Expr position,
              Locality locality = Locality::Reused);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_SCHEDULE_BUILDING_H
