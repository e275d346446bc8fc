//===- Expander.cpp - Expand rmw and accumulate ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expander.h"

#include "../Kinds.h"
#include "../Memory.h"

using namespace mlir;
using namespace mlir::atomicx;

static Values bitsAs(Emitter &b, Values old, Type type) {
  for (Value &value : old)
    value = b(value).bitsAs(type);
  return old;
}

Values Expander::expand(Expr value, const Site &site) {
  if (isa<VectorType>(value.getType()))
    return splitLanes(value, site);
  if (maskLanes.empty())
    return expandBlock(value, site, 0);

  // The mask of a scalar or a complex number switches the whole op.
  Value mask = maskLanes.pop_back_val();
  return b.ifElse(
      mask, [&] { return expandBlock(value, site, 0); },
      [&] {
        return shape.exact ? Values{b.constant(value.getType(), 0)} : Values();
      });
}

Values Expander::expandBlock(Expr value, const Site &site, int64_t lane) {
  Type type = value.getType();
  Strategy strategy = chooseStrategy(shape.with(type), target);
  note(strategy, shape.with(type));
  switch (strategy) {
  case Strategy::Native:
    return emitNative(shape.kind, value, site);
  case Strategy::AsInteger:
    return bitsAs(b, emitNative(shape.kind, value.toBits(), site), type);
  case Strategy::MaskedWord:
    return emitMaskedWord(value, site);
  case Strategy::GuardedAdd:
    return emitGuardedAdd(value, site);
  case Strategy::PackedPair:
    emitPackedPair(value, site, lane);
    return {};
  case Strategy::IntegerMinMax:
    emitIntegerMinMax(value, site);
    return {};
  case Strategy::SplitParts:
    return splitLanes(
        b.pack(VectorType::get(2, getScalarType(type)), b.unpack(value)), site);
  case Strategy::SplitWords:
    emitTwoWords(value, site);
    return {};
  case Strategy::CasLoop:
    return emitCasLoop(value, site);
  }
  llvm_unreachable("unknown strategy");
}

Values Expander::emitNative(Kind kind, Value value, const Site &site) {
  bool deviceLocal = shape.reach.deviceLocal;
  if (shape.exact)
    return {RMWOp::create(b, kind, value, site.address, ValueRange(),
                          /*mask=*/Value(), site.scope, site.order,
                          IntegerAttr(), deviceLocal)};
  AccumulateOp::create(b, kind, value, site.address, ValueRange(),
                       /*mask=*/Value(), site.scope, IntegerAttr(),
                       deviceLocal);
  return {};
}

Values Expander::emitMaskedWord(Expr value, const Site &site) {
  Word word(site, getByteSize(value.getType()));
  Expr identity = emitIdentity(b, shape.kind, b.getI32Type());
  Values old = emitNative(shape.kind, word.insert(identity, value.toBits()),
                          word.getSite());
  for (Value &bits : old)
    bits = word.extract(bits);
  return bitsAs(b, old, value.getType());
}

static bool isMax(Kind kind) {
  return kind == Kind::Maximum || kind == Kind::MaxNum;
}
static bool nanWins(Kind kind) {
  return kind == Kind::Maximum || kind == Kind::Minimum;
}

/// The bits of `value` or, for a NaN, those that no integer min or max
/// replaces.
static Expr getWinningBits(Kind kind, Expr value) {
  Expr bits = value.toBits();
  Expr winner =
      value.getEmitter().constant(bits.getType(), -1) >> int(isMax(kind));
  return value.isNaN().select(winner, bits);
}

Values Expander::emitCasLoop(Expr value, const Site &site) {
  Type type = value.getType();
  // Another op on this element may take the integer path.
  bool meetsIntegers =
      !shape.exact && nanWins(shape.kind) && (type.isF32() || type.isF64());
  auto apply = [&](Expr bits) {
    Expr result = applyKind(shape.kind, bits.bitsAs(type), value);
    return meetsIntegers ? getWinningBits(shape.kind, result) : result.toBits();
  };
  Expr old = Word(site, getByteSize(type), target.family.minUpdateSize)
                 .update(apply, shape.exact ? Word::Write::Always
                                            : Word::Write::IfChanged);
  return shape.exact ? Values{old.bitsAs(type)} : Values();
}

Expr Expander::isOrdinary(Expr value) {
  // From 2^-101 up, a subnormal in memory is below half of the last place, and
  // a sum that cancels is zero or normal. NaN counts as ordinary.
  return ~value.abs().lt(0x1p-101);
}

Values Expander::emitGuardedAdd(Expr value, const Site &site) {
  Type type = value.getType();
  // `splitLanes` forms a block only from ordinary lanes.
  if (isa<VectorType>(type))
    return emitNative(Kind::Add, value, site);

  return b.ifElse(
      isOrdinary(value), [&] { return emitNative(Kind::Add, value, site); },
      [&] {
        // Zero and its like rarely change memory. Then this write of the same
        // bits is the whole op, and cannot be made to retry.
        Expr seen = b(emitNative(Kind::Or, b.i32(0), site).front());
        auto add = [&](Expr bits) {
          return (bits.bitsAs(type) + value).toBits();
        };
        Values old = b.ifElse(
            add(seen).eq(seen), [&] { return Values{seen}; },
            [&] {
              return Values{
                  Word(site, wordSize).update(add, Word::Write::Always, seen)};
            });
        return bitsAs(b, old, type);
      });
}

Expr Expander::mayTouch(int64_t lane) {
  if (lane < 0 || lane >= getLaneCount(shape.type))
    return emitIsElement(b, op, lane);
  return maskLanes.empty() ? b.i1(true) : b(maskLanes[lane]);
}

void Expander::emitPackedPair(Expr value, const Site &site, int64_t lane) {
  Expr below = mayTouch(lane - 1);
  Expr above = mayTouch(lane + 1);
  Expr isUpperHalf = (site.getLowBits() & 2).ne(0);
  b.ifElse(
      isUpperHalf.select(below, above),
      [&] {
        Word word(site, 2);
        Type pair = VectorType::get(2, value.getType());
        Expr zeros = emitIdentity(b, Kind::Add, pair).toBits();
        return emitNative(Kind::Add,
                          word.insert(zeros, value.toBits()).bitsAs(pair),
                          word.getSite());
      },
      [&] { return emitCasLoop(value, site); });
}

// As integers, floats without a sign bit are in signed order and those with one
// in reversed unsigned order. That leaves NaN. One sign of it beats everything,
// as a propagated NaN should; the test load deals with the other.
void Expander::emitIntegerMinMax(Expr value, const Site &site) {
  Kind kind = shape.kind;
  Type type = value.getType();

  Word word(site, getByteSize(type));
  Expr oldBits = word.load();
  Expr old = oldBits.bitsAs(type);
  Expr differs = applyKind(kind, old, value).toBits().ne(oldBits);
  b.ifThen(differs & ~(nanWins(kind) ? old : value).isNaN(), [&] {
    Expr bits = nanWins(kind) ? getWinningBits(kind, value) : value.toBits();
    if (!nanWins(kind)) {
      // If this fails, another thread has replaced the NaN.
      b.ifThen(old.isNaN(), [&] {
        word.compareExchange(oldBits, bits, Order::Relaxed, Order::Relaxed,
                             /*weak=*/false);
      });
    }
    b.ifElse(
        bits.hasSignBit(),
        [&] {
          return emitNative(isMax(kind) ? Kind::MinU : Kind::MaxU, bits, site);
        },
        [&] {
          return emitNative(isMax(kind) ? Kind::MaxS : Kind::MinS, bits, site);
        });
  });
}

void Expander::emitTwoWords(Expr value, const Site &site) {
  Type i32 = b.getI32Type();
  Expr low = value.to(i32);
  Expr high = (value >> 32).to(i32);
  if (shape.kind == Kind::Add) {
    Expr old = b.emit<RMWOp>(Kind::Add, low, site.address, ValueRange(),
                             site.scope, site.order);
    high = high + (old + low).lt(low).to(i32);
  } else {
    emitNative(shape.kind, low, site);
  }
  b.ifThen(high.ne(emitIdentity(b, shape.kind, i32)),
           [&] { emitNative(shape.kind, high, site.plus(wordSize)); });
}

/// Whether `offset` bytes past `site` is a multiple of `size`.
static Expr isAligned(const Site &site, int64_t offset, int64_t size) {
  Emitter &b = site.getEmitter();
  if (offset % std::min(site.alignment, size) != 0)
    return b.i1(false);
  if (site.alignment >= size)
    return b.i1(true);
  return ((site.getLowBits() + offset) & (size - 1)).eq(0);
}

// Each lane goes with the widest block around it that is aligned and all on.
// The widest block is tried first, so the usual case skips every other test.
Values Expander::splitLanes(Expr vector, const Site &wholeSite) {
  Type laneType = getScalarType(vector.getType());
  int64_t laneSize = getByteSize(laneType);
  SmallVector<int64_t> widths =
      getBlockWidths(shape.with(vector.getType()), target);
  Values lanes = b.unpack(vector);
  int64_t count = getLaneCount(vector.getType());
  bool guarded =
      chooseStrategy(shape.with(laneType), target) == Strategy::GuardedAdd;
  Site site = count > widths.front() ? wholeSite.fenceRelease() : wholeSite;

  Values pending = maskLanes.empty() ? Values(count, b.i1(true)) : maskLanes;
  Values old(shape.exact ? count : 0, b.constant(laneType, 0));
  auto getOld = [&](int64_t first, int64_t width) {
    return shape.exact ? Values(ArrayRef(old).slice(first, width)) : Values();
  };
  auto setOld = [&](int64_t first, const Values &values) {
    for (auto [lane, value] : llvm::enumerate(values))
      old[first + lane] = value;
  };

  auto fits = [&](int64_t first, int64_t width) {
    Expr ok = isAligned(site, first * laneSize, width * laneSize);
    for (int64_t lane : llvm::seq(first, first + width)) {
      ok = ok & pending[lane];
      if (guarded && width > 1)
        ok = ok & isOrdinary(b(lanes[lane]));
    }
    return ok;
  };
  auto run = [&](int64_t first, int64_t width) {
    Type type = width == 1 ? laneType : VectorType::get(width, laneType);
    Site block = site.plus(first * laneSize);
    block.alignment = std::max(block.alignment, width * laneSize);
    Values result = expandBlock(
        b.pack(type, ArrayRef(lanes).slice(first, width)), block, first);
    return result.empty() ? result : b.unpack(result.front());
  };
  auto runNarrower = [&](int64_t begin, int64_t end) {
    for (int64_t width : ArrayRef(widths).drop_front()) {
      for (int64_t first = begin; first + width <= end; ++first) {
        // Away from the ends, only a mask or a guard can stop the wider block.
        if (maskLanes.empty() && !guarded && first - width >= begin &&
            first + 2 * width <= end)
          continue;
        Expr ok = fits(first, width);
        setOld(first, b.ifElse(
                          ok, [&] { return run(first, width); },
                          [&] { return getOld(first, width); }));
        for (int64_t lane : llvm::seq(first, first + width))
          pending[lane] = b(pending[lane]) & ~ok;
      }
    }
    return getOld(begin, end - begin);
  };

  int64_t widest = widths.front();
  for (int64_t first = 0; first < count; first += widest) {
    int64_t end = std::min(first + widest, count);
    setOld(first, b.ifElse(
                      end - first == widest ? fits(first, widest) : b.i1(false),
                      [&] { return run(first, widest); },
                      [&] { return runNarrower(first, end); }));
  }
  return shape.exact ? Values{b.pack(vector.getType(), old)} : Values();
}
