//===- Vectorizer.cpp - A scatter's region for several points at once -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Vectorizer.h"
#include "../Division.h"
#include "../PassDetail.h"
#include "atomicx/Dialect/Search.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Variation
//===----------------------------------------------------------------------===//

Variation::Variation(ScatterOp op, size_t axis)
    : scatter(op), coordinate(op.getPoint()[axis]), varying({coordinate}) {
  // If anything inside an op varies, so do its results.
  op.getBody()->walk([&](Operation *inner) {
    if (!varies(inner))
      return;
    for (; inner != op; inner = inner->getParentOp())
      varying.insert_range(inner->getResults());
  });
}

bool Variation::varies(Operation *op) const {
  auto test = [&](Value value) { return varies(value); };
  return llvm::any_of(op->getOperands(), test) ||
         llvm::any_of(op->getResults(), test);
}

std::optional<size_t> Variation::getSteppedAxis(memref::LoadOp load) const {
  ValueRange indices = load.getIndices();
  auto step = llvm::find(indices, coordinate);
  if (step == indices.end() ||
      llvm::count_if(indices, [&](Value index) { return varies(index); }) != 1)
    return std::nullopt;
  return step - indices.begin();
}

bool Variation::onlySteps(int64_t destAxis) const {
  auto doesMore = [&](Operation *op) {
    if (op == scatter || !varies(op))
      return false;
    if (auto site = dyn_cast<ContributeOp>(op))
      return llvm::any_of(llvm::enumerate(site.getIndices()), [&](auto index) {
        return int64_t(index.index()) == destAxis ? index.value() != coordinate
                                                  : varies(index.value());
      });
    if (auto load = dyn_cast<memref::LoadOp>(op))
      return !getSteppedAxis(load);
    return op->getNumRegions() > 0 || isDivision(op) || isa<cf::AssertOp>(op) ||
           op->hasTrait<OpTrait::IsTerminator>();
  };
  return destAxis >= 0 && !containsOp(scatter, doesMore);
}

static bool isLaneType(Type type) {
  return type.isIntOrIndexOrFloat() && isValueType(type);
}

bool Variation::hasVectorForm(Operation *op) {
  if (!llvm::all_of(op->getResultTypes(), isLaneType))
    return false;
  if (isa<cf::AssertOp, ContributeOp, memref::LoadOp, scf::IfOp, scf::YieldOp>(
          op))
    return true;
  return OpTrait::hasElementwiseMappableTraits(op) &&
         llvm::all_of(op->getOperandTypes(), isLaneType);
}

Operation *Variation::findObstacle() const {
  Operation *obstacle = nullptr;
  scatter->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool fits = (op->getNumRegions() == 0 || isa<scf::IfOp>(op)) &&
                (!varies(op) || hasVectorForm(op)) &&
                llvm::none_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
    if (fits)
      return WalkResult::advance();
    obstacle = op;
    return WalkResult::interrupt();
  });
  return obstacle;
}

//===----------------------------------------------------------------------===//
// Vectorizer
//===----------------------------------------------------------------------===//

Vectorizer::Vectorizer(Emitter &b, const Variation &variation, ValueRange point,
                       int64_t lanes)
    : b(b), variation(variation),
      first(point[variation.coordinate.getArgNumber()]), lanes(lanes),
      isTested(true) {
  computed.map(variation.coordinate.getOwner()->getArguments(), point);
  computed.erase(Value(variation.coordinate));
}

Vectorizer::Vectorizer(Emitter &b, const Variation &variation, Value first,
                       IRMapping known)
    : b(b), variation(variation), first(first), lanes(1), isTested(false),
      computed(std::move(known)) {}

Vectorizer Vectorizer::movedTo(Value otherFirst, int64_t otherLanes) const {
  Vectorizer moved = *this;
  moved.first = otherFirst;
  moved.lanes = otherLanes;
  return moved;
}

static bool stepsAlongLastAxis(const Variation &variation,
                               memref::LoadOp load) {
  return variation.getSteppedAxis(load) == load.getIndices().size() - 1;
}

bool Vectorizer::isContiguous(memref::LoadOp load) const {
  return !isTested || stepsAlongLastAxis(variation, load);
}

Expr Vectorizer::emitPrecondition(Emitter &b, const Variation &variation) {
  ScatterOp op = variation.scatter;
  Value extent = op.getSizes()[variation.coordinate.getArgNumber()];
  Expr holds = b.i1(true);
  op.getBody()->walk([&](memref::LoadOp load) {
    FlatView view(b, load.getMemRef());
    // A lane that fails reads the first element instead.
    holds = holds & multiply(b, view.sizes).ne(0);
    if (stepsAlongLastAxis(variation, load))
      holds = holds & b(view.strides.back()).eq(1) &
              b(view.sizes.back()).ge(extent);
  });
  return holds;
}

Expr Vectorizer::get(Value value) {
  ScatterOp scatter = variation.scatter;
  if (!scatter.getRegion().isAncestor(value.getParentRegion()))
    return b(value);
  if (computed.contains(value))
    return b(computed.lookup(value));

  if (value != variation.coordinate)
    emitOp(value.getDefiningOp());
  else if (lanes == 1)
    computed.map(value, first);
  else
    computed.map(value, broadcast(b(first), lanes) +
                            b.emit<vector::StepOp>(
                                VectorType::get(lanes, value.getType())));
  return b(computed.lookup(value));
}

Expr Vectorizer::getReach(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
  if (!branch)
    return broadcast(b.i1(true), lanes);
  Expr condition = getLanes(branch.getCondition());
  return getReach(branch) &
         (op->getBlock() == branch.thenBlock() ? condition : ~condition);
}

Expr Vectorizer::isInside(Value memref, ValueRange indices) {
  Values values = llvm::map_to_vector<6>(
      indices, [&](Value index) -> Value { return get(index); });
  return broadcast(areInside(b, values, getSizes(b, memref)), lanes);
}

Value Vectorizer::getFailure(Operation *op) {
  if (auto assertion = dyn_cast<cf::AssertOp>(op))
    return ~getLanes(assertion.getArg());
  if (!isa<memref::LoadOp>(op) && !isDivision(op))
    return {};
  get(op->getResult(0));
  return broadcast(b(failures.at(op)), lanes);
}

/// The indices of the first lane of a load that steps.
Values Vectorizer::getIndices(ValueRange indices) {
  return llvm::map_to_vector<6>(indices, [&](Value index) -> Value {
    return index == variation.coordinate ? first : get(index);
  });
}

Expr Vectorizer::locate(memref::LoadOp load) {
  return FlatView(b, load.getMemRef()).locate(getIndices(load.getIndices()));
}

void Vectorizer::prefetchStep(memref::LoadOp load, Expr::Operand distance,
                              Locality locality) {
  FlatView view(b, load.getMemRef());
  Values indices = getIndices(load.getIndices());
  Value &stepped = indices[*variation.getSteppedAxis(load)];
  stepped = b(stepped) + distance;
  prefetch(view.elements, view.locate(indices), locality);
}

bool Vectorizer::isUsed(Value value) const {
  return computed.contains(value) && !computed.lookup(value).use_empty();
}

Expr Vectorizer::emitLoad(memref::LoadOp load) {
  FlatView view(b, load.getMemRef());
  bool steps = variation.varies(load.getResult()) && isContiguous(load);
  Values indices = steps ? getIndices(load.getIndices())
                         : llvm::map_to_vector<6>(load.getIndices(),
                                                  [&](Value index) -> Value {
                                                    return get(index);
                                                  });
  Expr position = view.locate(indices);
  if (isTested) {
    Expr inside = areInside(b, ValueRange(indices).drop_back(steps),
                            ValueRange(view.sizes).drop_back(steps));
    failures[load] = ~inside;
    position = inside.select(
        position, broadcast(view.offset, getLaneCount(position.getType())));
  }
  if (!isa<VectorType>(position.getType()))
    return loadLanes(view.elements, position, steps ? lanes : 1);
  auto type = VectorType::get(lanes, load.getType());
  return b(vector::GatherOp::create(b, type, view.elements, b.index(0),
                                    position, broadcast(b.i1(true), lanes),
                                    b.constant(type, 0)));
}

void Vectorizer::emitOp(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return computed.map(load.getResult(), Value(emitLoad(load)));

  int64_t ownLanes = variation.varies(op) ? lanes : 1;
  auto getOwn = [&](Value value) { return broadcast(get(value), ownLanes); };
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Expr condition = getOwn(branch.getCondition());
    for (auto [result, ifTrue, ifFalse] :
         llvm::zip_equal(branch.getResults(), branch.thenYield().getResults(),
                         branch.elseYield().getResults())) {
      Expr chosen = getOwn(ifTrue);
      computed.map(result, Value(condition.select(chosen, getOwn(ifFalse))));
    }
    return;
  }

  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(getOwn(operand));
  if (isDivision(op)) {
    Expr traps = emitTraps(op, b(operands[0]), b(operands[1]));
    failures[op] = traps;
    operands[1] = traps.select(1, operands[1]);
  }
  Operation *copy = b.clone(*op, computed);
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    result.setType(withLanes(result.getType(), ownLanes));
}
