//===- Subgroup.cpp - Lanes that execute together -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subgroup.h"

#include "../PassDetail.h"

using namespace mlir;
using namespace mlir::atomicx;

Subgroup::Subgroup(Expr lanes, bool hasMatch)
    : b(lanes.getEmitter()), lanes(lanes),
      lane(b.emit<gpu::LaneIdOp>(
                b.getIndexAttr(lanes.getType().getIntOrFloatBitWidth()))
               .to(b.getI32Type())),
      self(b.constant(lanes.getType(), 1) << lane.to(lanes.getType())),
      hasMatch(hasMatch) {}

Values Subgroup::emit(Emitter &b, const Target &target,
                      function_ref<Values(Subgroup &)> body) {
  Expr active = b.emit<ActiveLanesOp>(b.getIntegerType(target.subgroupSize));
  Expr all = b.constant(active.getType(), -1);
  auto emitFor = [&](Expr lanes) {
    Subgroup subgroup(lanes, target.family.namesLanes);
    return body(subgroup);
  };
  return b.ifElse(
      target.family.namesLanes ? active.eq(all) : b.i1(false),
      [&] { return emitFor(all); }, [&] { return emitFor(active); });
}

Expr Subgroup::shuffle(Value value, Value source) {
  return b.mapWords(value, [&](Value word) {
    return b.emit<ShuffleOp>(lanes, word, source);
  });
}

Expr Subgroup::last(Expr set) {
  Expr zeros = b.emit<math::CountLeadingZerosOp>(set).to(b.getI32Type());
  return b.i32(set.getType().getIntOrFloatBitWidth() - 1) - zeros;
}

Expr Subgroup::previous(Expr set) {
  Expr before = earlier(set);
  Expr nearest = last(before);
  return before.ne(0).select(nearest, lane);
}

// A match takes time for each distinct key, so it is worst where it gains
// least. Comparing with the previous lane finds runs and frequent keys, and
// comparing with the last finds short periods.
Expr Subgroup::findRepeats(Expr wholeKey) {
  Expr key = wholeKey.to(b.getI32Type());
  Expr alike = b.i1(false);
  for (Expr other : {previous(lanes), last(lanes)}) {
    Expr isEqual = shuffle(key, other).eq(key);
    alike = alike | (isEqual & other.ne(lane));
  }
  return ballot(alike);
}

Expr Subgroup::match(Expr key, Expr repeats) {
  if (hasMatch)
    return b.emit<MatchOp>(lanes, key);
  // One turn for each key that is known to repeat, rather than for every key.
  return b(b.doWhile({self, repeats}, [&](ValueRange now) {
    Expr isPeer = shuffle(key, last(b(now[1]))).eq(key);
    Expr peers = ballot(isPeer);
    Expr left = b(now[1]) & ~peers;
    Expr own = isPeer.select(peers, now[0]);
    return std::pair(left.ne(0), Values{own, left});
  })[0]);
}

// Pointer jumping: each lane links to the nearest peer whose value it still
// lacks, and each step doubles what it has.
Values Subgroup::scan(Expr peers, const Values &state,
                      function_ref<Values(ValueRange, ValueRange)> combine) {
  Values start = state;
  start.push_back(previous(peers));
  Values end = b.whileDo(
      start, [&](ValueRange now) { return ballot(lane.ne(now.back())).ne(0); },
      [&](ValueRange now) {
        Expr link = b(now.back());
        Values theirs;
        for (Value value : now)
          theirs.push_back(shuffle(value, link));
        Values next = combine(ValueRange(theirs).drop_back(), now.drop_back());
        Expr lacks = link.ne(lane);
        for (auto [value, kept] : llvm::zip(next, now))
          value = lacks.select(value, kept);
        next.push_back(link.eq(theirs.back()).select(lane, theirs.back()));
        return next;
      });
  end.pop_back();
  return end;
}
