//===- Indices.cpp - How indices vary -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Indices.h"

#include "../Hoist.h"
#include "../PassDetail.h"
#include "atomicx/Target/Target.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

/// How many ops back the analyses look, which bounds their time.
static constexpr int maxDepth = 8;

static std::optional<uint64_t> getConstant(Value value) {
  APInt constant;
  if (!matchPattern(value, m_ConstantInt(&constant)) ||
      constant.getBitWidth() > 64)
    return std::nullopt;
  return constant.getSExtValue();
}

static void addTerms(LinearForm &form, Value value, uint64_t factor,
                     int depth) {
  if (std::optional<uint64_t> constant = getConstant(value)) {
    form.constant += factor * *constant;
    return;
  }
  Operation *op = depth < maxDepth ? value.getDefiningOp() : nullptr;
  if (isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op)) {
    addTerms(form, op->getOperand(0), factor, depth + 1);
    addTerms(form, op->getOperand(1), isa<arith::SubIOp>(op) ? -factor : factor,
             depth + 1);
    return;
  }
  if (isa_and_nonnull<arith::MulIOp, arith::ShLIOp>(op))
    if (std::optional<uint64_t> by = getConstant(op->getOperand(1)))
      return addTerms(form, op->getOperand(0),
                      isa<arith::MulIOp>(op) ? factor * *by
                                             : factor << (*by % 64),
                      depth + 1);
  // Widening a counter or a constant changes no sum.
  if (isa_and_nonnull<arith::IndexCastOp>(op) && value.getType().isIndex() &&
      (getConstant(op->getOperand(0)) ||
       scf::getForInductionVarOwner(op->getOperand(0))))
    return addTerms(form, op->getOperand(0), factor, depth + 1);

  for (auto &[term, sum] : form.terms)
    if (term == value)
      return void(sum += factor);
  form.terms.emplace_back(value, factor);
}

LinearForm::LinearForm(Value index) {
  // Two valid indices are not negative, so they differ as the narrow ones do.
  auto cast = index.getDefiningOp<arith::IndexCastOp>();
  addTerms(*this,
           cast && index.getType().isIndex() &&
                   cast.getIn().getType().getIntOrFloatBitWidth() >= 32
               ? cast.getIn()
               : index,
           1, 0);
  llvm::erase_if(terms, [](auto term) { return term.second == 0; });
  llvm::sort(terms, [](auto lhs, auto rhs) {
    return lhs.first.getAsOpaquePointer() < rhs.first.getAsOpaquePointer();
  });
}

uint64_t LinearForm::getStep(scf::ForOp loop) const {
  uint64_t step = 0;
  for (auto [term, factor] : terms) {
    if (term == loop.getInductionVar())
      step = factor;
    else if (!isOutside(term, loop) && !scf::getForInductionVarOwner(term))
      return 0;
  }
  return step;
}

bool atomicx::stepsWith(AccessOpInterface op, Operation *loop) {
  auto forOp = dyn_cast<scf::ForOp>(loop);
  return forOp && llvm::any_of(op.getIndices(), [&](Value index) {
           return LinearForm(index).getStep(forOp) != 0;
         });
}

/// How much `value` usually grows from one lane to the next.
static std::optional<uint64_t> guessLaneStride(Value value, int depth) {
  using Stride = std::optional<uint64_t>;
  if (depth > maxDepth)
    return std::nullopt;
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return guessLaneStride(loop.getLowerBound(), depth + 1);
  Operation *op = value.getDefiningOp();
  if (!op)
    return isUniform(value) ? Stride(0) : std::nullopt;

  SmallVector<uint64_t> strides;
  for (Value operand : op->getOperands()) {
    Stride stride = guessLaneStride(operand, depth + 1);
    if (!stride)
      return std::nullopt;
    strides.push_back(*stride);
  }
  bool isSteady =
      llvm::all_of(strides, [](uint64_t stride) { return stride == 0; });
  return TypeSwitch<Operation *, Stride>(op)
      .Case<gpu::ThreadIdOp, gpu::GlobalIdOp>(
          [](auto id) { return id.getDimension() == gpu::Dimension::x; })
      .Case([](gpu::LaneIdOp) { return 1; })
      .Case([&](arith::AddIOp) { return strides[0] + strides[1]; })
      .Case([&](arith::SubIOp) { return strides[0] - strides[1]; })
      .Case([&](arith::MulIOp mul) -> Stride {
        if (Stride scale = getConstant(mul.getRhs()))
          return strides[0] * *scale;
        return isSteady ? Stride(0) : std::nullopt;
      })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>(
          [&](auto) { return strides[0]; })
      // These split a flat index into a row and a column. Short rows are met
      // several times in one subgroup.
      .Case<arith::RemSIOp, arith::RemUIOp, arith::DivSIOp, arith::DivUIOp>(
          [&](auto split) -> Stride {
            if (!isSteady && getConstant(split.getRhs()).value_or(32) < 32)
              return std::nullopt;
            return isa<arith::RemSIOp, arith::RemUIOp>(op) ? strides[0] : 0;
          })
      .Default([&](Operation *) {
        bool isFunction = isMemoryEffectFree(op) || isa<memref::LoadOp>(op);
        return isSteady && isFunction && op->getNumRegions() == 0
                   ? Stride(0)
                   : std::nullopt;
      });
}

bool atomicx::looksCoalesced(AccessOpInterface op) {
  return !op.getIndices().empty() &&
         guessLaneStride(op.getIndices().back(), 0) ==
             uint64_t(getLaneCount(op.getValueType()));
}

/// Whether the results of `op` depend on its operands and its workgroup alone.
static bool isSameForEveryThread(Operation *op) {
  return isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp>(op) ||
         (isa_and_nonnull<arith::ArithDialect, memref::MemRefDialect>(
              op->getDialect()) &&
          isMemoryEffectFree(op));
}

static bool isUniform(Value value, int depth) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function =
        dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
    return function && isKernel(function) &&
           argument.getOwner()->isEntryBlock() &&
           argument.getArgNumber() < function.getNumArguments();
  }
  Operation *op = value.getDefiningOp();
  return depth < maxDepth && isSameForEveryThread(op) &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return isUniform(operand, depth + 1); });
}

bool atomicx::isUniform(Value value) { return ::isUniform(value, 0); }

/// Emits what `value` is in the workgroup's first thread, in the first
/// iteration of each loop. Returns null if that cannot be known here.
static Value emitForFirstThread(Emitter &b, Value value, int depth) {
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return emitForFirstThread(b, loop.getLowerBound(), depth + 1);
  if (value.getParentBlock() == b.getInsertionBlock() && isUniform(value))
    return value;
  Operation *op = value.getDefiningOp();
  if (!op || depth > maxDepth)
    return {};
  if (isa<gpu::ThreadIdOp, gpu::LaneIdOp>(op))
    return b.index(0);
  if (auto id = dyn_cast<gpu::GlobalIdOp>(op)) {
    Expr block = b.emit<gpu::BlockIdOp>(id.getDimension());
    return block * b.emit<gpu::BlockDimOp>(id.getDimension());
  }
  if (!isSameForEveryThread(op) || !canRunEarly(op))
    return {};

  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    Value first = emitForFirstThread(b, operand, depth + 1);
    if (!first)
      return {};
    mapping.map(operand, first);
  }
  // The first thread may be one that a branch keeps from overflowing.
  Operation *copy = b.clone(*op, mapping);
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(copy))
    copy->setAttr(flagged.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(
                      b.getContext(), arith::IntegerOverflowFlags::none));
  return copy->getResult(cast<OpResult>(value).getResultNumber());
}

Expr atomicx::estimateTrips(Emitter &b, Operation *op) {
  // Enough for any table to pay, and small enough for products not to overflow.
  constexpr int64_t many = 1 << 16;
  Expr trips = b.index(1);
  for (auto loop = op->getParentOfType<LoopLikeOpInterface>(); loop;
       loop = loop->getParentOfType<LoopLikeOpInterface>()) {
    auto forOp = dyn_cast<scf::ForOp>(loop.getOperation());
    if (!forOp)
      return b.index(many);
    SmallVector<Expr> bounds;
    for (Value bound :
         {forOp.getLowerBound(), forOp.getUpperBound(), forOp.getStep()}) {
      Value first = emitForFirstThread(b, bound, 0);
      if (!first)
        return b.index(many);
      bounds.push_back(
          first.getType().isIndex()
              ? b(first)
              : b.emit<arith::IndexCastOp>(b.getIndexType(), first));
    }
    // Floats divide quickly, and without trapping.
    auto toFloat = [&](Expr index) {
      return b.emit<arith::SIToFPOp>(b.getF32Type(), index.to(b.getI64Type()));
    };
    Expr distance = toFloat(bounds[1] - bounds[0]);
    Expr count = b.emit<math::CeilOp>(distance / toFloat(bounds[2]));
    count = count.gt(0).select(count.lt(many).select(count, many), 0);
    trips = trips *
            b.emit<arith::FPToUIOp>(b.getI32Type(), count).to(b.getIndexType());
    trips = b.emit<arith::MinUIOp>(trips, b.index(many));
  }
  return trips;
}
