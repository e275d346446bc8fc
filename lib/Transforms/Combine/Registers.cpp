//===- Registers.cpp - A running total in registers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Registers.h"

#include "Indices.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
/// Private variables, which the back end keeps in registers. Unlike a loop's
/// arguments they pass through any nest of loops and branches.
class Variables {
public:
  Variables(Emitter &b, TypeRange types) : b(b) {
    OpBuilder::InsertionGuard guard(b);
    auto function = b.getInsertionBlock()
                        ->getParent()
                        ->getParentOfType<FunctionOpInterface>();
    b.setInsertionPointToStart(&function.front());
    for (Type type : types)
      slots.push_back(memref::AllocaOp::create(b, MemRefType::get({}, type)));
  }

  Values load() const {
    Values values;
    for (Value slot : slots)
      values.push_back(memref::LoadOp::create(b, slot));
    return values;
  }

  void store(ValueRange values) const {
    for (auto [value, slot] : llvm::zip_equal(values, slots))
      memref::StoreOp::create(b, value, slot);
  }

private:
  Emitter &b;
  Values slots;
};
} // namespace

/// The integer that `index` was cast from, which may take fewer registers, or
/// else `index`.
static Value getKey(Value index) {
  Operation *cast = index.getDefiningOp();
  return isa_and_nonnull<arith::IndexCastOp, arith::IndexCastUIOp>(cast)
             ? cast->getOperand(0)
             : index;
}

/// The index that `key` stands for, as that of `like` does.
static Value fromKey(Emitter &b, Value key, Value like) {
  if (key.getType().isIndex())
    return key;
  Operation *cast = b.clone(*like.getDefiningOp());
  cast->setOperand(0, key);
  return cast->getResult(0);
}

void atomicx::carryAcross(Emitter &b, Operation *loop,
                          const Contribution &contribution, bool prefetches,
                          Sink sink) {
  auto varies = [&](Value index) { return !isOutside(index, loop); };
  Values varying = llvm::map_to_vector<6>(
      llvm::make_filter_range(contribution.indices, varies), getKey);
  Values own = contribution.getPartial();
  // A whole word, since some targets have nothing smaller.
  Variables isPending(b, b.getI32Type());
  Variables indices(b, ValueRange(varying).getTypes());
  Variables total(b, ValueRange(own).getTypes());

  auto flushIf = [&](Value condition) {
    b.ifThen(condition, [&] {
      Contribution pending = contribution.withPartial(total.load());
      Values saved = indices.load();
      Value *next = saved.begin();
      for (Value &index : pending.indices)
        if (varies(index))
          index = fromKey(b, *next++, index);
      sink(pending);
    });
  };

  Expr pending = b(isPending.load()[0]).ne(0);
  Expr moved = b.i1(false);
  for (auto [saved, index] : llvm::zip_equal(indices.load(), varying))
    moved = moved | b(saved).ne(index);
  b.ifThen(prefetches ? moved : b.i1(false), [&] {
    memref::PrefetchOp::create(b, contribution.base, contribution.indices,
                               /*isWrite=*/true, /*localityHint=*/3,
                               /*isDataCache=*/true);
  });
  flushIf(pending & moved);
  Expr continues = pending & ~moved;
  Values next = contribution.combine(b, total.load(), own);
  for (auto [sum, fresh] : llvm::zip_equal(next, own))
    sum = continues.select(sum, fresh);
  total.store(next);
  indices.store(varying);
  isPending.store(Value(b.i32(1)));

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop);
  auto zeros = [&](ValueRange like) {
    return llvm::map_to_vector<6>(like, [&](Value value) -> Value {
      return b.constant(value.getType(), 0);
    });
  };
  total.store(zeros(own));
  indices.store(zeros(varying));
  isPending.store(Value(b.i32(0)));
  b.setInsertionPointAfter(loop);
  flushIf(b(isPending.load()[0]).ne(0));
}
