//===- Signature.h - What a launch must know of a kernel --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIGNATURE_H
#define ATOMICX_LIB_RUNTIME_SIGNATURE_H

#include "atomicx/Transforms/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::atomicx {

/// What a kernel may do with an argument.
struct Formal {
  Type type;
  bool isWritten = false;
  bool isAccumulated = false;
  bool isScattered = false;
  /// Whether an op is known to read or write it, as opposed to passing it on.
  bool isAccessed = false;
  /// Whether it may have negative strides, which only a scatter's code takes.
  bool mayReverse = false;
  /// A pointer that stands for a struct in the parameters themselves.
  bool isByValue = false;
  /// What the address of its first element must be a multiple of.
  int64_t alignment = 1;
  /// What a strided memref states.
  std::optional<SmallVector<int64_t>> strides = std::nullopt;
  int64_t offset = 0;
  bool isDense = false;
};

struct Signature {
  /// `kernel` is not lowered yet.
  Signature(FunctionOpInterface kernel, ImportAs importAs);

  bool takesArray(size_t index) const;

  FunctionOpInterface kernel;
  SmallVector<Formal> formals;
  /// Whether no thread can wait for another, so that they may run one by one.
  bool threadsAreIndependent = true;
  /// Whether it is a host function that is called, and not launched.
  bool isCalled = false;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_SIGNATURE_H
