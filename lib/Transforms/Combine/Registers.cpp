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

void atomicx::carryAcross(Emitter &b, Operation *loop,
                          const Contribution &contribution, bool prefetches,
                          Sink sink) {
  auto varies = [&](Value index) { return !isOutside(index, loop); };
  Values varying = llvm::filter_to_vector<6>(contribution.indices, varies);
  Values own = contribution.getPartial();
  Variables isPending(b, b.getI1Type());
  Variables indices(b, ValueRange(varying).getTypes());
  Variables total(b, ValueRange(own).getTypes());

  auto flushIf = [&](Value condition) {
    b.ifThen(condition, [&] {
      Contribution pending = contribution.withPartial(total.load());
      Values saved = indices.load();
      Value *next = saved.begin();
      for (Value &index : pending.indices)
        if (varies(index))
          index = *next++;
      sink(pending);
    });
  };

  Expr pending = b(isPending.load()[0]);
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
  isPending.store(Value(b.i1(true)));

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop);
  auto zeros = [&](ValueRange like) {
    return llvm::map_to_vector<6>(like, [&](Value value) -> Value {
      return b.constant(value.getType(), 0);
    });
  };
  total.store(zeros(own));
  indices.store(zeros(varying));
  isPending.store(Value(b.i1(false)));
  b.setInsertionPointAfter(loop);
  flushIf(isPending.load()[0]);
}
