//===- Canonicalize.cpp - Folds and canonical forms -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

/// Looks through a cast that only forgets sizes or strides.
static LogicalResult foldBaseCast(AccessOpInterface op) {
  auto cast = op.getBase().getDefiningOp<memref::CastOp>();
  if (!cast || !memref::CastOp::canFoldIntoConsumerOp(cast))
    return failure();
  op.getBaseMutable().set(cast.getSource());
  return success();
}

template <typename OpT>
static LogicalResult foldBaseAndMask(OpT op) {
  if (!op.getMask() || !matchPattern(op.getMask(), m_One()))
    return foldBaseCast(op);
  op.getMaskMutable().clear();
  return success();
}

OpFoldResult RMWOp::fold(FoldAdaptor) {
  return succeeded(foldBaseAndMask(*this)) ? getResult() : Value();
}

LogicalResult AccumulateOp::fold(FoldAdaptor, SmallVectorImpl<OpFoldResult> &) {
  return foldBaseAndMask(*this);
}

LogicalResult CmpXchgOp::fold(FoldAdaptor, SmallVectorImpl<OpFoldResult> &) {
  return foldBaseCast(*this);
}

OpFoldResult LoadOp::fold(FoldAdaptor) {
  return succeeded(foldBaseCast(*this)) ? getResult() : Value();
}

LogicalResult StoreOp::fold(FoldAdaptor, SmallVectorImpl<OpFoldResult> &) {
  return foldBaseCast(*this);
}

OpFoldResult UpdateOp::fold(FoldAdaptor) {
  return succeeded(foldBaseCast(*this)) ? getResult() : Value();
}

OpFoldResult OffsetOp::fold(FoldAdaptor) {
  return matchPattern(getBytes(), m_Zero()) ? getAddress() : Value();
}

static bool isAllOff(Value mask) {
  return mask && matchPattern(mask, m_Zero());
}

// An `rmw` of the identity stays: its write can carry a fence's ordering.
LogicalResult RMWOp::canonicalize(RMWOp op, PatternRewriter &rewriter) {
  TypedAttr zero = rewriter.getZeroAttr(op.getType());
  if (!isAllOff(op.getMask()) || !zero)
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, zero);
  return success();
}

static bool contributesIdentity(AccumulateOp op) {
  Attribute value;
  if (!matchPattern(op.getValue(), m_Constant(&value)))
    return false;
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    value = splat.getSplatValue<Attribute>();
  return value == getIdentity(op.getKind(), getScalarType(op.getValueType()));
}

LogicalResult AccumulateOp::canonicalize(AccumulateOp op,
                                         PatternRewriter &rewriter) {
  if (!isAllOff(op.getMask()) && !contributesIdentity(op))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

/// Drops a fence that the one next to it covers.
LogicalResult FenceOp::canonicalize(FenceOp op, PatternRewriter &rewriter) {
  for (Operation *neighbor : {op->getPrevNode(), op->getNextNode()}) {
    auto other = dyn_cast_or_null<FenceOp>(neighbor);
    if (other && other.getScope() >= op.getScope() &&
        join(other.getOrder(), op.getOrder()) == other.getOrder()) {
      rewriter.eraseOp(op);
      return success();
    }
  }
  return failure();
}

static std::optional<Kind> getKindOf(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case<arith::AddIOp, arith::AddFOp>([](auto) { return Kind::Add; })
      .Case<arith::SubIOp, arith::SubFOp>([](auto) { return Kind::Sub; })
      .Case<arith::MulIOp, arith::MulFOp>([](auto) { return Kind::Mul; })
      .Case([](arith::MinSIOp) { return Kind::MinS; })
      .Case([](arith::MaxSIOp) { return Kind::MaxS; })
      .Case([](arith::MinUIOp) { return Kind::MinU; })
      .Case([](arith::MaxUIOp) { return Kind::MaxU; })
      .Case([](arith::AndIOp) { return Kind::And; })
      .Case([](arith::OrIOp) { return Kind::Or; })
      .Case([](arith::XOrIOp) { return Kind::Xor; })
      .Case([](arith::MinimumFOp) { return Kind::Minimum; })
      .Case([](arith::MaximumFOp) { return Kind::Maximum; })
      .Case([](arith::MinNumFOp) { return Kind::MinNum; })
      .Case([](arith::MaxNumFOp) { return Kind::MaxNum; })
      .Default(std::nullopt);
}

std::optional<std::pair<Kind, Value>> atomicx::matchKind(UpdateOp op) {
  // An update takes a vector whole, where an `rmw` takes it lane by lane.
  if (isa<VectorType>(op.getType()))
    return std::nullopt;

  auto isOutside = [&](Value value) {
    return !op.getRegion().isAncestor(value.getParentRegion());
  };
  if (isOutside(op.getNewValue()))
    return std::pair(Kind::Xchg, op.getNewValue());

  Operation *combiner = op.getNewValue().getDefiningOp();
  std::optional<Kind> kind = combiner ? getKindOf(combiner) : std::nullopt;
  if (!kind || !isKindOf(*kind, op.getType()))
    return std::nullopt;
  Value current = combiner->getOperand(0);
  Value operand = combiner->getOperand(1);
  if (operand == op.getCurrentValue() && kind != Kind::Sub)
    std::swap(current, operand);
  if (current != op.getCurrentValue() || !isOutside(operand))
    return std::nullopt;
  return std::pair(*kind, operand);
}

LogicalResult UpdateOp::canonicalize(UpdateOp op, PatternRewriter &rewriter) {
  auto match = matchKind(op);
  if (!match)
    return failure();
  rewriter.replaceOpWithNewOp<RMWOp>(
      op, match->first, match->second, op.getBase(), op.getIndices(),
      /*mask=*/Value(), op.getScope(), op.getOrder(), op.getAlignmentAttr(),
      op.getDeviceLocal());
  return success();
}
