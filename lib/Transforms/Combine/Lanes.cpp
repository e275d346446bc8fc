//===- Lanes.cpp - Combine across a subgroup ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"

#include "../Kinds.h"
#include "../Memory.h"
#include "Subgroup.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::atomicx;

/// Enough bits of `address` to tell it from every other.
static Expr getKey(Expr address) {
  Emitter &b = address.getEmitter();
  Space space = cast<AddressType>(address.getType()).getSpace();
  return b.emit<AddressBitsOp>(
      b.getIntegerType(space == Space::Workgroup ? 32 : 64), address);
}

/// Calls `together` with the lanes that share this lane's address or, if no two
/// lanes seem to share one, calls `alone`.
static Values groupByAddress(const Target &target, Expr address, bool isUniform,
                             function_ref<Values(Subgroup &, Expr)> together,
                             function_ref<Values()> alone) {
  Emitter &b = address.getEmitter();
  return Subgroup::emit(b, target, [&](Subgroup &subgroup) {
    if (isUniform)
      return together(subgroup, subgroup.getLanes());
    Expr key = getKey(address);
    Expr repeats = subgroup.findRepeats(key);
    return b.ifElse(
        repeats.ne(0),
        [&] { return together(subgroup, subgroup.match(key, repeats)); },
        alone);
  });
}

/// The sum of `value` over `lanes`, if it is an integer constant; else null.
static Value sumByCounting(Kind kind, Expr value, Expr lanes) {
  if (kind != Kind::Add || !value.getType().isIntOrIndex() ||
      !matchPattern(value, m_Constant()))
    return {};
  Emitter &b = value.getEmitter();
  return b.emit<math::CtPopOp>(lanes).to(value.getType()) * value;
}

void atomicx::combineLanes(Emitter &b, const Target &target,
                           const Contribution &contribution, bool isUniform,
                           Sink sink) {
  Values own = contribution.getPartial();
  Values combined = groupByAddress(
      target, contribution.getAddress(b), isUniform,
      [&](Subgroup &subgroup, Expr peers) {
        // A lane that is masked off may update memory for one that has just
        // written there.
        if (contribution.mask)
          subgroup.sync();
        Values total = {sumByCounting(contribution.kind, b(own[0]), peers)};
        if (!total[0])
          total =
              subgroup.scan(peers, own, [&](ValueRange lhs, ValueRange rhs) {
                return contribution.combine(b, lhs, rhs);
              });
        llvm::append_values(total, subgroup.last(peers).eq(subgroup.getLane()),
                            subgroup.getLanes());
        return total;
      },
      [&] {
        Values total = own;
        llvm::append_values(
            total, b.i1(true),
            b.constant(b.getIntegerType(target.subgroupSize), 0));
        return total;
      });
  Expr combinedLanes = b(combined.pop_back_val());
  b.ifThen(combined.back(), [&] { sink(contribution.withPartial(combined)); });
  // A lane's next access must follow the update that another made for it.
  b.ifThen(combinedLanes.ne(0), [&] { SyncLanesOp::create(b, combinedLanes); });
}

void atomicx::combineLanes(RMWOp op, Space space, const Target &target,
                           bool isUniform) {
  Emitter b(op);
  Type type = op.getType();
  Kind kind = op.getKind();
  Expr value = b(op.getValue());
  if (kind == Kind::Sub) {
    kind = Kind::Add;
    value = -value;
  }
  auto update = [&](Value operand) {
    return Values{RMWOp::create(b, kind, operand, op.getBase(), op.getIndices(),
                                /*mask=*/Value(), op.getScope(), op.getOrder(),
                                op.getAlignmentAttr(), op.getDeviceLocal())};
  };

  auto together = [&](Subgroup &subgroup, Expr peers) {
    Value total = sumByCounting(kind, value, peers);
    Value before = sumByCounting(kind, value, subgroup.earlier(peers));
    if (!total) {
      total =
          subgroup.scan(peers, {value}, [&](ValueRange lhs, ValueRange rhs) {
            return Values{applyKind(kind, b(lhs[0]), rhs[0])};
          })[0];
      Expr previous = subgroup.shuffle(total, subgroup.previous(peers));
      before = subgroup.earlier(peers).ne(0).select(
          previous, emitIdentity(b, kind, type));
    }
    // Each lane's other accesses to the address keep their place around this.
    Expr leader = subgroup.last(peers);
    subgroup.sync();
    Values old = b.ifElse(
        leader.eq(subgroup.getLane()), [&] { return update(total); },
        [&] { return Values{value}; });
    subgroup.sync();
    return Values{applyKind(kind, subgroup.shuffle(old[0], leader), before)};
  };
  op->replaceAllUsesWith(groupByAddress(target, emitAddress(b, op, space),
                                        isUniform, together,
                                        [&] { return update(value); }));
  op.erase();
}

// Wider lanes need no packing: the hardware coalesces their requests.
bool atomicx::canPackLanes(Type type) {
  return type.isIntOrFloat() && getByteSize(type) < wordSize;
}

static void packLanes(Emitter &b, Subgroup &subgroup,
                      const Contribution &contribution) {
  int64_t size = getByteSize(contribution.scalar);
  int64_t count = wordSize / size;
  Expr lane = subgroup.getLane();
  Expr key = getKey(contribution.getAddress(b));

  Expr previous = subgroup.previous(subgroup.getLanes());
  Expr isNext = (subgroup.shuffle(key, previous) + size).eq(key);
  Expr followers = subgroup.ballot(isNext & (previous + 1).eq(lane));

  // The word is whole if each lane after that of its first scalar follows.
  Expr place = (key.to(b.getI32Type()) & (wordSize - 1)) / size;
  Expr hasFirst = lane.ge(place);
  Expr first = hasFirst.select(lane - place, 0).to(followers.getType());
  int64_t others = (1 << count) - 2;
  Expr isWhole = hasFirst & ((followers >> first) & others).eq(others);
  Expr leads = isWhole & place.eq(0);

  Values scalars = {contribution.value};
  for (int64_t distance : llvm::seq<int64_t>(1, count))
    scalars.push_back(subgroup.shuffle(contribution.value,
                                       leads.select(lane + distance, lane)));

  // Each lane's other accesses to its element keep their place around this.
  subgroup.sync();
  b.ifThen(leads, [&] {
    Contribution packed = contribution;
    packed.value =
        b.pack(VectorType::get(count, contribution.value.getType()), scalars);
    packed.alignment = b.getI64IntegerAttr(wordSize);
    packed.emit(b);
  });
  b.ifThen(~isWhole, [&] { contribution.emit(b); });
  subgroup.sync();
}

void atomicx::packLanes(Emitter &b, const Target &target,
                        const Contribution &contribution) {
  Subgroup::emit(b, target, [&](Subgroup &subgroup) {
    ::packLanes(b, subgroup, contribution);
    return Values();
  });
}
