//===- Contribution.cpp - A value on its way to memory --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Contribution.h"

#include "../Kinds.h"

using namespace mlir;
using namespace mlir::atomicx;

Type atomicx::getPartialType(Type type) {
  Type scalar = getScalarType(type);
  if (getByteSize(scalar) >= wordSize)
    return type;
  Builder b(type.getContext());
  return withScalarType(type, isa<FloatType>(scalar) ? Type(b.getF32Type())
                                                     : b.getI32Type());
}

Contribution Contribution::of(Emitter &b, AccumulateOp op, Space space) {
  Kind kind = op.getKind();
  Type type = getPartialType(op.getValueType());
  Expr value = b(op.getValue());
  if (type != value.getType() && (kind == Kind::MinS || kind == Kind::MaxS))
    value = b.emit<arith::ExtSIOp>(type, value);
  else
    value = value.to(getScalarType(type));
  // Negating each operand, not their sum, keeps the sign of a zero total.
  if (kind == Kind::Sub) {
    kind = Kind::Add;
    value = -value;
  }
  if (op.getMask())
    value = b(op.getMask()).select(value, emitIdentity(b, kind, type));
  return {kind,
          op.getScope(),
          space,
          op.getBase(),
          op.getIndices(),
          value,
          op.getMask(),
          op.getAlignmentAttr(),
          op.getDeviceLocal(),
          getScalarType(op.getValueType())};
}

Expr Contribution::getAddress(Emitter &b) const {
  return b.emit<AddressOp>(AddressType::get(b.getContext(), space), base,
                           indices);
}

Contribution Contribution::withPartial(ValueRange partial) const {
  Contribution result = *this;
  result.value = partial[0];
  if (mask)
    result.mask = partial[1];
  return result;
}

Values Contribution::combine(Emitter &b, ValueRange lhs, ValueRange rhs) const {
  Values result = {applyKind(kind, b(lhs[0]), rhs[0])};
  if (mask)
    result.push_back(b(lhs[1]) | rhs[1]);
  return result;
}

void Contribution::emit(Emitter &b) const {
  AccumulateOp::create(b, kind, b(value).to(scalar), base, indices, mask, scope,
                       alignment, deviceLocal);
}
