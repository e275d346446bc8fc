//===- ArrayScatterModule.cpp - The op for a form of scatter --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Transforms/Kinds.h"
#include "atomicx/Runtime/ArrayScatter.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::atomicx;

static MemRefType getMemRefType(Type element, int64_t rank, bool isDense) {
  SmallVector<int64_t> unknown(rank, ShapedType::kDynamic);
  if (isDense)
    return MemRefType::get(unknown, element);
  return MemRefType::get(unknown, element,
                         StridedLayoutAttr::get(element.getContext(),
                                                ShapedType::kDynamic, unknown));
}

/// Wraps around where `type` is narrower.
static Expr resizeInteger(Expr value, bool isSigned, Type type) {
  if (isSigned &&
      type.getIntOrFloatBitWidth() > value.getType().getIntOrFloatBitWidth())
    return value.getEmitter().emit<arith::ExtSIOp>(type, value);
  return value.to(type);
}

/// `value`, an element of `from`, as a `type` of the same or a higher class.
static Expr convert(Expr value, DType from, Type type) {
  Emitter &b = value.getEmitter();
  Type scalar = getScalarType(type);
  bool isSigned = from.code == DType::Int;
  if (scalar.isInteger(1))
    return value.ne(0);
  if (scalar.isInteger())
    return resizeInteger(value, isSigned, type);

  if (!value.getType().isInteger())
    value = value.to(scalar);
  else
    value = isSigned ? b.emit<arith::SIToFPOp>(scalar, value)
                     : b.emit<arith::UIToFPOp>(scalar, value);
  return value.getType() == type ? value
                                 : b.pack(type, {value, b.constant(scalar, 0)});
}

/// Whether the integer `value` keeps its meaning as an element of `to`.
static Expr fits(Expr value, DType from, DType to, Type type) {
  Emitter &b = value.getEmitter();
  bool wasSigned = from.code == DType::Int;
  bool isSigned = to.code == DType::Int;
  if (isSigned == wasSigned ? to.size >= from.size
                            : isSigned && to.size > from.size)
    return b.i1(true);
  Expr converted = resizeInteger(value, wasSigned, type);
  Expr same = resizeInteger(converted, isSigned, value.getType()).eq(value);
  if (isSigned == wasSigned)
    return same;
  return same & ~(wasSigned ? value : converted).hasSignBit();
}

namespace {
struct FunctionBuilder {
  func::FuncOp createFunction();
  /// The coordinates of `point` along the axes that input `number` has.
  Values select(size_t number, ValueRange point) const;
  Value getSize(size_t axis);
  Expr read(size_t number, ValueRange indices);
  /// Reads an index into `axis` of `memref`.
  Expr readIndex(size_t number, Value memref, int64_t axis, bool wraps);
  /// Reads a value or a weight, in the type of the total.
  Expr readFactor(size_t number, ValueRange indices);
  void build();

  size_t getValuesNumber() const { return form.inputs.size() - 1; }
  /// The axis of the values that the gather indexes.
  int getGatheredAxis() const {
    return llvm::popcount(form.inputs.back().axes &
                          llvm::maskTrailingOnes<uint64_t>(form.leadingRank));
  }

  const ScatterForm &form;
  Emitter &b;
  Type element = getElementType(form.outType, b.getContext());
  Value out = {};
  ValueRange inputs = {};
  ScatterOp scatter = {};
};
} // namespace

func::FuncOp FunctionBuilder::createFunction() {
  SmallVector<Type> types = {getMemRefType(
      element, form.leadingRank + form.indexCount + form.trailingRank,
      form.isOutDense)};
  for (auto [number, input] : llvm::enumerate(form.inputs)) {
    Type type = input.type.code == DType::Bool
                    ? b.getI8Type()
                    : getElementType(input.type, b.getContext());
    int rank = llvm::popcount(input.axes) +
               (form.hasGather && number == getValuesNumber());
    types.push_back(
        input.isByValue ? type : getMemRefType(type, rank, /*isDense=*/false));
  }
  return func::FuncOp::create(b, "scatter", b.getFunctionType(types, {}));
}

Values FunctionBuilder::select(size_t number, ValueRange point) const {
  Values selected;
  for (auto [axis, coordinate] : llvm::enumerate(point))
    if (form.inputs[number].axes >> axis & 1)
      selected.push_back(coordinate);
  return selected;
}

Value FunctionBuilder::getSize(size_t axis) {
  if (axis < form.leadingRank)
    return b.emit<memref::DimOp>(out, axis);
  if (axis >= form.leadingRank + form.indexRank)
    return b.emit<memref::DimOp>(out, axis - form.indexRank + form.indexCount);
  const auto *input = llvm::find_if(
      form.inputs, [&](const auto &each) { return each.axes >> axis & 1; });
  return b.emit<memref::DimOp>(
      inputs[input - form.inputs.begin()],
      llvm::popcount(input->axes & llvm::maskTrailingOnes<uint64_t>(axis)));
}

Expr FunctionBuilder::read(size_t number, ValueRange indices) {
  if (form.inputs[number].isByValue)
    return b(inputs[number]);
  return b(memref::LoadOp::create(b, inputs[number], indices));
}

Expr FunctionBuilder::readIndex(size_t number, Value memref, int64_t axis,
                                bool wraps) {
  Expr given = read(number, select(number, ValueRange(scatter.getPoint())));
  if (form.inputs[number].type.code == DType::UInt)
    return given.to(b.getIndexType());
  Expr index = b.emit<arith::IndexCastOp>(b.getIndexType(), given);
  // As unsigned, the sum is the smaller only if it has wrapped into the axis.
  // So an error names the index as it was given.
  return wraps ? index.min(index + b.emit<memref::DimOp>(memref, axis)) : index;
}

Expr FunctionBuilder::readFactor(size_t number, ValueRange indices) {
  DType type = form.inputs[number].type;
  Expr value = read(number, indices);
  if (type.code == DType::Bool)
    value = value.ne(0);
  else if (llvm::is_contained({Kind::MinS, Kind::MaxS, Kind::MinU, Kind::MaxU},
                              form.kind))
    if (Expr holds = fits(value, type, form.outType, element);
        !matchPattern(holds, m_One()))
      cf::AssertOp::create(b, holds, "the value does not fit");
  // The host converts a number, as a device may have no f64.
  OpBuilder::InsertionGuard guard(b);
  if (form.inputs[number].isByValue && type.code != DType::Bool)
    b.setInsertionPoint(scatter);
  return convert(value, type, getTotalType(element));
}

void FunctionBuilder::build() {
  Block *entry = createFunction().addEntryBlock();
  out = entry->getArgument(0);
  inputs = entry->getArguments().drop_front();
  b.setInsertionPointToStart(entry);
  b.setInsertionPoint(func::ReturnOp::create(b));

  Values sizes;
  for (size_t axis :
       llvm::seq(form.leadingRank + form.indexRank + form.trailingRank))
    sizes.push_back(getSize(axis));
  scatter =
      ScatterOp::create(b, form.kind, sizes, out, form.bounds == Bounds::Drop);
  b.setInsertionPointToStart(scatter.getBody());
  ValueRange point = scatter.getPoint();

  Values place = point.take_front(form.leadingRank);
  size_t number = 0;
  for (; number < form.indexCount; ++number)
    place.push_back(readIndex(number, out, int64_t(place.size()),
                              form.bounds == Bounds::Raise));
  llvm::append_range(place, point.take_back(form.trailingRank));

  size_t values = getValuesNumber();
  Values source = select(values, point);
  if (form.hasGather)
    source.insert(source.begin() + getGatheredAxis(),
                  readIndex(number++, inputs[values], getGatheredAxis(),
                            form.bounds != Bounds::Strict));
  Expr value = readFactor(values, source);
  if (form.hasWeights)
    value = applyKind(element.isInteger(1) ? Kind::And : Kind::Mul, value,
                      readFactor(number, select(number, point)));
  ContributeOp::create(b, value, place);
}

OwningOpRef<ModuleOp> atomicx::buildModule(const ScatterForm &form,
                                           MLIRContext *context) {
  context->loadDialect<AtomicXDialect, cf::ControlFlowDialect,
                       complex::ComplexDialect, func::FuncDialect,
                       memref::MemRefDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  Emitter b(*module);
  b.setInsertionPointToStart(module->getBody());
  FunctionBuilder{form, b}.build();
  return module;
}
