//===- Properties.cpp - Facts about orders, kinds and types ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;
using namespace mlir::atomicx;

bool atomicx::acquires(Order order) {
  return order != Order::Relaxed && order != Order::Release;
}

bool atomicx::releases(Order order) {
  return order != Order::Relaxed && order != Order::Acquire;
}

Order atomicx::join(Order lhs, Order rhs) {
  Order later = std::max(lhs, rhs);
  if (later == Order::Release && std::min(lhs, rhs) == Order::Acquire)
    return Order::AcqRel;
  return later;
}

static bool isLaneType(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.isSignless() &&
           llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float8E4M3FNType, Float8E5M2Type, Float16Type,
             BFloat16Type, Float32Type, Float64Type>(type);
}

bool atomicx::isValueType(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() == 1 && !vector.isScalable() &&
           isLaneType(vector.getElementType());
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float16Type, Float32Type, Float64Type>(complex.getElementType());
  return isLaneType(type) || isa<LLVM::LLVMPointerType>(type);
}

bool atomicx::isKindOf(Kind kind, Type type) {
  Type scalar = getScalarType(type);
  bool isInteger = scalar.isIntOrIndex();
  bool isBool = scalar.isInteger(1);
  switch (kind) {
  case Kind::Xchg:
    return true;
  case Kind::Add:
  case Kind::Sub:
  case Kind::Mul:
    return scalar.isIntOrIndexOrFloat() && !isBool;
  case Kind::And:
  case Kind::Or:
  case Kind::Xor:
    return isInteger;
  case Kind::MinS:
  case Kind::MaxS:
  case Kind::MinU:
  case Kind::MaxU:
  case Kind::IncWrap:
  case Kind::DecWrap:
    return isInteger && !isBool;
  case Kind::Minimum:
  case Kind::Maximum:
  case Kind::MinNum:
  case Kind::MaxNum:
    return isa<FloatType>(scalar) && !isa<ComplexType>(type);
  }
  llvm_unreachable("unknown kind");
}

bool atomicx::isAccumulable(Kind kind) {
  return kind != Kind::Xchg && kind != Kind::IncWrap && kind != Kind::DecWrap;
}

Type atomicx::getScalarType(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getElementType();
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType();
  return type;
}

int64_t atomicx::getLaneCount(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

int64_t atomicx::getByteSize(Type type) {
  Type scalar = getScalarType(type);
  int64_t count = isa<ComplexType>(type) ? 2 : getLaneCount(type);
  if (!scalar.isIntOrFloat())
    return count * 8;
  return count * llvm::divideCeil(scalar.getIntOrFloatBitWidth(), 8);
}

Type atomicx::getTotalType(Type type) {
  auto scalar = dyn_cast<FloatType>(getScalarType(type));
  if (!scalar || scalar.getWidth() >= 32)
    return type;
  Type f32 = Float32Type::get(type.getContext());
  return isa<ComplexType>(type) ? ComplexType::get(f32) : f32;
}

Type atomicx::getMaskType(Type type) {
  Type i1 = IntegerType::get(type.getContext(), 1);
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(i1);
  return i1;
}

static APFloat getFloatIdentity(Kind kind, const llvm::fltSemantics &format) {
  switch (kind) {
  case Kind::Add:
  case Kind::Sub:
    return APFloat::getZero(format, /*Negative=*/kind == Kind::Add);
  case Kind::Mul:
    return APFloat::getOne(format);
  case Kind::Minimum:
  case Kind::Maximum:
    return APFloat::semanticsHasInf(format)
               ? APFloat::getInf(format, kind == Kind::Maximum)
               : APFloat::getLargest(format, kind == Kind::Maximum);
  default:
    return APFloat::getQNaN(format);
  }
}

static APInt getIntegerIdentity(Kind kind, unsigned width) {
  switch (kind) {
  case Kind::Mul:
    return APInt(width, 1);
  case Kind::MinS:
    return APInt::getSignedMaxValue(width);
  case Kind::MaxS:
    return APInt::getSignedMinValue(width);
  case Kind::MinU:
  case Kind::And:
    return APInt::getAllOnes(width);
  default:
    return APInt::getZero(width);
  }
}

TypedAttr atomicx::getIdentity(Kind kind, Type type) {
  if (!isAccumulable(kind))
    return {};
  if (auto floatType = dyn_cast<FloatType>(type))
    return FloatAttr::get(
        type, getFloatIdentity(kind, floatType.getFloatSemantics()));
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, getIntegerIdentity(kind, width));
}
