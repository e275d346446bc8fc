//===- Strategy.cpp - Decide how a target does an update ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Strategy.h"

#include "Kinds.h"
#include "Memory.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

Shape Shape::of(AccessOpInterface op, Kind kind, Space space) {
  return {kind == Kind::Sub ? Kind::Add : kind,
          getStorageType(op.getValueType()), space, !isa<AccumulateOp>(op),
          mayHaveNeighbors(op)};
}

static Type getBitsType(Type type) {
  return IntegerType::get(type.getContext(), getByteSize(type) * 8);
}

/// The shortcuts that only the contract of `accumulate` allows.
static std::optional<Strategy> chooseForTotal(const Shape &shape,
                                              const Target &target) {
  auto [kind, type, space, exact, hasNeighbors] = shape;
  Type word = IntegerType::get(type.getContext(), wordSize * 8);

  if (kind == Kind::Add && isa<ComplexType>(type))
    return Strategy::SplitParts;
  if (kind == Kind::Add && isa<Float16Type, BFloat16Type>(type) &&
      hasNeighbors && !target.isNative(kind, type, space) &&
      target.isNative(kind, VectorType::get(2, type), space))
    return Strategy::PackedPair;
  if ((kind == Kind::Add || isBitwise(kind)) && type.isInteger(64) &&
      !target.isNative(kind, type, space) && target.isNative(kind, word, space))
    return Strategy::SplitWords;
  // This holds even where the integer op is a loop: a NaN that a float loop
  // wrote could have the sign that integer ops on a generic address overwrite.
  if (isFloatMinMax(kind) && isa<FloatType>(type) &&
      target.findInstruction(Kind::MaxS, getBitsType(type), space))
    return Strategy::IntegerMinMax;
  return std::nullopt;
}

Strategy atomicx::chooseStrategy(const Shape &shape, const Target &target) {
  auto [kind, type, space, exact, hasNeighbors] = shape;
  if (!exact)
    if (std::optional<Strategy> strategy = chooseForTotal(shape, target))
      return *strategy;

  if (const Instruction *native = target.findInstruction(kind, type, space))
    return exact && native->flushesIn(space) ? Strategy::GuardedAdd
                                             : Strategy::Native;
  if ((kind == Kind::Xchg || isBitwise(kind)) &&
      target.findInstruction(kind, getBitsType(type), space))
    return Strategy::AsInteger;
  if (isBitwise(kind) && getByteSize(type) < wordSize)
    return Strategy::MaskedWord;
  return Strategy::CasLoop;
}

SmallVector<int64_t> atomicx::getBlockWidths(const Shape &shape,
                                             const Target &target) {
  Type lane = getScalarType(shape.type);
  SmallVector<int64_t> widths;
  // Lanes in one word share an op anyway. A wider loop would race with the
  // narrower atomics of other threads, which memory models leave undefined.
  for (int64_t width = llvm::bit_floor<uint64_t>(getLaneCount(shape.type));
       width > 1; width /= 2)
    if (width * getByteSize(lane) <= wordSize ||
        target.findInstruction(shape.kind, VectorType::get(width, lane),
                               shape.space))
      widths.push_back(width);
  widths.push_back(1);
  return widths;
}

static bool isLoop(Strategy strategy, const Shape &shape,
                   const Target &target) {
  switch (strategy) {
  case Strategy::CasLoop:
    return true;
  case Strategy::Native:
    return !target.isNative(shape.kind, shape.type, shape.space);
  case Strategy::IntegerMinMax:
    return !target.isNative(Kind::MaxS, getBitsType(shape.type), shape.space);
  case Strategy::SplitParts:
    return !target.isNative(shape.kind, getScalarType(shape.type),
                            shape.space) &&
           !target.isNative(shape.kind,
                            VectorType::get(2, getScalarType(shape.type)),
                            shape.space);
  default:
    return false;
  }
}

static bool isLoop(const Shape &shape, const Target &target) {
  return isLoop(chooseStrategy(shape, target), shape, target);
}

bool atomicx::needsLoop(const Shape &shape, const Target &target) {
  return isLoop(shape.with(getElementTypeOrSelf(shape.type)), target);
}

/// The smallest change to the program or the chip that avoids a loop.
static std::string suggestNative(const Shape &shape, const Target &target) {
  Shape other = shape;
  other.exact = !isAccumulable(shape.kind);
  if (!isLoop(other, target))
    return "; accumulate would need no loop";
  other = shape;
  other.hasNeighbors = true;
  if (!isLoop(other, target))
    return "; a memref with a unit-stride last dimension would need no loop";
  other = shape;
  other.space = Space::Global;
  if (!isLoop(other, target))
    return "; global memory would need no loop";
  if (const Target *newer = target.findOldest(
          [&](const Target &chip) { return !isLoop(shape, chip); }))
    return ("; " + newer->name + " would need no loop").str();
  return "";
}

static StringRef describeStrategy(Strategy strategy) {
  switch (strategy) {
  case Strategy::Native:
    return "one native instruction";
  case Strategy::AsInteger:
    return "one native instruction on the bits";
  case Strategy::MaskedWord:
    return "one native instruction on the enclosing word";
  case Strategy::GuardedAdd:
    return "one native instruction, which flushes subnormals, so a value below "
           "2^-101 takes an exact path";
  case Strategy::PackedPair:
    return "one native packed add, with -0.0 for the neighbouring element (a "
           "loop only where there is none)";
  case Strategy::IntegerMinMax:
    return "a test load, then an integer min or max if the value would change";
  case Strategy::SplitParts:
    return "the real and imaginary parts add separately";
  case Strategy::SplitWords:
    return "native instructions on its two 32-bit words";
  case Strategy::CasLoop:
    return "a compare-and-swap loop, since there is no such instruction";
  }
  llvm_unreachable("unknown strategy");
}

std::string atomicx::explainStrategy(Strategy strategy, const Shape &shape,
                                     const Target &target) {
  std::string text = describeStrategy(strategy).str();
  if (strategy == Strategy::SplitParts || !isLoop(strategy, shape, target))
    return text;
  if (strategy == Strategy::Native)
    text = "one instruction";
  if (strategy != Strategy::CasLoop)
    text += ", which the assembler makes a compare-and-swap loop";
  return text + suggestNative(shape, target);
}

//===----------------------------------------------------------------------===//
// Refusals
//===----------------------------------------------------------------------===//

/// Code size grows with the number of lanes.
static constexpr int64_t maxLanes = 1024;

static std::optional<Kind> getKind(AccessOpInterface op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case<RMWOp, AccumulateOp>([](auto op) { return op.getKind(); })
      .Default(std::nullopt);
}

static int64_t getMaxSize(AccessOpInterface op, const Target &target) {
  return isa<LoadOp, StoreOp>(op) ? target.family.maxLoadStoreSize
                                  : target.maxCasSize;
}

bool atomicx::isIndivisible(AccessOpInterface op, Space space,
                            const Target &target) {
  std::optional<Kind> kind = getKind(op);
  if (!kind)
    return true;
  return !isa<VectorType>(op.getValueType()) &&
         chooseStrategy(Shape::of(op, *kind, space), target) !=
             Strategy::SplitParts;
}

bool atomicx::isPossible(AccessOpInterface op, Space space,
                         const Target &target) {
  if (!isIndivisible(op, space, target))
    return getLaneCount(op.getValueType()) <= maxLanes;
  int64_t size = getByteSize(op.getValueType());
  return llvm::isPowerOf2_64(size) && size <= getMaxSize(op, target);
}

std::string atomicx::explainRefusal(AccessOpInterface op, Space space,
                                    const Target &target) {
  std::string text =
      llvm::formatv("{0} cannot do {1}: ", target.name, describe(op, space));
  llvm::raw_string_ostream os(text);
  if (!isIndivisible(op, space, target)) {
    os << "a vector may have up to " << maxLanes << " lanes; use a loop";
    return text;
  }
  Type type = op.getValueType();
  os << "it has no " << getByteSize(type) * 8 << "-bit "
     << (isa<LoadOp, StoreOp>(op) ? "atomic load or store" : "compare-and-swap")
     << "; use ";
  if (const Target *newer = target.findOldest(
          [&](const Target &chip) { return isPossible(op, space, chip); }))
    os << newer->name << " or later, or ";
  if (isa<ComplexType>(type) &&
      (getKind(op) == Kind::Add || getKind(op) == Kind::Sub))
    os << "accumulate, which adds the parts separately";
  else
    os << "a value whose size is a power of two up to "
       << getMaxSize(op, target) * 8 << " bits";
  return text;
}
