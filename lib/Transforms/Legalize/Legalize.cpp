//===- Legalize.cpp - Rewrite into native atomics -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "Expander.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXLEGALIZE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

namespace {
/// A set, since combining makes several like ops of one.
using Remarks = SetVector<std::pair<Location, StringAttr>>;

/// Legalizes one op.
class Legalizer {
public:
  Legalizer(AccessOpInterface op, Space space, const Target &target,
            Remarks *remarks)
      : op(op), space(space), target(target), remarks(remarks), b(op),
        type(op.getValueType()), size(getByteSize(type)) {}

  LogicalResult run();

private:
  Site emitSite();
  /// The narrowest instruction that can do the op.
  int64_t getMinSize() const {
    return isa<LoadOp, StoreOp>(op) ? target.family.minLoadStoreSize
                                    : target.family.minUpdateSize;
  }
  Word getWord(const Site &site) const { return {site, size, getMinSize()}; }

  template <typename OpT>
  Values expandKind(OpT update, const Site &site);
  Values expand(CmpXchgOp cmpxchg, const Site &site);
  Values expand(LoadOp load, const Site &site);
  Values expand(StoreOp store, const Site &site);
  Values expand(UpdateOp update, const Site &site);
  Values expand(RMWOp rmw, const Site &site) { return expandKind(rmw, site); }
  Values expand(AccumulateOp accumulate, const Site &site) {
    return expandKind(accumulate, site);
  }

  void note(std::string text) {
    if (remarks && !llvm::is_contained(notes, text))
      notes.push_back(std::move(text));
  }

  AccessOpInterface op;
  Space space;
  const Target &target;
  /// Null if nothing is to be explained.
  Remarks *remarks;
  Emitter b;
  Type type;
  int64_t size;
  SmallVector<std::string> notes;
};
} // namespace

Site Legalizer::emitSite() {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  bool isVectorElement = memref && isa<VectorType>(memref.getElementType()) &&
                         llvm::isPowerOf2_64(size);
  int64_t natural = isIndivisible(op, space, target) || isVectorElement
                        ? size
                        : getByteSize(getScalarType(type));
  return {emitAddress(b, op, space),
          std::max<int64_t>(natural, op.getAlignment().value_or(1)),
          target.coverScope(op.getScope()), op.getOrder()};
}

template <typename OpT>
Values Legalizer::expandKind(OpT update, const Site &site) {
  Shape shape = Shape::of(op, update.getKind(), space);
  Expr value = toStorage(b(update.getValue()));
  if (update.getKind() == Kind::Sub)
    value = -value;

  if (isa<VectorType>(type))
    note("lanes go in the widest blocks that alignment and mask allow");
  auto noteStrategy = [&](Strategy strategy, const Shape &part) {
    if (!remarks)
      return;
    std::string text = explainStrategy(strategy, part, target);
    note(part.type == shape.type && !isa<VectorType>(type)
             ? text
             : llvm::formatv("for {0}, {1}", part.type, text).str());
  };
  Values old = Expander(b, target, op, shape, update.getMask(), noteStrategy)
                   .expand(value, site);
  for (Value &result : old)
    result = fromStorage(b(result), type);
  return old;
}

Values Legalizer::expand(CmpXchgOp cmpxchg, const Site &site) {
  note(size < getMinSize() ? "a compare-and-swap loop on the enclosing word"
                           : "one native instruction");
  Word word = getWord(site);
  Expr expected = b(cmpxchg.getExpected()).toBits();
  bool isFenced = site.order == Order::Relaxed;
  auto [old, success] = word.compareExchange(
      expected, b(cmpxchg.getDesired()).toBits(),
      isFenced ? site.order : cmpxchg.getSuccessOrder(),
      isFenced ? site.order : cmpxchg.getFailureOrder(), cmpxchg.getWeak());
  return {old.bitsAs(type), success};
}

Values Legalizer::expand(LoadOp, const Site &site) {
  note(size < getMinSize() ? "one native instruction on the enclosing word"
                           : "one native instruction");
  return {getWord(site).load().bitsAs(type)};
}

Values Legalizer::expand(StoreOp store, const Site &site) {
  note(size < getMinSize()
           ? "a compare-and-swap loop on the enclosing word, since "
             "atomics of mixed sizes may not race"
           : "one native instruction");
  getWord(site).store(b(store.getValue()).toBits());
  return {};
}

Values Legalizer::expand(UpdateOp update, const Site &site) {
  note("a compare-and-swap loop around the region");
  auto runRegion = [&](Expr bits) {
    IRMapping mapping;
    mapping.map(update.getCurrentValue(), bits.bitsAs(type));
    for (Operation &inner : update.getBody()->without_terminator())
      b.clone(inner, mapping);
    return b(mapping.lookupOrDefault(update.getNewValue())).toBits();
  };
  return {getWord(site).update(runRegion, Word::Write::Always).bitsAs(type)};
}

/// The alignment that the module gives the buffer of `base`, if it lays it out.
static std::optional<uint64_t> getOwnAlignment(Value base) {
  Value root = getRoot(base);
  if (auto alloca = root.getDefiningOp<memref::AllocaOp>())
    return alloca.getAlignment().value_or(1);
  if (auto use = root.getDefiningOp<memref::GetGlobalOp>())
    if (auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
            use, use.getNameAttr()))
      return global.getAlignment().value_or(1);
  return std::nullopt;
}

LogicalResult Legalizer::run() {
  if (!isPossible(op, space, target))
    return emitError(op.getLoc()) << explainRefusal(op, space, target);
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  if (size > getByteSize(getScalarType(type)) &&
      isIndivisible(op, space, target) && memref &&
      !isa<VectorType>(memref.getElementType()) &&
      int64_t(getOwnAlignment(op.getBase()).value_or(size)) < size)
    return emitError(op.getLoc())
           << describe(op, space)
           << " needs its buffer declared with {alignment = " << size << "}";
  Site site = emitSite();

  // A narrow value's word needs device scope, but the ordering does not. Fences
  // give that at the op's own scope, which costs less.
  Order order = site.order;
  int64_t unit = isIndivisible(op, space, target)
                     ? size
                     : getByteSize(getScalarType(type));
  bool isFenced = (unit < getMinSize() && space != Space::Workgroup &&
                   site.scope < Scope::Device) ||
                  !target.takesOrder(space, site.scope);
  if (isa<LoadOp>(op) && target.mayStayStale(space, site.scope) &&
      order == Order::Relaxed) {
    site.order = order = Order::Acquire;
    note("with acquire order, or it might never see another block's store");
  }
  if (order != Order::Relaxed && isFenced)
    note("relaxed, and ordered by fences");
  auto fenceIf = [&](bool applies, Order half) {
    if (isFenced && applies)
      FenceOp::create(b, site.scope, order == Order::SeqCst ? order : half);
  };
  if (isFenced)
    site.order = Order::Relaxed;
  fenceIf(releases(order), Order::Release);
  Values results =
      TypeSwitch<Operation *, Values>(op)
          .Case<RMWOp, AccumulateOp, CmpXchgOp, LoadOp, StoreOp, UpdateOp>(
              [&](auto typed) { return expand(typed, site); });
  fenceIf(acquires(order), Order::Acquire);
  if (isa<StoreOp>(op) && site.order == Order::SeqCst &&
      target.buffersSeqCstStores())
    FenceOp::create(b, site.scope, Order::SeqCst);
  if (site.scope != op.getScope())
    note(("at " + stringifyScope(site.scope) +
          " scope, the narrowest that covers the one asked for")
             .str());
  if (remarks)
    remarks->insert({op.getLoc(), b.getStringAttr(describe(op, space) + ": " +
                                                  llvm::join(notes, "; "))});
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
}

static LogicalResult legalize(AccessOpInterface op, const Target &target,
                              Remarks *remarks) {
  if (std::optional<Space> space = getSpace(op.getBase(), target))
    return Legalizer(op, *space, target, remarks).run();
  return emitError(op.getLoc())
         << target.name << " has atomics only in global and workgroup memory, "
         << "and this " << op.getBase().getType()
         << " points elsewhere; a thread's private memory needs no atomics";
}

LogicalResult atomicx::legalizeAtomics(Operation *unit, const Target &target,
                                       bool explain) {
  SmallVector<AccessOpInterface> ops;
  bool allSucceeded = true;
  unit->walk([&](Operation *op) {
    if (!isa<AccessOpInterface, FenceOp>(op) ||
        (target.isHost() && isDeviceCode(op)))
      return;
    if (auto fence = dyn_cast<FenceOp>(op)) {
      if (std::string cause =
              whyNotOrdered(fence.getScope(), fence.getOrder(), target);
          !cause.empty()) {
        emitError(op->getLoc())
            << target.name << " cannot do this fence: " << cause;
        allSucceeded = false;
        return;
      }
      fence.setScope(target.coverScope(fence.getScope()));
      if (explain)
        emitRemark(op->getLoc())
            << "fence: native, at " << stringifyScope(fence.getScope())
            << " scope";
    } else if (auto access = cast<AccessOpInterface>(op);
               !isa<AddressType>(access.getBase().getType())) {
      ops.push_back(access);
    }
  });

  Remarks remarks;
  for (AccessOpInterface op : ops)
    allSucceeded &=
        succeeded(legalize(op, target, explain ? &remarks : nullptr));
  for (auto [loc, text] : remarks)
    emitRemark(loc) << text.getValue();
  return success(allSucceeded);
}

namespace {
struct LegalizePass : atomicx::impl::AtomicXLegalizeBase<LegalizePass> {
  using Base::Base;

  void runOnOperation() override {
    auto legalizeUnit = [&](Operation *unit, const Target &target) {
      padAllocations(unit);
      return legalizeAtomics(unit, target, explain);
    };
    if (failed(forEachUnit(getOperation(), targetName, legalizeUnit)))
      signalPassFailure();
  }
};
} // namespace
