//===- Numbers.h - A value of a kernel from its text ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_NUMBERS_H
#define ATOMICX_LIB_RUNTIME_NUMBERS_H

#include "mlir/IR/Types.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::atomicx {

template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...));
}

/// The bytes of the value. Commas separate its parts or lanes.
llvm::Expected<std::string> parseValue(Type type, StringRef text);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_NUMBERS_H
