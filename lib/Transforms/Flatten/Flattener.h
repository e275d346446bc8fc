//===- Flattener.h - Rebuild a function on words ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_FLATTEN_FLATTENER_H
#define ATOMICX_LIB_TRANSFORMS_FLATTEN_FLATTENER_H

#include "../Emitter.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::atomicx {

/// Each old value becomes a list of new ones:
///  - a scalar its carrier: i32 for what is narrower, holding its bits and
///  zeros;
///  - a vector or a complex number the carriers of its scalars;
///  - a memref the address of its buffer, then its offset, sizes and strides.
class Flattener {
public:
  Flattener(FunctionOpInterface function, const Target &target)
      : function(function), target(target), b(function) {}

  FailureOr<func::FuncOp> run(OpBuilder &builder);

private:
  // Flatten.cpp
  void visit(Operation *op);
  /// Returns what the block's terminator passes on.
  Values visit(Block &block);
  bool visitControl(Operation *op);
  void bindArguments(func::FuncOp flat);
  /// The values that `old` has in a loop or a branch, where an address has the
  /// space of its type.
  Values carry(ValueRange old);
  void bind(ValueRange old, ValueRange carried);
  size_t countCarried(Type type) const;
  Space getCarriedSpace(Type memref) const;
  Values getPlaceholder(Type type);
  void refuse(Location loc, const Twine &message);

  // Scalars.cpp
  bool visitAggregate(Operation *op);
  bool visitElementwise(Operation *op);
  Values emitScalar(Operation *op, ValueRange operands);
  /// Regroups `scalars` of `from` as scalars of `to`, the first in the low
  /// bits.
  Values regroup(ValueRange scalars, Type from, Type to);
  Type getCarrier(Type scalar);
  static int64_t countScalars(Type type);
  /// Keeps the bits of `scalar` of the integer `value`, in their carrier's
  /// width.
  static Expr cut(Expr value, Type scalar);
  /// An integer of at least 32 bits with the value of the carrier of `scalar`.
  static Expr extend(Expr carrier, Type scalar, bool isSigned);

  // Buffers.cpp
  bool visitMemory(Operation *op);
  bool visitAccess(Operation *op);
  Values allocate(MemRefType type, Space space);
  Values describe(Value address, ArrayRef<OpFoldResult> layout);
  Values describeDense(Value address, MemRefType type, ValueRange dynamicSizes);
  Expr getAddress(Value memref, ValueRange indices);
  Expr castAddress(Value address, Space space);
  Values read(Expr address, Type type);
  void write(Expr address, Type type, ValueRange scalars);

  Expr get(Value scalar) { return b(values.at(scalar).front()); }
  Expr i64(int64_t number) { return b.constant(b.getI64Type(), number); }

  FunctionOpInterface function;
  const Target &target;
  Emitter b;
  DenseMap<Value, Values> values;
  /// The workgroup buffers lie one after another in one allocation.
  AllocateOp workgroupMemory;
  DenseMap<Attribute, Values> globals;
  bool hasFailed = false;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_FLATTEN_FLATTENER_H
