//===- Search.h - Look for an op --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_DIALECT_SEARCH_H
#define ATOMICX_DIALECT_SEARCH_H

#include "mlir/IR/Operation.h"

namespace mlir::atomicx {

/// Whether `test` holds of `root` or of any op under it.
inline bool containsOp(Operation *root, function_ref<bool(Operation *)> test) {
  WalkResult search = root->walk([&](Operation *op) {
    return test(op) ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted();
}

} // namespace mlir::atomicx

#endif // ATOMICX_DIALECT_SEARCH_H
