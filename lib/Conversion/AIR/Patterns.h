//===- Patterns.h - Flattened ops as AIR ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_AIR_PATTERNS_H
#define ATOMICX_LIB_CONVERSION_AIR_PATTERNS_H

#include "../Common/Patterns.h"

namespace mlir::atomicx {

/// A kernel's parameters after its buffers.
struct BuiltIns {
  /// Vectors of three i32.
  Value thread, block, blockSize, gridSize;
  Value lane;
};

/// Converts the ops of one flattened kernel that upstream would make LLVM
/// intrinsics of, or does not know. With `isCoherent`, plain accesses to global
/// memory are seen across threadgroups.
void populateAIRLowerings(const Lowerings &lowerings, SymbolTable &symbols,
                          const BuiltIns &builtIns, bool isCoherent);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_AIR_PATTERNS_H
