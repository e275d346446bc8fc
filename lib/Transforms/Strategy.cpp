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
          getStorageType(op.getValueType()),
          {space, op.getScope(), op.getDeviceLocal()},
          !isa<AccumulateOp>(op),
          mayHaveNeighbors(op)};
}

static Type getBitsType(Type type) {
  return IntegerType::get(type.getContext(), getByteSize(type) * 8);
}

/// The shortcuts that only the contract of `accumulate` allows.
static std::optional<Strategy> chooseForTotal(const Shape &shape,
                                              const Target &target) {
  auto [kind, type, reach, exact, hasNeighbors] = shape;
  Type word = IntegerType::get(type.getContext(), wordSize * 8);

  if (kind == Kind::Add && isa<ComplexType>(type))
    return Strategy::SplitParts;
  if (kind == Kind::Add && isa<Float16Type, BFloat16Type>(type) &&
      hasNeighbors && !target.isNative(kind, type, reach) &&
      target.isNative(kind, VectorType::get(2, type), reach))
    return Strategy::PackedPair;
  if ((kind == Kind::Add || isBitwise(kind)) && type.isInteger(64) &&
      !target.isNative(kind, type, reach) && target.isNative(kind, word, reach))
    return Strategy::SplitWords;
  if (isFloatMinMax(kind) && isa<FloatType>(type) &&
      target.findInstruction(Kind::MaxS, getBitsType(type), reach))
    return Strategy::IntegerMinMax;
  return std::nullopt;
}

Strategy atomicx::chooseStrategy(const Shape &shape, const Target &target) {
  auto [kind, type, reach, exact, hasNeighbors] = shape;
  if (!exact)
    if (std::optional<Strategy> strategy = chooseForTotal(shape, target))
      return *strategy;

  if (const Instruction *native = target.findInstruction(kind, type, reach);
      native && (native->returns || !exact))
    return exact && native->flushesIn(reach.space) ? Strategy::GuardedAdd
                                                   : Strategy::Native;
  if ((kind == Kind::Xchg || isBitwise(kind)) &&
      target.findInstruction(kind, getBitsType(type), reach))
    return Strategy::AsInteger;
  if (isBitwise(kind) && getByteSize(type) < target.family.minUpdateSize &&
      target.findInstruction(kind, IntegerType::get(type.getContext(), 32),
                             reach))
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
    if (width * getByteSize(lane) <= target.family.minUpdateSize ||
        target.findInstruction(shape.kind, VectorType::get(width, lane),
                               shape.reach))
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
    return !target.isNative(shape.kind, shape.type, shape.reach);
  case Strategy::IntegerMinMax:
    return !target.isNative(Kind::MaxS, getBitsType(shape.type), shape.reach);
  case Strategy::SplitParts:
    return !target.isNative(shape.kind, getScalarType(shape.type),
                            shape.reach) &&
           !target.isNative(shape.kind,
                            VectorType::get(2, getScalarType(shape.type)),
                            shape.reach);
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
  using Change = void (*)(Shape &);
  static constexpr std::pair<Change, StringLiteral> changes[] = {
      {[](Shape &s) { s.reach.deviceLocal = true; }, "{device_local}"},
      {[](Shape &s) { s.exact = !isAccumulable(s.kind); }, "accumulate"},
      {[](Shape &s) { s.hasNeighbors = true; },
       "a memref with a unit-stride last dimension"},
      {[](Shape &s) { s.reach.space = Space::Global; }, "global memory"},
      {[](Shape &s) {
         s.reach.deviceLocal = true, s.exact = !isAccumulable(s.kind);
       },
       "accumulate with {device_local}"}};
  for (auto [change, name] : changes) {
    Shape other = shape;
    change(other);
    if (!isLoop(other, target))
      return ("; " + name + " would need no loop").str();
  }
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
    return "a compare-and-swap loop, since no instruction fits";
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
    text += ", which the back end makes a compare-and-swap loop";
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
  return isa<LoadOp, StoreOp>(op) ? target.maxLoadStoreSize : target.maxCasSize;
}

static Strategy getLaneStrategy(AccessOpInterface op, Kind kind, bool exact,
                                Space space, const Target &target) {
  Shape shape = Shape::of(op, kind, space);
  shape.exact = exact;
  return chooseStrategy(shape.with(getElementTypeOrSelf(shape.type)), target);
}

static bool isSplit(Strategy strategy) {
  return strategy == Strategy::SplitParts || strategy == Strategy::SplitWords;
}

/// The bytes that must be updated at once.
static int64_t getAtomicSize(AccessOpInterface op, Space space,
                             const Target &target) {
  Type type = op.getValueType();
  std::optional<Kind> kind = getKind(op);
  if (!kind)
    return getByteSize(type);
  if (isSplit(getLaneStrategy(op, *kind, isa<RMWOp>(op), space, target)))
    return isa<ComplexType>(type) ? getByteSize(getScalarType(type)) : wordSize;
  return getByteSize(getElementTypeOrSelf(type));
}

bool atomicx::isIndivisible(AccessOpInterface op, Space space,
                            const Target &target) {
  return !getKind(op) ||
         (!isa<VectorType>(op.getValueType()) &&
          getAtomicSize(op, space, target) == getByteSize(op.getValueType()));
}

std::string atomicx::whyNotOrdered(Scope scope, Order order,
                                   const Target &target) {
  Scope widest = target.family.scopes.back();
  if (scope > widest)
    return llvm::formatv("it has no {0} scope; use {1}", stringifyScope(scope),
                         stringifyScope(widest));
  if (order == Order::SeqCst && !target.family.hasSeqCst)
    return "its memory model has no seq_cst, and no fence builds one; use "
           "acq_rel, acquire or release";
  return {};
}

/// Whether the value is a pointer that has fewer than 64 bits on `target`.
static bool isShortPointer(AccessOpInterface op, const Target &target) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(op.getValueType());
  return pointer && pointer.getAddressSpace() > 1 &&
         target.family.backend == Backend::AMDGPU;
}

bool atomicx::isPossible(AccessOpInterface op, Space space,
                         const Target &target) {
  if (isShortPointer(op, target) ||
      getLaneCount(op.getValueType()) > maxLanes ||
      !whyNotOrdered(op.getScope(), op.getOrder(), target).empty())
    return false;
  if (std::optional<Kind> kind = getKind(op);
      kind && getLaneStrategy(op, *kind, isa<RMWOp>(op), space, target) ==
                  Strategy::Native)
    return true;
  int64_t size = getAtomicSize(op, space, target);
  return llvm::isPowerOf2_64(size) && size <= getMaxSize(op, target);
}

std::string atomicx::explainRefusal(AccessOpInterface op, Space space,
                                    const Target &target) {
  std::string text =
      llvm::formatv("{0} cannot do {1}: ", target.name, describe(op, space));
  if (isShortPointer(op, target))
    return text + "only generic and global pointers have 64 bits; cast it";
  llvm::raw_string_ostream os(text);
  if (std::string cause = whyNotOrdered(op.getScope(), op.getOrder(), target);
      !cause.empty())
    return text + cause;
  if (getLaneCount(op.getValueType()) > maxLanes) {
    os << "a vector may have up to " << maxLanes << " lanes; use a loop";
    return text;
  }
  os << "it has no " << getAtomicSize(op, space, target) * 8 << "-bit "
     << (isa<LoadOp, StoreOp>(op) ? "atomic load or store" : "compare-and-swap")
     << "; use ";
  if (const Target *newer = target.findOldest(
          [&](const Target &chip) { return isPossible(op, space, chip); }))
    os << newer->name << (target.isFlattened() ? ", or " : " or later, or ");
  Strategy forTotal =
      isa<RMWOp>(op) && isAccumulable(*getKind(op))
          ? getLaneStrategy(op, *getKind(op), /*exact=*/false, space, target)
          : Strategy::CasLoop;
  if (isSplit(forTotal))
    os << "accumulate, which updates the parts separately";
  else if (forTotal == Strategy::Native)
    os << "accumulate, which needs no old value";
  else
    os << "a value whose size is a power of two up to "
       << getMaxSize(op, target) * 8 << " bits";
  return text;
}
