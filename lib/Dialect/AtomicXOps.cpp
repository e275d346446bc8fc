//===- AtomicXOps.cpp - Syntax, verifiers and effects ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

template <typename AttrT>
static ParseResult parseKeyword(OpAsmParser &parser, AttrT &attr) {
  auto value = FieldParser<decltype(attr.getValue())>::parse(parser);
  if (failed(value))
    return failure();
  attr = AttrT::get(parser.getContext(), *value);
  return success();
}

template <typename AttrT>
static void printKeyword(OpAsmPrinter &printer, Operation *, AttrT attr) {
  printer << stringifyEnum(attr.getValue());
}

static ParseResult
parseAddress(OpAsmParser &parser, OpAsmParser::UnresolvedOperand &base,
             SmallVectorImpl<OpAsmParser::UnresolvedOperand> &indices) {
  return failure(
      parser.parseOperand(base) ||
      parser.parseOperandList(indices, OpAsmParser::Delimiter::OptionalSquare));
}

static void printAddress(OpAsmPrinter &printer, Operation *, Value base,
                         ValueRange indices) {
  printer << base;
  if (isa<MemRefType>(base.getType()) || !indices.empty())
    printer << '[' << indices << ']';
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static LogicalResult verifyAddress(Operation *op, Value base,
                                   ValueRange indices) {
  auto memref = dyn_cast<MemRefType>(base.getType());
  size_t rank = memref ? memref.getRank() : 0;
  if (indices.size() != rank)
    return op->emitOpError()
           << "needs " << rank << " indices into " << base.getType()
           << ", but has " << indices.size();
  if (!memref)
    return success();
  if (!memref.isStrided())
    return op->emitOpError() << "needs a strided layout, but got " << memref;
  auto space = dyn_cast_or_null<gpu::AddressSpaceAttr>(memref.getMemorySpace());
  if (space && space.getValue() == gpu::AddressSpace::Private)
    return op->emitOpError(
        "needs global or workgroup memory, but the memref is private");
  return success();
}

static LogicalResult verifyElementType(Operation *op, Type type,
                                       MemRefType memref) {
  Type element = memref.getElementType();
  auto vector = dyn_cast<VectorType>(type);
  if (type == element) {
    // Upstream packs such an element into bits.
    if (vector && vector.getElementType().isInteger(1))
      return op->emitOpError() << "keeps each i1 in a byte, which " << memref
                               << " does not; use a memref of i1";
    return success();
  }
  if (!vector || vector.getElementType() != element)
    return op->emitOpError() << "has a value of type " << type
                             << ", but the memref holds " << element;
  if (memref.getRank() == 0 || !memref.isLastDimUnitStride())
    return op->emitOpError()
           << "needs a last dimension of stride 1 for a vector, but got "
           << memref;
  return success();
}

static LogicalResult verifyAccess(AccessOpInterface op) {
  Type type = op.getValueType();
  // The legalizer carries a 16-byte value as one integer.
  bool isLegalizedBits =
      isa<AddressType>(op.getBase().getType()) && type.isSignlessInteger(128);
  if (!isValueType(type) && !isLegalizedBits)
    return op.emitOpError()
           << "does not take " << type
           << "; the types are i1, i8, i16, i32, i64, index, f8E4M3FN, f8E5M2, "
              "f16, bf16, f32, f64, 1-D vectors of these, complex<f16>, "
              "complex<f32>, complex<f64> and !llvm.ptr";
  if (failed(verifyAddress(op, op.getBase(), op.getIndices())))
    return failure();
  if (auto memref = dyn_cast<MemRefType>(op.getBase().getType()))
    return verifyElementType(op, type, memref);
  return success();
}

LogicalResult atomicx::verifyKind(Operation *op, Kind kind, Type type,
                                  bool accumulates) {
  if (accumulates && !isAccumulable(kind))
    return op->emitOpError() << "cannot combine '" << stringifyKind(kind)
                             << "' in any order; use atomicx.rmw";
  if (isKindOf(kind, type))
    return success();

  InFlightDiagnostic diag = op->emitOpError()
                            << "has no kind '" << stringifyKind(kind) << "' on "
                            << type;
  if (kind == Kind::Add && getScalarType(type).isInteger(1))
    return diag << "; use 'or' for a sum that saturates, or 'xor' for one that "
                   "wraps";
  SmallVector<StringRef> kinds;
  for (unsigned value = 0; value <= getMaxEnumValForKind(); ++value) {
    Kind other = *symbolizeKind(value);
    if (isKindOf(other, type) && (!accumulates || isAccumulable(other)))
      kinds.push_back(stringifyKind(other));
  }
  if (!kinds.empty())
    diag << "; its kinds are " << llvm::join(kinds, ", ");
  return diag;
}

static LogicalResult verifyOrder(Operation *op, StringRef what, Order order,
                                 Order oneWay) {
  if (llvm::is_contained({Order::Relaxed, oneWay, Order::SeqCst}, order))
    return success();
  return op->emitOpError() << "needs " << what << " of relaxed, "
                           << stringifyOrder(oneWay) << " or seq_cst, but has "
                           << stringifyOrder(order);
}

LogicalResult RMWOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  return verifyKind(*this, getKind(), getValueType(), /*accumulates=*/false);
}

LogicalResult AccumulateOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  return verifyKind(*this, getKind(), getValueType(), /*accumulates=*/true);
}

LogicalResult CmpXchgOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  return verifyOrder(*this, "a failure order", getFailureOrder(),
                     Order::Acquire);
}

LogicalResult LoadOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  return verifyOrder(*this, "an order", getOrder(), Order::Acquire);
}

LogicalResult StoreOp::verify() {
  if (failed(verifyAccess(*this)))
    return failure();
  return verifyOrder(*this, "an order", getOrder(), Order::Release);
}

LogicalResult FenceOp::verify() {
  if (getOrder() == Order::Relaxed)
    return emitOpError("orders nothing when relaxed; use acquire, release, "
                       "acq_rel or seq_cst");
  return success();
}

LogicalResult UpdateOp::verify() { return verifyAccess(*this); }

LogicalResult UpdateOp::verifyRegions() {
  Block *body = getBody();
  if (body->getNumArguments() != 1 || getCurrentValue().getType() != getType())
    return emitOpError() << "needs a region with one argument of type "
                         << getType();
  if (!isa<YieldOp>(body->back()))
    return emitOpError("needs a region that ends in atomicx.yield");
  if (getNewValue().getType() != getType())
    return emitOpError() << "updates " << getType()
                         << ", but its region yields "
                         << getNewValue().getType();
  for (Operation &op : *body)
    if (!isMemoryEffectFree(&op))
      return op.emitOpError("has side effects, but the region of "
                            "atomicx.update may run many times");
  return success();
}

LogicalResult AddressOp::verify() {
  return verifyAddress(*this, getBase(), getIndices());
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

namespace {
/// What a thread has seen of other threads' writes. A load advances it, so two
/// loads are never merged and a polling loop is never removed.
struct Observations : SideEffects::Resource::Base<Observations> {
  StringRef getName() final { return "<AtomicObservations>"; }
};
} // namespace

using EffectList = SmallVectorImpl<MemoryEffects::EffectInstance>;

static void getAccessEffects(AccessOpInterface op, EffectList &effects) {
  if (!isa<StoreOp>(op))
    effects.emplace_back(MemoryEffects::Read::get(), &op.getBaseMutable());
  if (isa<LoadOp>(op))
    effects.emplace_back(MemoryEffects::Write::get(), Observations::get());
  else
    effects.emplace_back(MemoryEffects::Write::get(), &op.getBaseMutable());

  // An order concerns all memory, so these effects name no value.
  if (op.getOrder() != Order::Relaxed) {
    effects.emplace_back(MemoryEffects::Read::get());
    effects.emplace_back(MemoryEffects::Write::get());
  }
}

void RMWOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}
void AccumulateOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}
void CmpXchgOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}
void LoadOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}
void StoreOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}
void UpdateOp::getEffects(EffectList &effects) {
  getAccessEffects(*this, effects);
}

#define GET_OP_CLASSES
#include "atomicx/Dialect/AtomicXOps.cpp.inc"

#define GET_OP_CLASSES
#include "atomicx/Dialect/AtomicXInternalOps.cpp.inc"
