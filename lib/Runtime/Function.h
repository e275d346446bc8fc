//===- Function.h - A host function of a program ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_FUNCTION_H
#define ATOMICX_LIB_RUNTIME_FUNCTION_H

#include "Host.h"
#include "Signature.h"

namespace mlir::atomicx {

struct Function {
  StringRef name;
  Signature signature;
  /// Whether it does more than scatter, and so may need tests of its own.
  bool hasOtherAccesses;
  /// Without and with those tests, once loaded.
  std::array<Entry, 2> entries = {};
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_FUNCTION_H
