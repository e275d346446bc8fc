//===- Building.cpp - Variables, functions and views for schedules --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Building.h"
#include "../PassDetail.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

Value atomicx::allocateLocal(Emitter &b, ArrayRef<int64_t> shape,
                             Type element) {
  Operation *scope = b.getBlock()->getParentOp();
  while (!isa<scf::ForallOp, FunctionOpInterface>(scope))
    scope = scope->getParentOp();
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&scope->getRegion(0).front());
  return memref::AllocaOp::create(b, MemRefType::get(shape, element),
                                  shape.empty() ? IntegerAttr()
                                                : b.getI64IntegerAttr(64));
}

Expr atomicx::load(Emitter &b, Value memref, ValueRange indices) {
  return b(memref::LoadOp::create(b, memref, indices));
}

void atomicx::store(Expr value, Value memref, ValueRange indices) {
  memref::StoreOp::create(value.getEmitter(), value, memref, indices);
}

Variable::Variable(Expr initial)
    : emitter(&initial.getEmitter()),
      slot(allocateLocal(*emitter, {}, initial.getType())) {
  set(initial);
}

Expr Variable::get() const { return load(*emitter, slot, {}); }

void Variable::set(Expr::Operand value) const {
  store(emitter->constant(getElementTypeOrSelf(slot), value), slot, {});
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

Values atomicx::getSizes(Emitter &b, Value memref) {
  Values sizes;
  for (int64_t axis : llvm::seq(cast<MemRefType>(memref.getType()).getRank()))
    sizes.push_back(b.emit<memref::DimOp>(memref, axis));
  return sizes;
}

Expr atomicx::multiply(Emitter &b, ValueRange factors) {
  Expr product = b.index(1);
  for (Value factor : factors)
    product = product * factor;
  return product;
}

Values atomicx::getDenseStrides(Emitter &b, ValueRange sizes) {
  Values strides;
  for (size_t axis : llvm::seq(sizes.size()))
    strides.push_back(multiply(b, sizes.drop_front(axis + 1)));
  return strides;
}

Expr atomicx::linearize(Emitter &b, ValueRange coordinates,
                        ValueRange strides) {
  Expr sum = b.index(0);
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides)) {
    int64_t lanes = getLaneCount(coordinate.getType());
    Expr term = b(coordinate) * broadcast(b(stride), lanes);
    lanes = std::max(lanes, getLaneCount(sum.getType()));
    sum = broadcast(sum, lanes) + broadcast(term, lanes);
  }
  return sum;
}

Values atomicx::delinearize(Expr number, ValueRange sizes) {
  Values coordinates(sizes.size());
  for (size_t axis : llvm::reverse(llvm::seq(sizes.size()))) {
    coordinates[axis] = axis == 0 ? number : number % sizes[axis];
    if (axis > 0)
      number = number / sizes[axis];
  }
  return coordinates;
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

func::FuncOp atomicx::createLocalFunction(Emitter &b, ModuleOp module,
                                          StringRef name) {
  auto function =
      func::FuncOp::create(b.getLoc(), name, b.getFunctionType({}, {}));
  function.setPrivate();
  function->setAttr("llvm.linkage",
                    b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  SymbolTable(module).insert(function);
  b.setInsertionPointToStart(function.addEntryBlock());
  b.setInsertionPoint(func::ReturnOp::create(b));
  return function;
}

Values atomicx::captureArguments(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  SetVector<Value> used;
  body.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!body.isAncestor(operand.getParentRegion()))
        used.insert(operand);
  });

  OpBuilder b = OpBuilder::atBlockBegin(&body.front());
  Values captured;
  for (Value outer : used) {
    Value inner;
    if (matchPattern(outer, m_Constant())) {
      inner = b.clone(*outer.getDefiningOp())->getResult(0);
    } else {
      inner = body.addArgument(outer.getType(), outer.getLoc());
      captured.push_back(outer);
    }
    replaceAllUsesInRegionWith(outer, inner, body);
  }
  function.setType(b.getFunctionType(body.getArgumentTypes(), {}));
  return captured;
}

Value atomicx::callRuntime(Emitter &b, StringRef name, Type result,
                           ValueRange operands) {
  auto module = b.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto callee = module.lookupSymbol<func::FuncOp>(name);
  if (!callee) {
    OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
    callee = func::FuncOp::create(
        top, module.getLoc(), name,
        b.getFunctionType(operands, ArrayRef(&result, result ? 1 : 0)));
    callee.setPrivate();
    // C has no way to return a memref as LLVM does.
    if (isa_and_nonnull<MemRefType>(result))
      callee->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                      b.getUnitAttr());
  }
  auto call = func::CallOp::create(b, callee, operands);
  return result ? call.getResult(0) : Value();
}

Value atomicx::acquireScratch(Expr bytes) {
  Emitter &b = bytes.getEmitter();
  return callRuntime(b, "atomicxAcquireScratch",
                     MemRefType::get({ShapedType::kDynamic}, b.getI8Type()),
                     bytes);
}

void atomicx::releaseScratch(Emitter &b, Value buffer) {
  callRuntime(b, "atomicxReleaseScratch", {},
              b.emit<memref::ExtractAlignedPointerAsIndexOp>(buffer));
}

//===----------------------------------------------------------------------===//
// Flat memory
//===----------------------------------------------------------------------===//

FlatView::FlatView(Emitter &b, Value memref) : offset(b.index(0)) {
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  auto toValues = [&](ArrayRef<OpFoldResult> fields) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), fields);
  };
  offset = b(toValues(metadata.getConstifiedMixedOffset())[0]);
  sizes = toValues(metadata.getConstifiedMixedSizes());
  strides = toValues(metadata.getConstifiedMixedStrides());

  auto type = cast<MemRefType>(memref.getType());
  OpFoldResult unbounded = b.index(INT64_MAX);
  elements = memref::ReinterpretCastOp::create(
      b,
      MemRefType::get({ShapedType::kDynamic}, type.getElementType(),
                      AffineMap(), type.getMemorySpace()),
      metadata.getBaseBuffer(), b.getIndexAttr(0), unbounded,
      OpFoldResult(b.getIndexAttr(1)));
}

Expr FlatView::locate(ValueRange indices) const {
  Expr distance = linearize(offset.getEmitter(), indices, strides);
  return distance + broadcast(offset, getLaneCount(distance.getType()));
}

Type atomicx::withLanes(Type type, int64_t lanes) {
  return lanes == 1 ? type : VectorType::get(lanes, type);
}

Expr atomicx::broadcast(Expr value, int64_t lanes) {
  if (lanes == 1 || isa<VectorType>(value.getType()))
    return value;
  return value.getEmitter().emit<vector::BroadcastOp>(
      withLanes(value.getType(), lanes), value);
}

/// Both as vectors, if one is.
static std::pair<Expr, Expr> matchLanes(Expr lhs, Expr rhs) {
  int64_t lanes =
      std::max(getLaneCount(lhs.getType()), getLaneCount(rhs.getType()));
  return {broadcast(lhs, lanes), broadcast(rhs, lanes)};
}

Expr atomicx::areInside(Emitter &b, ValueRange indices, ValueRange sizes) {
  Expr inside = b.i1(true);
  for (auto [index, size] : llvm::zip_equal(indices, sizes)) {
    auto [lhs, rhs] = matchLanes(b(index), b(size));
    std::tie(lhs, rhs) = matchLanes(inside, lhs.lt(rhs));
    inside = lhs & rhs;
  }
  return inside;
}

Expr atomicx::loadLanes(Value memref, Expr position, int64_t lanes) {
  Emitter &b = position.getEmitter();
  if (lanes == 1)
    return load(b, memref, position);
  return b(vector::LoadOp::create(
      b, VectorType::get(lanes, getElementTypeOrSelf(memref)), memref,
      position));
}

void atomicx::storeLanes(Expr value, Value memref, Value position) {
  if (!isa<VectorType>(value.getType()))
    return store(value, memref, position);
  vector::StoreOp::create(value.getEmitter(), value, memref, position);
}

void atomicx::prefetch(Value memref, Expr position, Locality locality) {
  memref::PrefetchOp::create(position.getEmitter(), memref, position,
                             /*isWrite=*/false, llvm::to_underlying(locality),
                             /*isDataCache=*/true);
}
