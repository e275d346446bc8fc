//===- Strategy.h - Decide how a target does an update ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_STRATEGY_H
#define ATOMICX_LIB_TRANSFORMS_STRATEGY_H

#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// All that decides how an `rmw` or an `accumulate` is done.
struct Shape {
  /// Never `sub`, which adds the negated value.
  Kind kind;
  /// A storage type. A vector is a block of lanes, aligned and all on.
  Type type;
  Reach reach;
  /// `rmw` rather than `accumulate`.
  bool exact;
  /// Whether the elements next to this one may belong to the same memref.
  bool hasNeighbors;

  static Shape of(AccessOpInterface op, Kind kind, Space space);

  Shape with(Type newType) const {
    return {kind, newType, reach, exact, hasNeighbors};
  }
};

enum class Strategy : uint8_t {
  Native,
  /// A native op on the integer with the same bits.
  AsInteger,
  /// A native and, or or xor on the word around a narrow value.
  MaskedWord,
  /// A native add that flushes subnormals, for the values where it is exact.
  GuardedAdd,
  /// A native add on a pair of 16-bit floats, the other half getting -0.0.
  PackedPair,
  /// Float min or max as integer min or max, behind a test load.
  IntegerMinMax,
  /// A complex number as two floats.
  SplitParts,
  /// A 64-bit integer as two words.
  SplitWords,
  CasLoop,
};

Strategy chooseStrategy(const Shape &shape, const Target &target);

/// How many lanes of a vector of `shape` are worth updating at once, from the
/// most down to 1.
SmallVector<int64_t> getBlockWidths(const Shape &shape, const Target &target);

/// Whether the usual path for one lane of `shape` is a compare-and-swap loop,
/// ours or the assembler's.
bool needsLoop(const Shape &shape, const Target &target);

/// Whether `op` must be a single atomic access of its whole value.
bool isIndivisible(AccessOpInterface op, Space space, const Target &target);
/// Why `target` lacks this scope or order; empty if it has them.
std::string whyNotOrdered(Scope scope, Order order, const Target &target);
bool isPossible(AccessOpInterface op, Space space, const Target &target);
/// Says why `op` is not possible, and the nearest thing that is.
std::string explainRefusal(AccessOpInterface op, Space space,
                           const Target &target);

/// Says what `strategy` does and, for a loop, what would avoid it.
std::string explainStrategy(Strategy strategy, const Shape &shape,
                            const Target &target);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_STRATEGY_H
