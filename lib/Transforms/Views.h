//===- Views.h - Views that upstream gets wrong -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_VIEWS_H
#define ATOMICX_LIB_TRANSFORMS_VIEWS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::atomicx {

/// Whether `op` drops some dimensions of size 1 and keeps others. Upstream then
/// goes by their strides, and picks the wrong ones or crashes.
bool dropsSomeUnitDims(memref::SubViewOp op);

/// Replaces `op` by a subview of full rank, and a view of that.
void splitOffDroppedDims(RewriterBase &rewriter, memref::SubViewOp op);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_VIEWS_H
