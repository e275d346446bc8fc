//===- Partials.cpp - Filling and merging partial totals ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// Covers `positions` with vectors, if `vectorizes` holds, and then scalars.
static void forEachLanes(Interval positions, int64_t lanes, Value vectorizes,
                         function_ref<void(Expr, int64_t)> body) {
  Emitter &b = positions.begin.getEmitter();
  Expr rest = positions.begin;
  if (lanes > 1) {
    rest = rest + b(vectorizes).select((positions.end - rest) & -lanes, 0);
    b.forEach(positions.begin, rest, lanes, [&](Expr at) { body(at, lanes); });
  }
  b.forEach(rest, positions.end, 1, [&](Expr at) { body(at, 1); });
}

void atomicx::fillWithIdentity(const HostScatter &scatter, Value totals,
                               Interval positions) {
  Emitter &b = scatter.b;
  forEachLanes(positions, getVectorLanes(scatter.total), b.i1(true),
               [&](Expr at, int64_t lanes) {
                 storeLanes(emitIdentity(b, scatter.kind,
                                         withLanes(scatter.total, lanes)),
                            totals, at);
               });
}

void atomicx::mergeIntoDest(const HostScatter &scatter, Interval elements,
                            function_ref<Expr(Expr, int64_t)> getPartial) {
  Emitter &b = scatter.b;
  const FlatView &dest = scatter.dest;
  // A dense destination is one long axis.
  Expr isDense = b.i1(true);
  for (auto [stride, packed] :
       llvm::zip_equal(dest.strides, scatter.dense.strides))
    isDense = isDense & b(stride).eq(packed);
  bool isAlwaysDense = cast<MemRefType>(ScatterOp(scatter.op).getDestType())
                           .getLayout()
                           .isIdentity();
  Values sizes = dest.sizes;
  Values strides = dest.strides;
  if (isAlwaysDense || sizes.empty()) {
    sizes = {scatter.dense.span};
    strides = {b.index(1)};
  }
  for (auto [axis, size] : llvm::enumerate(sizes))
    size = isDense.select(
        axis + 1 == sizes.size() ? scatter.dense.span : b.index(1), size);

  forEachPiece(elements, sizes, INT64_MAX, [&](Interval piece, Values first) {
    Expr start = dest.offset + linearize(b, first, strides);
    Expr step = b(strides.back());
    forEachLanes(piece, getVectorLanes(scatter.total), step.eq(1),
                 [&](Expr at, int64_t lanes) {
                   Expr position = start + (at - piece.begin) * step;
                   Expr old = loadLanes(dest.elements, position, lanes);
                   storeLanes(
                       applyPartial(scatter.kind, old, getPartial(at, lanes)),
                       dest.elements, position);
                 });
  });
}
