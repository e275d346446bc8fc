//===- AtomicX.h - The atomicx dialect --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_DIALECT_ATOMICX_H
#define ATOMICX_DIALECT_ATOMICX_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "atomicx/Dialect/AtomicXDialect.h.inc"
#include "atomicx/Dialect/AtomicXEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "atomicx/Dialect/AtomicXAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "atomicx/Dialect/AtomicXTypes.h.inc"

#include "atomicx/Dialect/AtomicXInterfaces.h.inc"

namespace mlir::atomicx {

bool acquires(Order order);
bool releases(Order order);
/// The weakest order that is at least as strong as both.
Order join(Order lhs, Order rhs);

/// Whether the atomic ops take values of `type`.
bool isValueType(Type type);
/// Whether `kind` is defined on `type`, a value type.
bool isKindOf(Kind kind, Type type);
/// Whether `accumulate` takes `kind`.
bool isAccumulable(Kind kind);

/// The type of a vector's lanes or of a complex number's parts, or else `type`.
Type getScalarType(Type type);
/// The lanes of a vector; 1 for any other type.
int64_t getLaneCount(Type type);
/// The bytes that a value type takes in memory. An i1 takes one.
int64_t getByteSize(Type type);
/// The memory that an `!atomicx.address` points into.
inline Space getSpaceOf(Value address) {
  return cast<AddressType>(address.getType()).getSpace();
}

/// The type that a scatter forms totals of `type` in: f32 in place of a
/// narrower float.
Type getTotalType(Type type);

/// i1 in the shape of `type`.
Type getMaskType(Type type);

/// The value of `type`, an integer or float, that `kind` leaves every value
/// unchanged by; null if `kind` is not accumulable.
TypedAttr getIdentity(Kind kind, Type type);

} // namespace mlir::atomicx

#define GET_OP_CLASSES
#include "atomicx/Dialect/AtomicXOps.h.inc"

#define GET_OP_CLASSES
#include "atomicx/Dialect/AtomicXInternalOps.h.inc"

namespace mlir::atomicx {

/// If the region of `op` is one kind applied to a value from outside it,
/// returns the two.
std::optional<std::pair<Kind, Value>> matchKind(UpdateOp op);

/// Reports an error unless an op that `accumulates`, or else an `rmw`, takes
/// `kind` on `type`.
LogicalResult verifyKind(Operation *op, Kind kind, Type type, bool accumulates);

} // namespace mlir::atomicx

#endif // ATOMICX_DIALECT_ATOMICX_H
