//===- PrivateCopies.cpp - A copy of the destination for each thread ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Each thread folds its share of the points into a dense copy that starts as
// the identity. Then each merges its share of the elements, over all copies and
// in their order. The destination is untouched until then, so the tests need no
// pass of their own.

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Host.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The bytes of copies that pay for one more thread to merge them.
static constexpr int64_t bytesPerMerger = 64 << 10;

Expr atomicx::getCopyBytes(const HostScatter &scatter) {
  // The hardware fetches lines in pairs, which two copies should not share.
  constexpr int64_t pair = 2 * cacheLineBytes;
  return (scatter.dense.span * getByteSize(scatter.total)).ceilDiv(pair) *
             pair +
         pair;
}

void atomicx::emitPrivateCopies(const HostScatter &scatter, Expr copies,
                                Expr threads) {
  Emitter &b = scatter.b;
  Expr size = scatter.dense.span;
  Expr copyBytes = getCopyBytes(scatter);
  Expr stride = copyBytes / getByteSize(scatter.total);
  Value scratch = acquireScratch(copies * copyBytes);
  Value totals =
      viewScratch(scratch, b.index(0), copies * stride, scatter.total);

  scatter.parallel(copies, [&](Expr task) {
    Table copy = {totals, task * stride, b.index(1)};
    fillWithIdentity(scatter, totals, {copy.base, copy.base + size});
    auto consume = [&](const Updates &updates) {
      fold(scatter, updates, copy, {b.index(0), scatter.width},
           copyBytes.gt(nearBytes));
    };
    traverse(scatter, share(scatter.points, task, copies, vectorLanes),
             {scatter.dense, consume});
  });

  scatter.unlessFailed([&] {
    Expr mergers = threads.min((copies * copyBytes).ceilDiv(bytesPerMerger));
    scatter.parallel(mergers, [&](Expr task) {
      auto sumCopies = [&](Expr at, int64_t lanes) {
        Variable partial(loadLanes(totals, at, lanes));
        b.forEach(1, copies, 1, [&](Expr copy) {
          Expr next = loadLanes(totals, copy * stride + at, lanes);
          partial.set(applyKind(scatter.kind, partial.get(), next));
        });
        return partial.get();
      };
      mergeIntoDest(scatter, share(size, task, mergers, cacheLineBytes),
                    sumCopies);
    });
  });
  releaseScratch(b, scratch);
}
