//===- Deferral.cpp - How long a contribution may wait --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Deferral.h"

#include "../Memory.h"
#include "../PassDetail.h"
#include "atomicx/Dialect/Search.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::atomicx;

Total atomicx::getTotal(AccumulateOp op) {
  return {getRoot(op.getBase()),
          op.getKind() == Kind::Sub ? Kind::Add : op.getKind(),
          getScalarType(op.getValueType())};
}

/// What names the buffer of `root`; null if it could be any buffer.
static const void *identify(Value root) {
  if (auto argument = dyn_cast<BlockArgument>(root)) {
    Block *block = argument.getOwner();
    bool isParameter =
        block->isEntryBlock() && isa<FunctionOpInterface>(block->getParentOp());
    return isParameter ? root.getAsOpaquePointer() : nullptr;
  }
  if (auto global = root.getDefiningOp<memref::GetGlobalOp>())
    return global.getNameAttr().getAsOpaquePointer();
  return isa<memref::AllocaOp, LLVM::AllocaOp>(root.getDefiningOp())
             ? root.getAsOpaquePointer()
             : nullptr;
}

static bool mayBeSameBuffer(Value lhs, Value rhs) {
  const void *left = identify(getRoot(lhs));
  const void *right = identify(getRoot(rhs));
  return !left || !right || left == right;
}

/// Whether `op` itself touches no buffer, whatever effects it declares.
static bool isHarmless(Operation *op) {
  return op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
         op->hasTrait<OpTrait::IsTerminator>() ||
         isa<cf::AssertOp, gpu::PrintfOp, gpu::ShuffleOp,
             gpu::SubgroupReduceOp>(op);
}

static bool isBarrier(Operation *op) {
  return isa<gpu::BarrierOp, gpu::AllReduceOp>(op);
}

/// Whether `op` could do anything: order memory, wait, or end the thread.
static bool isOpaque(Operation *op) {
  if (isHarmless(op) || isBarrier(op) || isa<AccessOpInterface, FenceOp>(op))
    return false;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface)
    return true;
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  return llvm::any_of(effects, [](auto &effect) { return !effect.getValue(); });
}

static Order getOrder(Operation *op) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getOrder();
  auto access = dyn_cast<AccessOpInterface>(op);
  return access ? access.getOrder() : Order::Relaxed;
}

/// The first answer of `ask` in or under `root` that is not empty.
static StringRef findFirst(Operation *root,
                           function_ref<StringRef(Operation *)> ask) {
  StringRef answer;
  root->walk([&](Operation *op) {
    answer = ask(op);
    return answer.empty() ? WalkResult::advance() : WalkResult::interrupt();
  });
  return answer;
}

static StringRef observes(Operation *op, const Total &total) {
  if (isBarrier(op))
    return "a barrier";
  if (releases(getOrder(op)))
    return "a release";
  if (isOpaque(op))
    return "an op with unknown effects";
  if (auto other = dyn_cast<AccumulateOp>(op);
      other && getTotal(other) == total)
    return {};

  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(effects);
  for (MemoryEffects::EffectInstance &effect : effects)
    if (effect.getValue() &&
        mayBeSameBuffer(effect.getValue(), std::get<Value>(total)))
      return "another access to the buffer";
  return {};
}

StringRef Deferral::findObserver(Operation *op, const Total &total) {
  auto [entry, isNew] = observers.try_emplace({op, total});
  if (isNew)
    entry->second =
        findFirst(op, [&](Operation *inner) { return observes(inner, total); });
  return entry->second;
}

bool Deferral::isObservedAfter(Operation *op, const Total &total) {
  while ((op = op->getNextNode()))
    if (op->hasSuccessors() || !findObserver(op, total).empty())
      return true;
  return false;
}

/// Whether `op` reads what other threads write, in a loop without a trip count.
static bool mayPoll(Operation *op) {
  auto load = dyn_cast<LLVM::LoadOp>(op);
  if (!(load ? load.getVolatile_() : isa<AccessOpInterface>(op)) ||
      op->use_empty())
    return false;
  for (; !isa<FunctionOpInterface>(op->getParentOp()); op = op->getParentOp())
    if (isa<scf::WhileOp>(op->getParentOp()) ||
        !op->getParentRegion()->hasOneBlock())
      return true;
  return false;
}

StringRef Deferral::whyNoBarriers(Operation *op) {
  if (!op->getBlock()->isEntryBlock())
    return "a cf branch comes first, so not every thread need reach the loop";
  if (!barrierObstacles.contains(op)) {
    StringRef obstacle;
    for (Operation &next : *op->getBlock()) {
      if (obstacle.empty())
        obstacle = findFirst(&next, [](Operation *inner) -> StringRef {
          // What it waits for might come only after the barrier.
          if (mayPoll(inner))
            return "a thread may be waiting for another";
          return isOpaque(inner) ? "an op with unknown effects comes first"
                                 : "";
        });
      barrierObstacles[&next] = obstacle;
    }
  }
  return barrierObstacles[op];
}

bool Deferral::mayWait(FunctionOpInterface function) {
  auto [entry, isNew] = waiting.try_emplace(function);
  if (isNew)
    entry->second = containsOp(function, mayPoll);
  return entry->second;
}

bool Deferral::isUnordered(FunctionOpInterface function) {
  auto [entry, isNew] = unordered.try_emplace(function);
  if (isNew)
    entry->second = isKernel(function) &&
                    !function.getFunctionBody()
                         .walk([](Operation *op) {
                           return isOpaque(op) || getOrder(op) != Order::Relaxed
                                      ? WalkResult::interrupt()
                                      : WalkResult::advance();
                         })
                         .wasInterrupted();
  return entry->second;
}
