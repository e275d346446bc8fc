//===- ScatterOps.cpp - Syntax, verifiers and effects of scatter ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::atomicx;

void ScatterOp::build(OpBuilder &builder, OperationState &state, Kind kind,
                      ValueRange sizes, Value dest, bool drop) {
  build(builder, state, dyn_cast<RankedTensorType>(dest.getType()), kind, sizes,
        dest, drop);
  Region &region = *state.regions.front();
  region.emplaceBlock().addArguments(
      TypeRange(sizes), SmallVector<Location>(sizes.size(), state.location));
  ensureTerminator(region, builder, state.location);
}

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

ParseResult ScatterOp::parse(OpAsmParser &parser, OperationState &state) {
  FailureOr<Kind> kind = FieldParser<Kind>::parse(parser);
  if (failed(kind))
    return failure();
  state.getOrAddProperties<Properties>().kind =
      KindAttr::get(parser.getContext(), *kind);

  constexpr auto parens = OpAsmParser::Delimiter::Paren;
  Type index = parser.getBuilder().getIndexType();
  SmallVector<OpAsmParser::Argument> point;
  SmallVector<OpAsmParser::UnresolvedOperand> sizes;
  OpAsmParser::UnresolvedOperand dest;
  Type type;
  if (parser.parseArgumentList(point, parens) || parser.parseKeyword("in") ||
      parser.parseOperandList(sizes, parens) || parser.parseKeyword("into") ||
      parser.parseOperand(dest) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type) ||
      parser.resolveOperands(sizes, index, state.operands) ||
      parser.resolveOperand(dest, type, state.operands))
    return failure();
  if (isa<RankedTensorType>(type))
    state.addTypes(type);

  for (OpAsmParser::Argument &coordinate : point)
    coordinate.type = index;
  Region *region = state.addRegion();
  if (parser.parseRegion(*region, point))
    return failure();
  ensureTerminator(*region, parser.getBuilder(), state.location);
  return success();
}

void ScatterOp::print(OpAsmPrinter &printer) {
  printer << ' ' << stringifyKind(getKind()) << " (" << ValueRange(getPoint())
          << ") in (" << getSizes() << ") into " << getDest();
  printer.printOptionalAttrDict((*this)->getAttrs(), {getKindAttrName()});
  printer << " : " << getDest().getType() << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/false);
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static LogicalResult verifyLayout(ScatterOp op, MemRefType type) {
  if (!type.isStrided())
    return op.emitOpError() << "needs a strided layout, but got " << type;
  // A default layout has strides of 0 before an empty axis.
  if (llvm::is_contained(type.getShape(), 0))
    return success();
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (auto [axis, size, stride] : llvm::enumerate(type.getShape(), strides))
    if (stride == 0 && size != 1)
      return op.emitOpError() << "needs distinct elements, but axis " << axis
                              << " of the destination has a stride of 0";
  return success();
}

LogicalResult ScatterOp::verify() {
  for (Operation *around = (*this)->getParentOp(); around;
       around = around->getParentOp())
    if (isa<gpu::GPUModuleOp, gpu::LaunchOp, ScatterOp>(around))
      return emitOpError() << "stands in host code, but is inside a "
                           << around->getName();
  // A misspelt `drop` must not pass for a note of some other pass.
  for (NamedAttribute attr : (*this)->getDiscardableAttrs())
    if (!attr.getName().getValue().contains('.'))
      return emitOpError() << "has no attribute " << attr.getName()
                           << "; it takes only 'drop'";

  Type element = getDestType().getElementType();
  if (!isValueType(element) || isa<VectorType, LLVM::LLVMPointerType>(element))
    return emitOpError()
           << "does not take " << element
           << "; the types are i1, i8, i16, i32, i64, index, f8E4M3FN, f8E5M2, "
              "f16, bf16, f32, f64, complex<f16>, complex<f32> and "
              "complex<f64>";
  if (auto memref = dyn_cast<MemRefType>(getDestType());
      memref && failed(verifyLayout(*this, memref)))
    return failure();
  return verifyKind(*this, getKind(), element, /*accumulates=*/true);
}

static bool isViewOf(Value view, Value buffer) {
  while (view != buffer) {
    auto op = view.getDefiningOp<ViewLikeOpInterface>();
    if (!op)
      return false;
    view = op.getViewSource();
  }
  return true;
}

/// An op that states no effects, as a call, is checked once it is scheduled.
static LogicalResult verifyOnlyReads(ScatterOp scatter, Operation *op) {
  auto stated = dyn_cast<MemoryEffectOpInterface>(op);
  if (!stated || isa<ContributeOp>(op))
    return success();
  SmallVector<MemoryEffects::EffectInstance> effects;
  stated.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    // This is how an assertion keeps itself from being removed.
    if (op->getName().getStringRef() == "cf.assert")
      continue;
    if (!isa<MemoryEffects::Read>(effect.getEffect()))
      return op->emitOpError("writes or allocates memory, but the region of "
                             "atomicx.scatter only reads");
    Value read = effect.getValue();
    if (read && (isViewOf(read, scatter.getDest()) ||
                 isViewOf(scatter.getDest(), read)))
      return op->emitOpError("reads the destination of the atomicx.scatter "
                             "around it; read a copy");
  }
  return success();
}

LogicalResult ScatterOp::verifyRegions() {
  if (!llvm::equal(getBody()->getArgumentTypes(), getSizes().getTypes()))
    return emitOpError() << "has " << getSizes().size()
                         << " sizes, so it needs as many coordinates of type "
                            "index, but has "
                         << getPoint().size();
  WalkResult walked = getBody()->walk(
      [&](Operation *op) -> WalkResult { return verifyOnlyReads(*this, op); });
  return failure(walked.wasInterrupted());
}

LogicalResult ContributeOp::verify() {
  auto scatter = (*this)->getParentOfType<ScatterOp>();
  if (!scatter)
    return emitOpError("must be in the region of an atomicx.scatter");
  ShapedType dest = scatter.getDestType();
  if (int64_t(getIndices().size()) != dest.getRank())
    return emitOpError() << "needs " << dest.getRank() << " indices into "
                         << dest << ", but has " << getIndices().size();
  Type type = getValue().getType();
  Type total = getTotalType(dest.getElementType());
  if (type == dest.getElementType() || type == total)
    return success();
  InFlightDiagnostic diag = emitOpError() << "has a value of type " << type
                                          << ", but the destination takes "
                                          << dest.getElementType();
  if (total != dest.getElementType())
    diag << " or " << total;
  return diag;
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

namespace {
/// The updates that a scatter has collected.
struct Contributions : SideEffects::Resource::Base<Contributions> {
  StringRef getName() final { return "<ScatterContributions>"; }
};
} // namespace

void ScatterOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!isa<MemRefType>(getDestType()))
    return;
  effects.emplace_back(MemoryEffects::Read::get(), &getDestMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getDestMutable());
}

void ContributeOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Write::get(), Contributions::get());
}
