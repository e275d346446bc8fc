//===- Arguments.h - Bind arrays and numbers --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_ARGUMENTS_H
#define ATOMICX_RUNTIME_ARGUMENTS_H

#include "atomicx/Runtime/Launch.h"
#include "atomicx/Runtime/Npy.h"

namespace mlir::atomicx {

/// An array that a kernel argument points to.
struct BoundArray {
  unsigned argument;
  NpyArray array;
  /// Its index in `Launch::buffers`, and its place there.
  size_t buffer;
  int64_t byteOffset;
  SmallVector<int64_t> strides;

  /// Updates `array` from the buffer.
  void readBack(const Launch &launch);
};

/// Fills in the parameters and buffers of `launch` for its kernel in `unit`,
/// which is not lowered yet. Each argument is a number or the path of a `.npy`
/// file.
llvm::Expected<std::vector<BoundArray>>
bindArguments(Operation *unit, ArrayRef<std::string> arguments, Launch &launch);

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_ARGUMENTS_H
