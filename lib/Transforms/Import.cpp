//===- Import.cpp - Upstream's atomics to atomicx -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kinds.h"
#include "PassDetail.h"
#include "atomicx/Target/Target.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXIMPORT
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

llvm::cl::ValuesClass atomicx::getImportAsValues() {
  return llvm::cl::values(
      clEnumValN(ImportAs::Written, "written", "acq_rel at the widest scope"),
      clEnumValN(ImportAs::Relaxed, "relaxed", "relaxed at device scope"),
      clEnumValN(ImportAs::Accumulate, "accumulate",
                 "accumulate where the result is unused, otherwise relaxed"));
}

/// Replaces `source` by `results`, if `imported` is a valid op.
static LogicalResult replace(Operation *source, Operation *imported,
                             ValueRange results) {
  if (failed(verify(imported)))
    return failure();
  if (!source->use_empty())
    source->replaceAllUsesWith(results);
  source->erase();
  return success();
}

static LogicalResult replace(Operation *source, Operation *imported) {
  return replace(source, imported, imported->getResults());
}

//===----------------------------------------------------------------------===//
// The memref dialect
//===----------------------------------------------------------------------===//

static Kind importKind(arith::AtomicRMWKind kind, bool isBool) {
  using From = arith::AtomicRMWKind;
  // As a signed i1, true is -1.
  switch (kind) {
  case From::addf:
  case From::addi:
    return isBool ? Kind::Xor : Kind::Add;
  case From::mulf:
  case From::muli:
    return isBool ? Kind::And : Kind::Mul;
  case From::assign:
    return Kind::Xchg;
  case From::mins:
    return isBool ? Kind::Or : Kind::MinS;
  case From::maxs:
    return isBool ? Kind::And : Kind::MaxS;
  case From::minu:
    return isBool ? Kind::And : Kind::MinU;
  case From::maxu:
    return isBool ? Kind::Or : Kind::MaxU;
  case From::andi:
    return Kind::And;
  case From::ori:
    return Kind::Or;
  case From::xori:
    return Kind::Xor;
  case From::minimumf:
    return Kind::Minimum;
  case From::maximumf:
    return Kind::Maximum;
  case From::minnumf:
    return Kind::MinNum;
  case From::maxnumf:
    return Kind::MaxNum;
  }
  llvm_unreachable("unknown kind");
}

static Scope getScope(ImportAs as, Operation *op) {
  if (as != ImportAs::Written)
    return Scope::Device;
  const Target *target = Target::around(op);
  return target ? target->family.scopes.back() : Scope::System;
}

static Order getOrder(ImportAs as) {
  return as == ImportAs::Written ? Order::AcqRel : Order::Relaxed;
}

static LogicalResult replaceByKind(Operation *source, Kind kind, Value value,
                                   Value base, ValueRange indices,
                                   ImportAs as) {
  Emitter b(source);
  if (as == ImportAs::Accumulate && source->use_empty() && isAccumulable(kind))
    return replace(source, AccumulateOp::create(b, kind, value, base, indices,
                                                getScope(as, source)));
  return replace(source, RMWOp::create(b, kind, value, base, indices,
                                       getScope(as, source), getOrder(as)));
}

static LogicalResult importOp(memref::AtomicRMWOp op, ImportAs as) {
  return replaceByKind(op, importKind(op.getKind(), op.getType().isInteger(1)),
                       op.getValue(), op.getMemref(), op.getIndices(), as);
}

static LogicalResult importOp(memref::GenericAtomicRMWOp op, ImportAs as) {
  Emitter b(op);
  auto update =
      UpdateOp::create(b, op.getType(), op.getMemref(), op.getIndices(),
                       getScope(as, op), getOrder(as));
  update.getRegion().takeBody(op.getRegion());
  Operation *yield = update.getBody()->getTerminator();
  b.setInsertionPoint(yield);
  YieldOp::create(b, yield->getOperand(0));
  yield->erase();
  if (failed(replace(op, update)))
    return failure();

  if (auto match = matchKind(update))
    return replaceByKind(update, match->first, match->second, update.getBase(),
                         update.getIndices(), as);
  return success();
}

//===----------------------------------------------------------------------===//
// The LLVM dialect
//===----------------------------------------------------------------------===//

static Order importOrder(LLVM::AtomicOrdering ordering) {
  switch (ordering) {
  case LLVM::AtomicOrdering::acquire:
    return Order::Acquire;
  case LLVM::AtomicOrdering::release:
    return Order::Release;
  case LLVM::AtomicOrdering::acq_rel:
    return Order::AcqRel;
  case LLVM::AtomicOrdering::seq_cst:
    return Order::SeqCst;
  default:
    return Order::Relaxed;
  }
}

static std::optional<Scope> importScope(StringRef name) {
  // AMD's "one-as" orders only the op's own memory space, which is less.
  if (name == "one-as")
    return Scope::System;
  if (name != "-one-as")
    name.consume_back("-one-as");
  return StringSwitch<std::optional<Scope>>(name)
      .Case("singlethread", Scope::Thread)
      .Case("wavefront", Scope::Subgroup)
      .Cases({"block", "workgroup"}, Scope::Workgroup)
      .Case("cluster", Scope::Cluster)
      .Cases({"device", "agent"}, Scope::Device)
      .Case("", Scope::System)
      .Default(std::nullopt);
}

static std::optional<Kind> importKind(LLVM::AtomicBinOp op) {
  using From = LLVM::AtomicBinOp;
  static constexpr std::pair<From, Kind> kinds[] = {
      {From::xchg, Kind::Xchg},
      {From::add, Kind::Add},
      {From::sub, Kind::Sub},
      {From::_and, Kind::And},
      {From::_or, Kind::Or},
      {From::_xor, Kind::Xor},
      {From::max, Kind::MaxS},
      {From::min, Kind::MinS},
      {From::umax, Kind::MaxU},
      {From::umin, Kind::MinU},
      {From::fadd, Kind::Add},
      {From::fsub, Kind::Sub},
      {From::fmax, Kind::MaxNum},
      {From::fmin, Kind::MinNum},
      {From::uinc_wrap, Kind::IncWrap},
      {From::udec_wrap, Kind::DecWrap},
      {From::fmaximum, Kind::Maximum},
      {From::fminimum, Kind::Minimum}};
  for (auto [from, kind] : kinds)
    if (from == op)
      return kind;
  return std::nullopt;
}

bool atomicx::importsAsAccumulate(Operation *op, ImportAs as) {
  if (as != ImportAs::Accumulate || !op->use_empty())
    return false;
  if (auto rmw = dyn_cast<LLVM::AtomicRMWOp>(op)) {
    std::optional<Kind> kind = importKind(rmw.getBinOp());
    return kind && isAccumulable(*kind) &&
           importOrder(rmw.getOrdering()) == Order::Relaxed;
  }
  if (auto rmw = dyn_cast<memref::AtomicRMWOp>(op))
    return rmw.getKind() != arith::AtomicRMWKind::assign;
  // It does if its region turns out to be one kind.
  return isa<memref::GenericAtomicRMWOp>(op);
}

/// The operations that have no kind.
static Expr applyOther(LLVM::AtomicBinOp op, Expr old, Value operand) {
  if (op == LLVM::AtomicBinOp::nand)
    return ~(old & operand);
  Expr difference = old - operand;
  if (op == LLVM::AtomicBinOp::usub_cond)
    return old.ge(operand).select(difference, old);
  return old.ge(operand).select(difference, 0);
}

static LogicalResult importOp(LLVM::AtomicRMWOp op, Scope scope, ImportAs as) {
  Emitter b(op);
  Order order = importOrder(op.getOrdering());
  std::optional<Kind> kind = importKind(op.getBinOp());
  auto vector = dyn_cast<VectorType>(op.getType());
  IntegerAttr alignment = vector ? op.getAlignmentAttr() : IntegerAttr();
  if (kind && importsAsAccumulate(op, as))
    return replace(op, AccumulateOp::create(b, *kind, op.getVal(), op.getPtr(),
                                            ValueRange(), Value(), scope,
                                            alignment));
  // LLVM updates a vector as one value. So does an `rmw` on a GPU if that is
  // one aligned word, and otherwise only an `update`.
  if (kind &&
      (!vector || (isDeviceCode(op) && getByteSize(vector) == wordSize &&
                   op.getAlignment() >= uint64_t(wordSize))))
    return replace(op, RMWOp::create(b, *kind, op.getVal(), op.getPtr(),
                                     ValueRange(), Value(), scope, order,
                                     alignment));

  auto update = UpdateOp::create(b, op.getType(), op.getPtr(), ValueRange(),
                                 scope, order);
  b.createBlock(&update.getRegion(), {}, op.getType(), op.getLoc());
  Expr old = b(update.getCurrentValue());
  YieldOp::create(b, kind ? applyKind(*kind, old, op.getVal())
                          : applyOther(op.getBinOp(), old, op.getVal()));
  return replace(op, update);
}

static LogicalResult importOp(LLVM::AtomicCmpXchgOp op, Scope scope) {
  Emitter b(op);
  auto cmpxchg =
      CmpXchgOp::create(b, op.getCmp(), op.getVal(), op.getPtr(), ValueRange(),
                        scope, importOrder(op.getSuccessOrdering()),
                        importOrder(op.getFailureOrdering()), op.getWeak());
  Value pair = LLVM::PoisonOp::create(b, op.getType());
  for (auto [index, result] : llvm::enumerate(cmpxchg.getResults()))
    pair = LLVM::InsertValueOp::create(b, pair, result,
                                       ArrayRef<int64_t>(int64_t(index)));
  return replace(op, cmpxchg, pair);
}

static LogicalResult importOp(LLVM::LoadOp op, Scope scope) {
  Emitter b(op);
  return replace(op, LoadOp::create(b, op.getType(), op.getAddr(), ValueRange(),
                                    scope, importOrder(op.getOrdering())));
}

static LogicalResult importOp(LLVM::StoreOp op, Scope scope) {
  Emitter b(op);
  return replace(op,
                 StoreOp::create(b, op.getValue(), op.getAddr(), ValueRange(),
                                 scope, importOrder(op.getOrdering())));
}

static LogicalResult importOp(LLVM::FenceOp op, Scope scope) {
  Emitter b(op);
  return replace(op, FenceOp::create(b, scope, importOrder(op.getOrdering())));
}

template <typename OpT>
static LogicalResult importLLVMOp(OpT op, ImportAs as) {
  if constexpr (llvm::is_one_of<OpT, LLVM::LoadOp, LLVM::StoreOp>::value)
    if (op.getOrdering() == LLVM::AtomicOrdering::not_atomic)
      return success();
  StringRef name = op.getSyncscope().value_or("");
  std::optional<Scope> scope = importScope(name);
  if (!scope)
    return emitError(op.getLoc())
           << "unknown sync scope \"" << name
           << "\"; the scopes are singlethread, wavefront, block, workgroup, "
              "cluster, device, agent, and none for the system";
  if constexpr (!std::is_same_v<OpT, LLVM::FenceOp>)
    if (op.getVolatile_())
      return emitError(op.getLoc())
             << "atomicx has no volatile atomics; remove 'volatile' if the "
                "memory is not a device register";
  if constexpr (std::is_same_v<OpT, LLVM::AtomicRMWOp>)
    return importOp(op, *scope, as);
  else
    return importOp(op, *scope);
}

namespace {
struct ImportPass : atomicx::impl::AtomicXImportBase<ImportPass> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<Location> firstSlowOp;
    getOperation()->walk([&](Operation *op) {
      LogicalResult result =
          TypeSwitch<Operation *, LogicalResult>(op)
              .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
                  [&](auto atomic) {
                    Location loc = atomic.getLoc();
                    if (failed(importOp(atomic, as)))
                      return failure();
                    if (as == ImportAs::Written && !firstSlowOp)
                      firstSlowOp = loc;
                    return success();
                  })
              .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::LoadOp,
                    LLVM::StoreOp, LLVM::FenceOp>(
                  [&](auto atomic) { return importLLVMOp(atomic, as); })
              .Default(success());
      if (failed(result))
        signalPassFailure();
    });
    if (assumeDeviceLocal)
      getOperation()->walk(
          [](AccessOpInterface op) { op.setDeviceLocal(true); });
    if (firstSlowOp)
      emitRemark(*firstSlowOp)
          << "memref atomics are acq_rel at the widest scope, which takes slow "
             "fences; if they order nothing, pass --import-as=relaxed, or "
             "--import-as=accumulate if only the totals matter";
  }
};
} // namespace
