//===- Table.cpp - Partial totals in workgroup memory ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Table.h"

#include "../Kinds.h"
#include "../Memory.h"
#include "../PassDetail.h"
#include "Indices.h"

using namespace mlir;
using namespace mlir::atomicx;

/// With fewer updates a thread, setting up and flushing cost more than they
/// save.
static constexpr int64_t minTrips = 4;
static constexpr int64_t minLines = 16;
/// A copy of so few elements pays whenever a table would.
static constexpr int64_t smallCopy = 512;
/// What each workgroup buffer may lose to alignment.
static constexpr int64_t slack = 16;

std::optional<Table::Layout>
Table::Layout::choose(MemRefType type, int64_t lineSize, int64_t budget) {
  int64_t size = getByteSize(getPartialType(type.getElementType()));
  if (type.hasStaticShape() &&
      type.getNumElements() <= std::min(smallCopy, budget / size)) {
    int64_t elements = std::max<int64_t>(type.getNumElements(), 1);
    return Layout{lineSize, 0, elements, elements * size};
  }
  int64_t lineBytes = lineSize * size + wordSize;
  int64_t lines = budget / lineBytes;
  if (lines < minLines)
    return std::nullopt;
  if (type.hasStaticShape())
    lines = std::min<int64_t>(
        lines, llvm::divideCeil(type.getNumElements(), lineSize));
  return Layout{lineSize, lines, lines * lineSize, lines * lineBytes};
}

std::optional<int64_t> atomicx::getWorkgroupBytes(gpu::GPUFuncOp kernel,
                                                  bool ignoreDynamic) {
  DataLayout layout = DataLayout::closest(kernel);
  bool isDynamic = false;
  int64_t bytes = 0;
  auto count = [&](Type element, int64_t elements, uint64_t alignment) {
    isDynamic |= elements == 0 || isa<BaseMemRefType>(element);
    if (isa<BaseMemRefType>(element))
      return;
    bytes += elements * llvm::alignTo(layout.getTypeSize(element),
                                      layout.getTypeABIAlignment(element)) +
             std::max<int64_t>(alignment, slack);
  };
  auto countMemRef = [&](Type type, uint64_t alignment) {
    auto memref = cast<MemRefType>(type);
    count(memref.getElementType(),
          memref.hasStaticShape() ? memref.getNumElements() : 0, alignment);
  };

  for (auto [index, buffer] :
       llvm::enumerate(kernel.getWorkgroupAttributions())) {
    auto alignment =
        dyn_cast_or_null<IntegerAttr>(kernel.getWorkgroupAttributionAttr(
            index, LLVM::LLVMDialect::getAlignAttrName()));
    countMemRef(buffer.getType(), alignment ? alignment.getInt() : 0);
  }
  // Whatever the module has may be used by a function that the kernel calls.
  for (Operation &symbol : *kernel->getBlock()) {
    if (auto global = dyn_cast<memref::GlobalOp>(symbol);
        global && getDeclaredSpace(global.getType()) == Space::Workgroup)
      countMemRef(global.getType(), global.getAlignment().value_or(0));
    if (auto global = dyn_cast<LLVM::GlobalOp>(symbol);
        global && getNumberedSpace(global.getAddrSpace()) == Space::Workgroup)
      count(global.getType(), layout.getTypeSize(global.getType()) != 0,
            global.getAlignment().value_or(0));
  }
  kernel.walk([&](Operation *op) {
    isDynamic |= isa<gpu::DynamicSharedMemoryOp, CallOpInterface>(op);
    // Upstream gives it one value for each subgroup.
    if (isa<gpu::AllReduceOp>(op))
      count(op->getResult(0).getType(), 32, 0);
  });
  if (isDynamic && !ignoreDynamic)
    return std::nullopt;
  return bytes + 2 * slack;
}

static Expr getThreadCount(Emitter &b) {
  Expr count = b.index(1);
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})
    count = count * b.emit<gpu::BlockDimOp>(dim);
  return count;
}

/// Shares the indices below `count`, an i32, among the workgroup's threads.
static void forEachInWorkgroup(Emitter &b, Value count,
                               function_ref<void(Expr)> body) {
  Expr thread = b.index(0);
  for (auto dim : {gpu::Dimension::z, gpu::Dimension::y, gpu::Dimension::x}) {
    thread = thread * b.emit<gpu::BlockDimOp>(dim);
    thread = thread + b.emit<gpu::ThreadIdOp>(dim);
  }
  Expr step = getThreadCount(b).to(b.getI32Type());
  // Unlike a counted loop, this one is not unrolled, which saves a division.
  b.whileDo(
      Value(thread.to(b.getI32Type())),
      [&](ValueRange now) { return b(now[0]).lt(count); },
      [&](ValueRange now) {
        body(b(now[0]));
        return Values{b(now[0]) + step};
      });
}

static Value toIndex(Expr number) {
  return number.to(number.getEmitter().getIndexType());
}

Table::Table(Emitter &b, Operation *scope, ArrayRef<AccumulateOp> members,
             const Layout &layout, bool isObserved, Sink sink)
    : layout(layout) {
  AccumulateOp member = members.front();
  kind = Shape::of(member, member.getKind(), Space::Global).kind;
  auto kernel = cast<gpu::GPUFuncOp>(scope->getParentOp());
  // Upstream needs this count, which a kernel built in Python lacks.
  kernel->setAttr(kernel.getNumWorkgroupAttributionsAttrName(),
                  b.getI64IntegerAttr(kernel.getNumWorkgroupAttributions()));
  auto allocate = [&](int64_t count, Type element) {
    auto space = gpu::AddressSpaceAttr::get(b.getContext(),
                                            gpu::AddressSpace::Workgroup);
    return kernel.addWorkgroupAttribution(
        MemRefType::get(count, element, AffineMap(), space), b.getLoc());
  };
  values =
      allocate(layout.elements,
               getPartialType(getElementTypeOrSelf(member.getValueType())));
  if (layout.lines > 0)
    tags = allocate(layout.lines, b.getI32Type());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(scope);
  emitSetUp(b, members);
  b.setInsertionPointAfter(scope);
  emitFlush(b, member, isObserved, sink);
}

void Table::emitSetUp(Emitter &b, ArrayRef<AccumulateOp> members) {
  Value base = AccumulateOp(members.front()).getBase();
  Expr size = b.index(1);
  for (int64_t dim : llvm::seq(cast<MemRefType>(base.getType()).getRank())) {
    sizes.push_back(b.emit<memref::DimOp>(base, dim));
    size = size * sizes.back();
  }

  Expr trips = b.index(0);
  DenseMap<Block *, Value> estimates;
  for (AccumulateOp member : members) {
    Value &estimate = estimates[member->getBlock()];
    if (!estimate)
      estimate = estimateTrips(b, member);
    trips = trips + b(estimate) * getLaneCount(member.getValueType());
  }
  Expr updates = trips * getThreadCount(b);

  // Flushing a copy visits every element, so it needs as many updates to pay.
  Expr fits = size.le(layout.elements);
  Expr copies = fits & size.le(updates);
  Expr pays = trips.ge(minTrips);
  pays = pays & size.le(INT32_MAX);
  isCopy = tags ? copies : b.i1(true);
  limit = pays.select(size, 0);

  Type i32 = b.getI32Type();
  Expr lines = b.emit<arith::MinUIOp>(updates / (2 * layout.lineSize) + 1,
                                      b.index(layout.lines));
  usedLines = b(isCopy).select(0, lines).to(i32);
  usedElements = b(isCopy).select(size, lines * layout.lineSize).to(i32);

  b.ifThen(b(limit).ne(0), [&] {
    Expr identity = emitIdentity(b, kind, getElementTypeOrSelf(values));
    forEachInWorkgroup(b, usedElements, [&](Expr place) {
      memref::StoreOp::create(b, identity, values, toIndex(place));
    });
    if (tags)
      forEachInWorkgroup(b, usedLines, [&](Expr line) {
        memref::StoreOp::create(b, b.i32(0), tags, toIndex(line));
      });
    gpu::BarrierOp::create(b);
  });
}

void Table::emitFlush(Emitter &b, AccumulateOp member, bool isObserved,
                      Sink sink) const {
  auto flush = [&](Expr place, Value total) {
    Expr position = b(b.ifElse(
        isCopy, [&] { return Values{place}; },
        [&] {
          Expr tag =
              b.emit<memref::LoadOp>(tags, toIndex(place / layout.lineSize));
          Expr start = (tag - 1) * layout.lineSize;
          return Values{start + (place & (layout.lineSize - 1))};
        })[0]);
    Values indices(sizes.size());
    for (size_t dim = sizes.size(); dim-- > 0;) {
      Expr size = b(sizes[dim]).to(b.getI32Type());
      Expr outer = dim == 0 ? b.i32(0) : position / size;
      indices[dim] = toIndex(position - outer * size);
      position = outer;
    }
    Contribution contribution = {kind,          member.getScope(),
                                 Space::Global, member.getBase(),
                                 indices,       total};
    contribution.deviceLocal = member.getDeviceLocal();
    contribution.scalar = getScalarType(member.getValueType());
    sink(contribution);
  };

  b.ifThen(b(limit).ne(0), [&] {
    gpu::BarrierOp::create(b);
    Values identity =
        b.unpack(emitIdentity(b, kind, getElementTypeOrSelf(values)));
    forEachInWorkgroup(b, usedElements, [&](Expr place) {
      Expr total = b.emit<memref::LoadOp>(values, toIndex(place));
      Expr gotSomething = b.i1(false);
      for (auto [part, untouched] :
           llvm::zip_equal(b.unpack(total), identity)) {
        Expr bits = b(part).toBits();
        gotSomething = gotSomething | bits.ne(b(untouched).toBits());
      }
      b.ifThen(gotSomething, [&] { flush(place, total); });
    });
    if (isObserved)
      gpu::BarrierOp::create(b);
  });
}

Expr Table::claim(Expr slot, Expr tag) const {
  Emitter &b = slot.getEmitter();
  // Every target has these two ops on a word, so they skip the legalizer.
  Value address = b.emit<AddressOp>(
      AddressType::get(b.getContext(), Space::Workgroup), tags, toIndex(slot));
  Expr owner = b.emit<LoadOp>(tag.getType(), address, ValueRange(),
                              Scope::Workgroup, Order::Relaxed);
  Values settled = b.ifElse(
      owner.eq(0),
      [&] {
        auto attempt =
            CmpXchgOp::create(b, owner, tag, address, ValueRange(),
                              Scope::Workgroup, Order::Relaxed, Order::Relaxed);
        return Values{b(attempt.getSuccess()).select(tag, attempt.getOld())};
      },
      [&] { return Values{owner}; });
  return tag.eq(settled[0]);
}

Expr Table::find(Expr position, int64_t count) const {
  Emitter &b = position.getEmitter();
  Expr tag = position / layout.lineSize + 1;
  Expr within = position & (layout.lineSize - 1);
  auto miss = [&] { return Values{b.i32(-1)}; };
  auto probe = [&](Expr hash, function_ref<Values()> otherwise) {
    Expr slot = b(arith::MulUIExtendedOp::create(b, hash, usedLines).getHigh());
    return b.ifElse(
        claim(slot, tag),
        [&] { return Values{slot * layout.lineSize + within}; }, otherwise);
  };
  // Two chances, since a hot line that lost its only one would queue in memory.
  auto probeTwice = [&] {
    Expr hash = tag * int64_t(0x9e3779b1);
    return probe(hash, [&] {
      return probe((hash ^ (hash >> 15)) * int64_t(0x85ebca6b), miss);
    });
  };
  Expr isInOneLine =
      count == 1 ? b.i1(true) : (within + count).le(layout.lineSize);
  return b(b.ifElse(isInOneLine, probeTwice, miss)[0]);
}

void Table::route(Emitter &b, const Contribution &contribution,
                  Sink miss) const {
  Expr position = b.index(0);
  for (auto [size, index] : llvm::zip_equal(sizes, contribution.indices))
    position = position * size + index;
  int64_t count = getLaneCount(contribution.value.getType());
  Expr isInside = position.lt(limit);
  if (count > 1)
    isInside = isInside & (position + count).le(limit);

  Expr place = b(b.ifElse(
      isInside,
      [&] {
        Expr narrow = position.to(b.getI32Type());
        return b.ifElse(
            isCopy, [&] { return Values{narrow}; },
            [&] { return Values{find(narrow, count)}; });
      },
      [&] { return Values{b.i32(-1)}; })[0]);
  b.ifElse(
      place.eq(-1),
      [&] {
        miss(contribution);
        return Values();
      },
      [&] {
        Contribution local = {kind,
                              Scope::Workgroup,
                              Space::Workgroup,
                              values,
                              {toIndex(place)},
                              contribution.value,
                              contribution.mask};
        local.scalar = getScalarType(contribution.value.getType());
        local.emit(b);
        return Values();
      });
}
