//===- Table.h - Partial totals in workgroup memory -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_TABLE_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_TABLE_H

#include "Contribution.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::atomicx {

/// What a workgroup adds to one memref during one op of a kernel's body, kept
/// in workgroup memory and flushed at the end.
///
/// If the memref fits, the table is a copy of it. Otherwise it has lines, each
/// of which belongs for good to the first line of the memref that claims it.
/// Hot lines are likely to come early, and the others go straight to memory.
/// Which of the two, and how much of the table, is chosen at run time.
class Table {
public:
  struct Layout {
    /// The elements in a line: 1, or a piece of a row.
    int64_t lineSize;
    /// Zero if the memref always fits.
    int64_t lines;
    int64_t elements;
    int64_t bytes;

    /// The largest useful layout within `budget` bytes, if there is one.
    static std::optional<Layout> choose(MemRefType type, int64_t lineSize,
                                        int64_t budget);
  };

  /// Emits the set-up before `scope`, and the flush into `sink` after it. The
  /// `members` are inside `scope`, and differ only in value, indices and mask.
  /// If `isObserved`, no thread goes on until the whole flush is done.
  Table(Emitter &b, Operation *scope, ArrayRef<AccumulateOp> members,
        const Layout &layout, bool isObserved, Sink sink);

  /// Adds `contribution` to the table, or else passes it to `miss`.
  void route(Emitter &b, const Contribution &contribution, Sink miss) const;

private:
  void emitSetUp(Emitter &b, ArrayRef<AccumulateOp> members);
  void emitFlush(Emitter &b, AccumulateOp member, bool isObserved,
                 Sink sink) const;
  /// Whether the line with this tag has, or now gets, the table's line `slot`.
  Expr claim(Expr slot, Expr tag) const;
  /// The place in the table of `count` elements from `position`, or -1.
  Expr find(Expr position, int64_t count) const;

  Layout layout;
  Kind kind;
  Value values, tags;
  /// The sizes of the memref.
  Values sizes;
  // These are the same in every thread. `limit` is the size of the memref, or
  // zero if the table is not worth using.
  Value limit, isCopy, usedLines, usedElements;
};

/// The bytes of workgroup memory that `kernel` declares; none if it also uses
/// dynamic workgroup memory and `ignoreDynamic` is false.
std::optional<int64_t> getWorkgroupBytes(gpu::GPUFuncOp kernel,
                                         bool ignoreDynamic);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_TABLE_H
