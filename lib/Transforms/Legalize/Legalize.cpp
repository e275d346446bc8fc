//===- Legalize.cpp - Rewrite into native atomics -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "Expander.h"
#include "Padding.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXLEGALIZE
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Code size grows with the number of lanes.
static constexpr int64_t maxLanes = 1024;

static std::optional<Kind> getKind(AccessOpInterface op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case<RMWOp, AccumulateOp>([](auto op) { return op.getKind(); })
      .Default(std::nullopt);
}

namespace {
/// Legalizes one op.
class Legalizer {
public:
  Legalizer(AccessOpInterface op, Space space, const Target &target,
            bool explain)
      : op(op), space(space), target(target), explain(explain), b(op),
        type(op.getValueType()), size(getByteSize(type)) {}

  LogicalResult run();

private:
  /// Whether `op` must be a single atomic access of its whole value.
  bool isIndivisible() const;
  LogicalResult checkWidth();
  Site emitSite();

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
    if (explain && !llvm::is_contained(notes, text))
      notes.push_back(std::move(text));
  }

  AccessOpInterface op;
  Space space;
  const Target &target;
  bool explain;
  Emitter b;
  Type type;
  int64_t size;
  SmallVector<std::string> notes;
};
} // namespace

bool Legalizer::isIndivisible() const {
  std::optional<Kind> kind = getKind(op);
  if (!kind)
    return true;
  return !isa<VectorType>(type) &&
         chooseStrategy(Shape::of(op, *kind, space), target) !=
             Strategy::SplitParts;
}

LogicalResult Legalizer::checkWidth() {
  auto refuse = [&] {
    return emitError(op.getLoc())
           << target.name << " cannot do " << describe(op, space) << ": ";
  };
  if (getLaneCount(type) > maxLanes)
    return refuse() << "a vector may have up to " << maxLanes
                    << " lanes; use a loop";

  bool onlyMoves = isa<LoadOp, StoreOp>(op);
  auto getLimit = [&](const Target &chip) {
    return onlyMoves ? chip.family.maxLoadStoreSize : chip.maxCasSize;
  };
  auto fits = [&](const Target &chip) {
    return llvm::isPowerOf2_64(size) && size <= getLimit(chip);
  };
  if (!isIndivisible() || fits(target))
    return success();

  InFlightDiagnostic diag = refuse();
  diag << "it has no " << size * 8 << "-bit "
       << (onlyMoves ? "atomic load or store" : "compare-and-swap") << "; use ";
  if (const Target *newer = target.findOldest(fits))
    diag << newer->name << " or later, or ";
  if (isa<ComplexType>(type) &&
      (getKind(op) == Kind::Add || getKind(op) == Kind::Sub))
    return diag << "accumulate, which adds the parts separately";
  return diag << "a value whose size is a power of two up to "
              << getLimit(target) * 8 << " bits";
}

Site Legalizer::emitSite() {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  bool isVectorElement = memref && isa<VectorType>(memref.getElementType()) &&
                         llvm::isPowerOf2_64(size);
  int64_t natural = isIndivisible() || isVectorElement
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
    if (!explain)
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
  note(size < wordSize ? "a compare-and-swap loop on the enclosing word"
                       : "one native instruction");
  Word word(site, size);
  Expr expected = b(cmpxchg.getExpected()).toBits();
  auto [old, success] = word.compareExchange(
      expected, b(cmpxchg.getDesired()).toBits(), cmpxchg.getSuccessOrder(),
      cmpxchg.getFailureOrder(), cmpxchg.getWeak());
  return {old.bitsAs(type), success};
}

Values Legalizer::expand(LoadOp, const Site &site) {
  note(size < wordSize ? "one native instruction on the enclosing word"
                       : "one native instruction");
  return {Word(site, size).load().bitsAs(type)};
}

Values Legalizer::expand(StoreOp store, const Site &site) {
  note(size < wordSize ? "a compare-and-swap loop on the enclosing word, since "
                         "atomics of mixed sizes may not race"
                       : "one native instruction");
  Word(site, size).store(b(store.getValue()).toBits());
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
  return {Word(site, size).update(runRegion, Word::Write::Always).bitsAs(type)};
}

LogicalResult Legalizer::run() {
  if (failed(checkWidth()))
    return failure();
  Site site = emitSite();
  Values results =
      TypeSwitch<Operation *, Values>(op)
          .Case<RMWOp, AccumulateOp, CmpXchgOp, LoadOp, StoreOp, UpdateOp>(
              [&](auto typed) { return expand(typed, site); });
  if (site.scope != op.getScope())
    note(("at " + stringifyScope(site.scope) +
          " scope, the narrowest that covers the one asked for")
             .str());
  if (explain)
    emitRemark(op.getLoc())
        << describe(op, space) << ": " << llvm::join(notes, "; ");
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
}

namespace {
struct LegalizePass : atomicx::impl::AtomicXLegalizeBase<LegalizePass> {
  using Base::Base;

  LogicalResult legalize(AccessOpInterface op, const Target &target) {
    if (std::optional<Space> space = getSpace(op.getBase()))
      return Legalizer(op, *space, target, explain).run();
    return emitError(op.getLoc())
           << target.name
           << " has atomics only in global and workgroup memory, "
           << "and this " << op.getBase().getType()
           << " points elsewhere; a thread's private memory needs no atomics";
  }

  void runOnOperation() override {
    const Target *target = Target::resolve(getOperation(), targetName);
    if (!target)
      return signalPassFailure();

    SmallVector<AccessOpInterface> ops;
    getOperation().walk([&](Operation *op) {
      auto access = dyn_cast<AccessOpInterface>(op);
      if (access && !isa<AddressType>(access.getBase().getType()))
        ops.push_back(access);
      if (auto fence = dyn_cast<FenceOp>(op)) {
        fence.setScope(target->coverScope(fence.getScope()));
        if (explain)
          emitRemark(op->getLoc())
              << "fence: one native instruction at "
              << stringifyScope(fence.getScope()) << " scope";
      }
    });
    for (AccessOpInterface op : ops)
      if (failed(legalize(op, *target)))
        signalPassFailure();
    padAllocations(getOperation());
  }
};
} // namespace
