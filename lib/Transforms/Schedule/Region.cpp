//===- Region.cpp - The region of a scatter, with its tests ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Region.h"
#include "../Division.h"
#include "../Hoist.h"
#include "../Kinds.h"
#include "../Math/Functions.h"
#include "../PassDetail.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Normalizing
//===----------------------------------------------------------------------===//

/// Why a region cannot have `op`; empty if it can.
static StringRef findObstacle(Operation *op) {
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return "makes a memref for each point; index the whole memref instead";
  if (op->getNumSuccessors() > 0)
    return "is unstructured; use scf for branches and loops";
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return load.getMemRefType().isStrided() && isValueType(load.getType()) &&
                   !isa<LLVM::LLVMPointerType>(load.getType())
               ? ""
               : "needs a strided memref of numbers that atomicx has";
  if (isa<CallOpInterface>(op))
    return "cannot be inlined, so what it touches is unknown";
  if (isa_and_nonnull<gpu::GPUDialect>(op->getDialect()))
    return "needs a kernel, but a scatter has no threads of its own";
  if (isa<cf::AssertOp, ContributeOp>(op) ||
      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
      isMemoryEffectFree(op))
    return "";
  return "has accesses that cannot be tested; use memref.load";
}

/// x86 moves a bf16 between blocks with a call for each lane, but not its bits.
static Expr widen(Expr value, Type scalar) {
  return (getScalarType(value.getType()).isBF16() ? emitWidenToF32(value)
                                                  : value)
      .to(scalar);
}

void atomicx::hoistInvariants(ScatterOp op) {
  Region *region = &op.getRegion();
  region->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (inner->getNumRegions() > 0 ||
        inner->hasTrait<OpTrait::IsTerminator>() || !canRunEarly(inner) ||
        isa_and_nonnull<gpu::GPUDialect>(inner->getDialect()) ||
        llvm::any_of(inner->getOperands(), [&](Value operand) {
          return region->isAncestor(operand.getParentRegion());
        }))
      return WalkResult::advance();
    inner->moveBefore(op);
    return WalkResult::skip();
  });
}

LogicalResult atomicx::normalizeRegion(ScatterOp op) {
  hoistInvariants(op);
  Region *region = &op.getRegion();
  WalkResult walked = region->walk([](Operation *inner) -> WalkResult {
    StringRef obstacle = findObstacle(inner);
    if (obstacle.empty())
      return success();
    return emitError(inner->getLoc())
           << "in a scatter, this " << inner->getName() << ' ' << obstacle;
  });
  if (walked.wasInterrupted())
    return failure();

  bool subtracts = op.getKind() == Kind::Sub;
  Type total = getTotalType(op.getDestType().getElementType());
  region->walk([&](ContributeOp site) {
    Emitter b(site);
    Expr value = b(site.getValue()).to(getScalarType(total));
    site.getValueMutable().set(subtracts ? -value : value);
  });
  if (subtracts)
    op.setKind(Kind::Add);
  region->walk([](arith::ExtFOp extension) {
    Emitter b(extension);
    Type wide = getScalarType(extension.getType());
    extension.replaceAllUsesWith(widen(b(extension.getIn()), wide));
    extension.erase();
  });
  return success();
}

Values atomicx::getSpaceSizes(Emitter &b, ScatterOp op) {
  Values sizes;
  for (Value size : op.getSizes())
    sizes.push_back(b.emit<arith::MaxSIOp>(size, b.index(0)));
  return sizes;
}

Expr atomicx::applyPartial(Kind kind, Expr old, Expr partial) {
  Emitter &b = old.getEmitter();
  auto scalar = dyn_cast<FloatType>(getScalarType(old.getType()));
  if (!scalar)
    return applyKind(kind, old, partial);

  Expr total =
      applyKind(kind, widen(old, getScalarType(partial.getType())), partial);
  Expr identity = emitIdentity(b, kind, partial.getType());
  if (isa<ComplexType>(old.getType())) {
    Expr isIdentity = b.i1(true);
    for (auto [part, neutral] :
         llvm::zip_equal(b.unpack(partial), b.unpack(identity)))
      isIdentity = isIdentity & toLaneBits(b(part)).eq(toLaneBits(b(neutral)));
    return isIdentity.select(old, total.to(scalar));
  }
  // x86 would round to bf16 with a call for each lane.
  Expr rounded =
      scalar.isBF16() ? emitRoundTo(total, scalar) : total.to(scalar);
  Expr isIdentity = toLaneBits(partial).eq(toLaneBits(identity));
  Expr oldBits = toLaneBits(old);
  return bitcastLanes(isIdentity.select(oldBits, toLaneBits(rounded)), scalar);
}

//===----------------------------------------------------------------------===//
// FirstError
//===----------------------------------------------------------------------===//

FirstError::FirstError(Emitter &b) : b(b) {
  for (Expr zero : {b.i32(0), b.i32(0), b.i32(0), b.index(0), b.index(0)})
    fields.emplace_back(zero);
}

void FirstError::record(AtomicxErrorCode error, Operation *op, Value index,
                        Value size, Value isIndexUnsigned) const {
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  Values values = {b.i32(error), b.i32(place ? place.getLine() : 0),
                   isIndexUnsigned, index, size};
  b.ifThen(~exists(), [&] {
    for (auto [field, value] : llvm::zip_equal(fields, values))
      if (value)
        field.set(value);
  });
}

Expr FirstError::exists() const { return fields.front().get().ne(0); }

Values FirstError::getFields() const {
  return llvm::map_to_vector<6>(
      fields, [](const Variable &field) -> Value { return field.get(); });
}

//===----------------------------------------------------------------------===//
// One point
//===----------------------------------------------------------------------===//

namespace {
/// Puts tests around the ops in a copy of the region.
struct PointTests {
  void recordBadIndex(AtomicxErrorCode code, Operation *op, ValueRange indices,
                      ValueRange sizes) {
    for (auto [index, size] : llvm::zip_equal(indices, sizes)) {
      bool isUnsigned = isa_and_nonnull<arith::IndexCastUIOp, index::CastUOp>(
          index.getDefiningOp());
      Values fields = {index, size, b.i32(isUnsigned)};
      b.ifThen(b(index).ge(size), [&] {
        error.record(code, op, fields[0], fields[1], fields[2]);
      });
    }
  }

  void failIf(Value condition, AtomicxErrorCode code, Operation *op) {
    b.ifThen(condition, [&] {
      error.record(code, op);
      isValid.set(0);
    });
  }

  void test(memref::LoadOp op) {
    Values sizes = getSizes(b, op.getMemRef());
    Values result = b.ifElse(
        areInside(b, op.getIndices(), sizes),
        [&] { return Values{load(op.getMemRef(), op.getIndices())}; },
        [&] {
          recordBadIndex(AtomicxBadLoad, op, op.getIndices(), sizes);
          isValid.set(0);
          return Values{b.constant(op.getType(), 0)};
        });
    op.replaceAllUsesWith(result.front());
    op.erase();
  }

  void test(ContributeOp op) {
    Values sizes = getSizes(b, scatter.getDest());
    ValueRange indices = op.getIndices().take_front(sizes.size());
    ValueRange payload = op.getIndices().drop_front(sizes.size());
    Expr inside = areInside(b, indices, sizes);
    b.ifThen(inside & isValid.get(), [&] { contribute(payload, indices); });
    if (!scatter.getDrop())
      b.ifThen(~inside, [&] {
        recordBadIndex(AtomicxBadContribution, op, indices, sizes);
      });
    op.erase();
  }

  void test(cf::AssertOp op) {
    failIf(~b(op.getArg()), AtomicxFailedAssertion, op);
    op.erase();
  }

  // A loop ends once the point has failed, as its bounds may be just as bad.
  void test(scf::ConditionOp op) {
    op.getConditionMutable().set(isValid.get() & op.getCondition());
  }

  void test(scf::ForOp op) {
    Values start = {op.getLowerBound()};
    llvm::append_range(start, op.getInitArgs());
    auto less = op.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                    : arith::CmpIPredicate::slt;
    Values results = b.whileDo(
        start,
        [&](ValueRange now) {
          return isValid.get() &
                 b.emit<arith::CmpIOp>(less, now[0], op.getUpperBound());
        },
        [&](ValueRange now) {
          Operation *yield = op.getBody()->getTerminator();
          IRRewriter(b).inlineBlockBefore(op.getBody(), b.getBlock(),
                                          b.getInsertionPoint(), now);
          Values next = {b(now[0]) + op.getStep()};
          llvm::append_range(next, yield->getOperands());
          yield->erase();
          return next;
        });
    op.replaceAllUsesWith(ValueRange(results).drop_front());
    op.erase();
  }

  void testDivision(Operation *op) {
    Expr divisor = b(op->getOperand(1));
    Expr traps = emitTraps(op, b(op->getOperand(0)), divisor);
    failIf(traps.any(), AtomicxBadDivision, op);
    op->setOperand(1, traps.select(1, divisor));
  }

  Emitter &b;
  ScatterOp scatter;
  const FirstError &error;
  function_ref<Value(Value, ValueRange)> load;
  function_ref<void(ValueRange, ValueRange)> contribute;
  Variable isValid{b.i1(true)};
};
} // namespace

void atomicx::emitPoint(Emitter &b, ScatterOp op, ValueRange point,
                        const FirstError &error,
                        function_ref<Value(Value, ValueRange)> load,
                        function_ref<Values(ContributeOp)> getPayload,
                        function_ref<void(ValueRange, ValueRange)> contribute) {
  PointTests tests = {b, op, error, load, contribute};
  IRMapping mapping;
  mapping.map(op.getPoint(), point);
  SmallVector<Operation *> copies;
  for (Operation &inner : op.getBody()->without_terminator())
    b.clone(inner, mapping)->walk([&](Operation *copy) {
      copies.push_back(copy);
    });

  // As operands, the payloads follow each replacement of a load or a loop.
  op.walk([&](ContributeOp site) {
    auto copy = cast<ContributeOp>(mapping.lookup(site.getOperation()));
    for (Value value : getPayload(site))
      copy.getIndicesMutable().append(mapping.lookupOrDefault(value));
  });

  OpBuilder::InsertionGuard guard(b);
  for (Operation *copy : copies) {
    b.setInsertionPoint(copy);
    if (isDivision(copy))
      tests.testDivision(copy);
    TypeSwitch<Operation *>(copy)
        .Case<cf::AssertOp, ContributeOp, memref::LoadOp, scf::ConditionOp,
              scf::ForOp>([&](auto each) { tests.test(each); });
  }
}
