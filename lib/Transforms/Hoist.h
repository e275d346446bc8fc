//===- Hoist.h - Move invariant ops out of loops ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_HOIST_H
#define ATOMICX_LIB_TRANSFORMS_HOIST_H

#include "mlir/IR/Operation.h"

namespace mlir::atomicx {

/// Whether `op` is harmless where the program would not have run it.
bool canRunEarly(Operation *op);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_HOIST_H
