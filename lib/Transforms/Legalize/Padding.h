//===- Padding.h - Give allocations whole words -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_LEGALIZE_PADDING_H
#define ATOMICX_LIB_TRANSFORMS_LEGALIZE_PADDING_H

#include "mlir/IR/Operation.h"

namespace mlir::atomicx {

/// Aligns the workgroup and global buffers that `module` defines for the widest
/// atomic, and pads workgroup buffers to whole words.
void padAllocations(Operation *module);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_LEGALIZE_PADDING_H
