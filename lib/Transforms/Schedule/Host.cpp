//===- Host.cpp - What the host's schedules share -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "../Kinds.h"
#include "../PassDetail.h"

using namespace mlir;
using namespace mlir::atomicx;

static Numbering numberDensely(Emitter &b, const FlatView &view) {
  return {getDenseStrides(b, view.sizes), b.index(0), multiply(b, view.sizes)};
}

/// Counts from the lowest address, which a negative stride moves.
static Numbering numberByAddress(Emitter &b, const FlatView &view) {
  Numbering numbering = {view.strides, b.index(0), b.index(1)};
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides)) {
    Expr reach = (b(size).max(1) - 1) * stride;
    Expr backwards = reach.hasSignBit().select(-reach, 0);
    numbering.origin = numbering.origin + backwards;
    numbering.span = numbering.span + reach + backwards * 2;
  }
  return numbering;
}

static bool isInLoop(ContributeOp site, ScatterOp op) {
  Operation *around = site->getParentOp();
  while (isa<scf::IfOp>(around))
    around = around->getParentOp();
  return around != op;
}

/// The values in the region that `value` is computed from, and that are the
/// same along a row.
static Values findShared(Value value, const Variation &columns) {
  SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next)
    if (Operation *op = reached[next].getDefiningOp();
        op && columns.varies(reached[next]))
      reached.insert_range(op->getOperands());
  return llvm::filter_to_vector<6>(reached, [&](Value each) {
    return !columns.varies(each) &&
           columns.scatter->getRegion(0).isAncestor(each.getParentRegion());
  });
}

static void findRows(HostScatter &scatter) {
  ScatterOp op = scatter.op;
  if (op.getPoint().empty() || scatter.sites.size() != 1 || scatter.repeats)
    return;
  Variation columns(op, op.getPoint().size() - 1);
  ContributeOp site = scatter.sites.front();
  bool isRow =
      columns.varies(site) && columns.onlySteps(op.getDestType().getRank() - 1);
  Values payload = findShared(site.getValue(), columns);
  isRow &= llvm::all_of(ValueRange(payload).getTypes(), [](Type type) {
    return isValueType(type) && !isa<VectorType, LLVM::LLVMPointerType>(type);
  });
  // A space that is one row has nothing to share out but its columns.
  if (!isRow || op.getPoint().size() == 1)
    return;

  scatter.columns = columns;
  op.walk([&](memref::LoadOp load) {
    if (columns.varies(load.getResult()))
      scatter.rowLoads.push_back(load);
  });
  scatter.rowPayload = payload;
  scatter.width = scatter.b(scatter.pointSizes.pop_back_val());
  // Columns beyond the destination are dropped once, for all rows.
  if (op.getDrop()) {
    scatter.width = scatter.width.min(scatter.dest.sizes.back());
    Emitter before(site);
    site->setOperand(site->getNumOperands() - 1, before.index(0));
  }
}

HostScatter::HostScatter(Emitter &b, ScatterOp op)
    : b(b), op(op), kind(op.getKind()),
      element(op.getDestType().getElementType()), total(getTotalType(element)),
      dest(b, op.getDest()), dense(numberDensely(b, dest)),
      strided(numberByAddress(b, dest)), pointSizes(getSpaceSizes(b, op)),
      points(b.index(0)), width(b.index(1)), inputBytes(b.index(0)),
      hasFailed(allocateLocal(b, {}, b.getI1Type())) {
  store(b.i1(false), hasFailed, {});
  op.walk([&](ContributeOp site) {
    sites.push_back(site);
    repeats |= isInLoop(site, op);
  });
  SetVector<Value> inputs;
  op.walk([&](memref::LoadOp load) { inputs.insert(load.getMemRef()); });
  for (Value input : inputs)
    inputBytes = inputBytes + multiply(b, getSizes(b, input)) *
                                  getByteSize(getElementTypeOrSelf(input));
  findRows(*this);
  points = multiply(b, pointSizes);

  if (pointSizes.empty())
    return;
  lanes.emplace(op, pointSizes.size() - 1);
  obstacle = lanes->findObstacle();
  if (!obstacle &&
      llvm::any_of(getPayloadTypes(), llvm::IsaPred<ComplexType>) &&
      !sites.empty())
    obstacle = sites.front();
  if (obstacle)
    lanes.reset();
}

SmallVector<Type> HostScatter::getPayloadTypes() const {
  if (!columns)
    return {total};
  return llvm::to_vector(ValueRange(rowPayload).getTypes());
}

void HostScatter::parallel(Value tasks, function_ref<void(Expr)> body) const {
  auto loop =
      scf::ForallOp::create(b, OpFoldResult(tasks), ValueRange(), std::nullopt);
  loop->setDiscardableAttr(tasksAttrName, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(b(loop.getInductionVar(0)));
}

void HostScatter::failIf(Value condition) const {
  b.ifThen(condition, [&] {
    atomicx::StoreOp::create(b, b.i1(true), hasFailed, ValueRange(),
                             Scope::System, Order::Relaxed);
  });
}

void HostScatter::unlessFailed(function_ref<void()> body) const {
  b.ifThen(~load(b, hasFailed, {}), body);
}

Table HostScatter::getDestTable() const {
  return {dest.elements, dest.offset - strided.origin,
          columns ? b(strided.strides.back()) : b.index(1)};
}

void HostScatter::withInputLocality(function_ref<void(Locality)> body) const {
  b.ifThenElse(
      inputBytes.gt(lastCacheBytes), [&] { body(Locality::ReadOnce); },
      [&] { body(Locality::Reused); });
}

void Table::update(Kind kind, Expr position, Expr value) const {
  Expr old = loadLanes(elements, position, getLaneCount(value.getType()));
  storeLanes(applyKind(kind, old, value), elements, position);
}

Expr Updates::getKey(Value position) const {
  Emitter &b = begin.getEmitter();
  return load(b, keys, position).to(b.getIndexType());
}

bool atomicx::isStream(memref::LoadOp load) {
  return llvm::all_of(load.getIndices(), [](Value index) {
    return isa<BlockArgument>(index) || matchPattern(index, m_Constant());
  });
}

Interval atomicx::share(Expr size, Expr task, Value tasks, Expr::Operand unit) {
  // The first tasks take one unit more than the others.
  Expr units = size.ceilDiv(unit);
  auto findStart = [&](Expr number) {
    Expr start = number * (units / tasks);
    return ((start + number.min(units % tasks)) * unit).min(size);
  };
  Expr begin = findStart(task);
  return {begin, findStart(task + 1)};
}

void atomicx::forEachPiece(Interval numbers, ValueRange sizes,
                           Expr::Operand most,
                           function_ref<void(Interval, Values)> body) {
  Emitter &b = numbers.begin.getEmitter();
  b.whileDo(
      numbers.begin, [&](ValueRange at) { return b(at[0]).lt(numbers.end); },
      [&](ValueRange at) {
        Expr begin = b(at[0]);
        Values point = delinearize(begin, sizes);
        Expr length = (numbers.end - begin).min(most);
        if (sizes.size() > 1)
          length = length.min(b(sizes.back()) - point.back());
        Expr end = begin + length;
        body({begin, end}, point);
        return Values{end};
      });
}

Value atomicx::viewScratch(Value scratch, Expr offset, Expr size, Type type) {
  return memref::ViewOp::create(offset.getEmitter(),
                                MemRefType::get({ShapedType::kDynamic}, type),
                                scratch, offset, size);
}
