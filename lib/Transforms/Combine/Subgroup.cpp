//===- Subgroup.cpp - Combine across a subgroup ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subgroup.h"

#include "../Kinds.h"
#include "../Memory.h"
#include "../PassDetail.h"
#include "../Strategy.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The most scalars that are worth shuffling at each step of a reduction.
static constexpr int64_t maxLanes = 8;

namespace {
/// The lanes that happen to execute one op together. Any such set will do, so
/// the code is right however the subgroup has diverged.
class Subgroup {
public:
  Subgroup(Emitter &b, const Target &target)
      : b(b), lanes(b.emit<ActiveLanesOp>(
                  b.getIntegerType(target.family.subgroupSize))),
        lane(b.emit<gpu::LaneIdOp>(b.getIndexAttr(target.family.subgroupSize))
                 .to(b.getI32Type())),
        self(b.constant(lanes.getType(), 1) << lane.to(lanes.getType())) {}

  Expr any(Value predicate) { return b.emit<BallotOp>(lanes, predicate).ne(0); }
  Expr match(Value key) { return b.emit<MatchOp>(lanes, key); }
  void sync() { SyncLanesOp::create(b, lanes); }

  Expr shuffle(Value value, Value source);
  /// A cheap guess at whether `match` would find equal keys.
  Expr mayRepeat(Expr key);
  /// Folds `state` over this lane and the earlier ones of `peers`.
  Values scan(Expr peers, const Values &state,
              function_ref<Values(ValueRange, ValueRange)> combine);
  Expr isLast(Expr peers) { return (peers >> 1).lt(self); }

private:
  Expr last(Expr set);
  /// The lane of `set` just before this one, or this one if there is none.
  Expr previous(Expr set);

  Emitter &b;
  Expr lanes;
  Expr lane;
  /// The set of this lane alone.
  Expr self;
};
} // namespace

Expr Subgroup::shuffle(Value value, Value source) {
  Type i32 = b.getI32Type();
  Values scalars = b.unpack(value);
  for (Value &scalar : scalars) {
    Expr bits = b(scalar).toBits();
    Type type = bits.getType();
    Expr moved = b.emit<ShuffleOp>(lanes, bits.to(i32), source).to(type);
    if (type.isInteger(64))
      moved = moved |
              b.emit<ShuffleOp>(lanes, (bits >> 32).to(i32), source).to(type)
                  << 32;
    scalar = moved.bitsAs(scalar.getType());
  }
  return b.pack(value.getType(), scalars);
}

Expr Subgroup::last(Expr set) {
  Expr zeros = b.emit<math::CountLeadingZerosOp>(set).to(b.getI32Type());
  return b.i32(set.getType().getIntOrFloatBitWidth() - 1) - zeros;
}

Expr Subgroup::previous(Expr set) {
  Expr earlier = set & (self - 1);
  Expr nearest = last(earlier);
  return earlier.ne(0).select(nearest, lane);
}

// A match takes time for each distinct key, so it is worst where it gains
// least. Comparing with the previous lane finds runs and frequent keys, and
// comparing with the last finds short periods.
Expr Subgroup::mayRepeat(Expr key) {
  Expr alike = b.i1(false);
  for (Expr other : {previous(lanes), last(lanes)}) {
    Expr isEqual = shuffle(key, other).eq(key);
    alike = alike | (isEqual & other.ne(lane));
  }
  return any(alike);
}

// Pointer jumping: each lane links to the nearest peer whose value it still
// lacks, and each step doubles what it has.
Values Subgroup::scan(Expr peers, const Values &state,
                      function_ref<Values(ValueRange, ValueRange)> combine) {
  Values start = state;
  start.push_back(previous(peers));
  Values end = b.whileDo(
      start, [&](ValueRange now) { return any(lane.ne(now.back())); },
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

StringRef atomicx::whyNotCombineLanes(AccumulateOp op, Space space,
                                      const Target &target) {
  if (op.getScope() == Scope::Thread)
    return "no other thread shares the address";
  if (getLaneCount(op.getValueType()) > maxLanes)
    return "the vector is too long to shuffle";
  if (space == Space::Workgroup &&
      !needsLoop(Shape::of(op, op.getKind(), space), target))
    return "native atomics in workgroup memory are as fast";
  return {};
}

/// Sums and products of narrow floats are kept in f32.
static Type getPartialScalar(Kind kind, Type type) {
  Type scalar = getScalarType(type);
  if (isa<FloatType>(scalar) && scalar.getIntOrFloatBitWidth() < 32 &&
      !isFloatMinMax(kind))
    return Float32Type::get(type.getContext());
  return scalar;
}

void atomicx::combineLanes(AccumulateOp op, Space space, const Target &target) {
  Emitter b(op);
  Type type = op.getValueType();
  Expr value = b(op.getValue());
  // Negating first keeps the sign of a zero total.
  Kind kind = op.getKind();
  if (kind == Kind::Sub) {
    kind = Kind::Add;
    value = -value;
  }

  Subgroup subgroup(b, target);
  Expr address = emitAddress(b, op, space);
  Expr lowBits = b.emit<AddressBitsOp>(b.getI32Type(), address);
  Values alone = {value};
  if (op.getMask())
    alone.push_back(op.getMask());

  Values combined = b.ifElse(
      subgroup.mayRepeat(lowBits),
      [&] {
        Expr peers = subgroup.match(
            space == Space::Workgroup
                ? lowBits
                : b.emit<AddressBitsOp>(b.getI64Type(), address));
        Values state = alone;
        state[0] = value.to(getPartialScalar(kind, type));
        state = subgroup.scan(peers, state, [&](ValueRange x, ValueRange y) {
          Expr both = applyKind(kind, b(x[0]), y[0]);
          if (!op.getMask())
            return Values{both};
          Expr either = b(x[1]).select(b(y[1]).select(both, x[0]), y[0]);
          return Values{either, b(x[1]) | y[1]};
        });
        state[0] = b(state[0]).to(getScalarType(type));
        state.push_back(subgroup.isLast(peers));
        return state;
      },
      [&] {
        Values state = alone;
        state.push_back(b.i1(true));
        return state;
      });

  op.setKind(kind);
  op.getValueMutable().set(combined.front());
  if (op.getMask())
    op.getMaskMutable().assign(combined[1]);
  b.ifThen(combined.back(), [&] { b.clone(*op); });
  // A lane's next access must follow the update that another made for it.
  subgroup.sync();
  op.erase();
}
