//===- ExpandCollectives.cpp - Reductions and shuffles --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "PassDetail.h"
#include "atomicx/Target/Target.h"

#include "mlir/IR/Matchers.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXEXPANDCOLLECTIVES
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static Kind getKind(gpu::AllReduceOperation operation) {
  using From = gpu::AllReduceOperation;
  switch (operation) {
  case From::ADD:
    return Kind::Add;
  case From::MUL:
    return Kind::Mul;
  case From::MINUI:
    return Kind::MinU;
  case From::MINSI:
    return Kind::MinS;
  case From::MINNUMF:
    return Kind::MinNum;
  case From::MAXUI:
    return Kind::MaxU;
  case From::MAXSI:
    return Kind::MaxS;
  case From::MAXNUMF:
    return Kind::MaxNum;
  case From::AND:
    return Kind::And;
  case From::OR:
    return Kind::Or;
  case From::XOR:
    return Kind::Xor;
  case From::MINIMUMF:
    return Kind::Minimum;
  case From::MAXIMUMF:
    return Kind::Maximum;
  }
  llvm_unreachable("unknown operation");
}

/// Folds this thread's value into `total`.
static void contribute(Emitter &b, gpu::AllReduceOp op, Value total) {
  if (op.getOp()) {
    AccumulateOp::create(b, getKind(*op.getOp()), op.getValue(), total,
                         ValueRange(), Scope::Workgroup);
    return;
  }
  auto update = UpdateOp::create(b, op.getType(), total, ValueRange(),
                                 Scope::Workgroup, Order::Relaxed);
  update.getRegion().takeBody(op.getBody());
  Block *body = update.getBody();
  body->getArgument(1).replaceAllUsesWith(op.getValue());
  body->eraseArgument(1);
  Operation *yield = body->getTerminator();
  Emitter inner(yield);
  YieldOp::create(inner, yield->getOperand(0));
  yield->erase();
}

static void expand(gpu::AllReduceOp op, SymbolTableCollection &symbols) {
  Emitter b(op);
  auto type = MemRefType::get(
      {}, op.getType(), MemRefLayoutAttrInterface(),
      b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
  auto global = memref::GlobalOp::create(
      b, "atomicx_total", b.getStringAttr("private"), type, b.getUnitAttr(),
      /*constant=*/false, IntegerAttr());
  global->remove();
  Operation *module = op->getParentWithTrait<OpTrait::SymbolTable>();
  StringAttr name = symbols.getSymbolTable(module).insert(global);
  Value total = memref::GetGlobalOp::create(b, type, name);

  Expr isFirst = b.i1(true);
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})
    isFirst = isFirst & b.emit<gpu::ThreadIdOp>(dim).eq(0);
  b.ifThen(isFirst, [&] { memref::StoreOp::create(b, op.getValue(), total); });
  gpu::BarrierOp::create(b);
  b.ifThen(~isFirst, [&] { contribute(b, op, total); });
  gpu::BarrierOp::create(b);
  op.replaceAllUsesWith(b.emit<memref::LoadOp>(total));
  // In a loop, the next store must wait for every thread's load.
  gpu::BarrierOp::create(b);
  op.erase();
}

/// The position that a lane reads, among `width`; out of range if none.
static Expr getSource(gpu::ShuffleOp op, Expr position) {
  switch (op.getMode()) {
  case gpu::ShuffleMode::XOR:
    return position ^ op.getOffset();
  case gpu::ShuffleMode::UP:
    return position - op.getOffset();
  case gpu::ShuffleMode::DOWN:
    return position + op.getOffset();
  case gpu::ShuffleMode::IDX:
    return position.getEmitter()(op.getOffset());
  }
  llvm_unreachable("unknown mode");
}

/// Leaves upstream only the shuffles that it gets right.
static void expand(gpu::ShuffleOp op, const Target &target) {
  Type type = op.getValue().getType();
  bool isWhole = type.isIntOrFloat() &&
                 llvm::is_contained({32U, 64U}, type.getIntOrFloatBitWidth());
  if (APInt width; op.getMode() != gpu::ShuffleMode::UP && isWhole &&
                   matchPattern(op.getWidth(), m_ConstantInt(&width)) &&
                   width.isPowerOf2())
    return;

  Emitter b(op);
  Expr lane = b.emit<gpu::LaneIdOp>(IntegerAttr()).to(b.getI32Type());
  Expr position = b.emit<arith::RemUIOp>(lane, op.getWidth());
  Expr source = getSource(op, position);
  Expr isValid = source.lt(op.getWidth());
  source = isValid.select(lane - position + source, lane);
  Value width =
      target.family.namesLanes ? b(op.getWidth()) : b.i32(target.subgroupSize);
  Value result = b.mapWords(op.getValue(), [&](Value word) {
    return gpu::ShuffleOp::create(b, word, source, width, gpu::ShuffleMode::IDX)
        .getShuffleResult();
  });
  op.replaceAllUsesWith(Values{result, isValid});
  op.erase();
}

namespace {
struct ExpandCollectivesPass
    : atomicx::impl::AtomicXExpandCollectivesBase<ExpandCollectivesPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation()->walk([&](gpu::AllReduceOp op) { expand(op, symbols); });
    getOperation()->walk([](gpu::ShuffleOp op) {
      const Target *target = Target::around(op);
      if (target && !target->isFlattened())
        expand(op, *target);
    });
  }
};
} // namespace
