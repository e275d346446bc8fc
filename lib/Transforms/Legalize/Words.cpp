//===- Words.cpp - Atomics on bits, of any width --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Words.h"

using namespace mlir;
using namespace mlir::atomicx;

Expr Site::getLowBits() const {
  Emitter &b = getEmitter();
  return b.emit<AddressBitsOp>(b.getI32Type(), address);
}

Site Site::plus(int64_t bytes) const {
  Emitter &b = getEmitter();
  return {b.emit<OffsetOp>(address, b.i32(bytes)),
          static_cast<int64_t>(llvm::MinAlign(alignment, bytes)), scope, order};
}

Site Site::fenceRelease() const {
  // No fence makes a weaker op seq_cst on every target, so that order stays.
  if (order != Order::Release && order != Order::AcqRel)
    return *this;
  FenceOp::create(getEmitter(), scope, Order::Release);
  return {address, alignment, scope,
          acquires(order) ? Order::Acquire : Order::Relaxed};
}

Word::Word(const Site &valueSite, int64_t size, int64_t minSize)
    : site(valueSite) {
  Emitter &b = site.getEmitter();
  bitsType = b.getIntegerType(size * 8);
  type = b.getIntegerType((size < minSize ? wordSize : size) * 8);
  if (!isNarrow())
    return;

  // A misaligned value gives a misaligned word, which faults.
  Expr byte = site.alignment >= wordSize
                  ? b.i32(0)
                  : site.getLowBits() & (wordSize - size);
  shift = byte * 8;
  site.address = b.emit<OffsetOp>(site.address, -byte);
  site.alignment = wordSize;
  // Threads outside the scope may own the other bytes, and race for the word.
  bool isLocal = getSpaceOf(site.address) == Space::Workgroup;
  site.scope = std::max(site.scope, isLocal ? Scope::Workgroup : Scope::Device);
}

Expr Word::extract(Value word) const {
  Emitter &b = site.getEmitter();
  return isNarrow() ? (b(word) >> shift).to(bitsType) : b(word);
}

Expr Word::insert(Expr word, Expr bits) const {
  if (!isNarrow())
    return bits;
  Expr mask = site.getEmitter().constant(bitsType, -1).to(type) << shift;
  Expr others = word & ~mask;
  return others | (bits.to(type) << shift);
}

Expr Word::load() const {
  return extract(site.getEmitter().emit<LoadOp>(
      type, site.address, ValueRange(), site.scope, site.order));
}

void Word::store(Expr bits) const {
  if (isNarrow())
    update([&](Expr) { return bits; }, Write::Always);
  else
    StoreOp::create(site.getEmitter(), bits, site.address, ValueRange(),
                    site.scope, site.order);
}

std::pair<Expr, Expr> Word::compareExchange(Expr expected, Expr desired,
                                            Order successOrder,
                                            Order failureOrder,
                                            bool weak) const {
  Emitter &b = site.getEmitter();
  auto attempt = [&](Expr word) {
    Expr from = insert(word, expected);
    return CmpXchgOp::create(b, from, insert(word, desired), site.address,
                             ValueRange(), site.scope, successOrder,
                             failureOrder, weak);
  };
  if (!isNarrow()) {
    CmpXchgOp op = attempt(expected);
    return {b(op.getOld()), b(op.getSuccess())};
  }

  // A failure that only the other bytes caused is no failure of this op.
  Value guess = LoadOp::create(b, type, site.address, ValueRange(), site.scope,
                               Order::Relaxed);
  Values last = b.doWhile({guess, b.i1(false)}, [&](ValueRange state) {
    CmpXchgOp op = attempt(b(state[0]));
    Expr matched = extract(op.getOld()).eq(expected);
    return std::pair(matched & ~b(op.getSuccess()), Values(op.getResults()));
  });
  return {extract(last[0]), b(last[1])};
}

Expr Word::update(function_ref<Expr(Expr)> function, Write write,
                  Value guess) const {
  Emitter &b = site.getEmitter();
  Order order = site.fenceRelease().order;
  if (!guess)
    guess = LoadOp::create(b, type, site.address, ValueRange(), site.scope,
                           Order::Relaxed);

  Values last = b.doWhile(guess, [&](ValueRange state) {
    Expr current = b(state[0]);
    Expr next = insert(current, function(extract(current)));
    Values outcome = b.ifElse(
        write == Write::Always ? b.i1(true) : next.ne(current),
        [&]() -> Values {
          return CmpXchgOp::create(b, current, next, site.address, ValueRange(),
                                   site.scope, order, Order::Relaxed,
                                   /*weak=*/true)
              .getResults();
        },
        [&] { return Values{current, b.i1(true)}; });
    return std::pair(~b(outcome[1]), Values{outcome[0]});
  });
  return extract(last[0]);
}
