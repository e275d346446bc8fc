//===- Words.h - Atomics on bits, of any width ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_LEGALIZE_WORDS_H
#define ATOMICX_LIB_TRANSFORMS_LEGALIZE_WORDS_H

#include "../Emitter.h"
#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// Where an op goes in memory, and how strongly.
struct Site {
  Expr address;
  /// What the address is known to be a multiple of.
  int64_t alignment;
  Scope scope;
  Order order;

  Emitter &getEmitter() const { return address.getEmitter(); }
  Expr getLowBits() const;
  Site plus(int64_t bytes) const;
  /// Emits the release half of the order as a fence, so that a loop or a run of
  /// instructions pays for it once, and returns the site with what is left.
  Site fenceRelease() const;
};

/// A value of a power-of-two size, and the word around it if it is narrower.
/// Every member works on the value's bits as one integer.
class Word {
public:
  /// `minSize` is that of the narrowest instruction for the job.
  Word(const Site &site, int64_t size, int64_t minSize = wordSize);

  /// The site of the whole word.
  const Site &getSite() const { return site; }
  Expr extract(Value word) const;
  Expr insert(Expr word, Expr bits) const;

  Expr load() const;
  void store(Expr bits) const;
  /// Returns the old bits, and whether they were replaced.
  std::pair<Expr, Expr> compareExchange(Expr expected, Expr desired,
                                        Order successOrder, Order failureOrder,
                                        bool weak) const;

  enum class Write : uint8_t { Always, IfChanged };
  /// Replaces the bits by `function` of them in a lock-free loop, and returns
  /// the old ones. `guess` is a recent value of the word, if there is one.
  Expr update(function_ref<Expr(Expr)> function, Write write,
              Value guess = {}) const;

private:
  bool isNarrow() const { return type != bitsType; }

  Site site;
  Type bitsType;
  Type type;
  /// The position of a narrow value in the word, in bits.
  Value shift;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_LEGALIZE_WORDS_H
