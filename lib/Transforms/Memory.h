//===- Memory.h - Where an address points -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_MEMORY_H
#define ATOMICX_LIB_TRANSFORMS_MEMORY_H

#include "Emitter.h"
#include "atomicx/Target/Target.h"

namespace mlir::atomicx {

/// The buffer that `base` is a view or a cast of.
Value getRoot(Value base);

/// LLVM's address spaces 0, 1 and 3 mean the same on every GPU.
std::optional<Space> getNumberedSpace(int64_t number);
/// The memory that a memref or pointer type names.
std::optional<Space> getDeclaredSpace(Type type);
/// The memory that `base` points into; none if atomics cannot reach it.
std::optional<Space> getSpace(Value base, const Target &target);

Expr emitAddress(Emitter &b, AccessOpInterface op, Space space);

/// Whether neighbours in the last dimension can be neighbours in memory.
bool mayHaveNeighbors(AccessOpInterface op);
/// Whether the scalar `distance` places after the address of `op` in memory is
/// an element of its memref. Needs `mayHaveNeighbors`.
Expr emitIsElement(Emitter &b, AccessOpInterface op, int64_t distance);

/// Such as "accumulate add on 'f32' in global memory".
std::string describe(AccessOpInterface op, Space space);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_MEMORY_H
