//===- FoldScalars.cpp - Applying updates of single elements --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// Whether a minimum or maximum with these values needs more than a comparison:
/// for a NaN, or for the zero that beats its equal.
static Expr needsFullOrder(Kind kind, Expr values) {
  bool isMax = kind == Kind::Maximum || kind == Kind::MaxNum;
  return (values.isNaN() | toLaneBits(isMax ? values : -values).eq(0)).any();
}

/// What `kind` gives for other values, in one instruction on x86.
static Expr applyByComparison(Kind kind, Expr old, Expr value) {
  switch (kind) {
  case Kind::Maximum:
    return value.gt(old).select(value, old);
  case Kind::Minimum:
    return value.lt(old).select(value, old);
  case Kind::MaxNum:
    return old.gt(value).select(old, value);
  default:
    return old.lt(value).select(old, value);
  }
}

void atomicx::foldScalars(const HostScatter &scatter, const Updates &updates,
                          const Table &table, Value isFar) {
  Emitter &b = scatter.b;
  Kind kind = scatter.kind;
  Value values = updates.payloads.front();
  auto locate = [&](Expr at) { return table.base + updates.getKey(at); };
  auto applyOne = [&](Expr at) {
    table.update(scatter.kind, locate(at), load(b, values, at));
  };
  auto applyUnrolled = [&](Expr first) {
    for (int64_t lane : llvm::seq(vectorLanes)) {
      if (!isFloatMinMax(kind)) {
        applyOne(first + lane);
        continue;
      }
      Expr position = locate(first + lane);
      Expr value = load(b, values, first + lane);
      store(applyByComparison(kind, load(b, table.elements, position), value),
            table.elements, position);
    }
  };

  Expr rest = updates.begin + ((updates.end - updates.begin) & -vectorLanes);
  b.forEach(updates.begin, rest, vectorLanes, [&](Expr first) {
    Expr ahead = first + lookahead;
    b.ifThen(b(isFar) & (ahead + vectorLanes).le(updates.available), [&] {
      for (int64_t lane : llvm::seq(vectorLanes))
        prefetch(table.elements, locate(ahead + lane));
    });
    if (!isFloatMinMax(kind))
      return applyUnrolled(first);
    b.ifThenElse(
        needsFullOrder(kind, loadLanes(values, first, vectorLanes)),
        [&] { b.forEach(first, first + vectorLanes, 1, applyOne); },
        [&] { applyUnrolled(first); });
  });
  b.forEach(rest, updates.end, 1, applyOne);
}
