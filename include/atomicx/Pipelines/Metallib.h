//===- Metallib.h - Apple's container of kernels ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_METALLIB_H
#define ATOMICX_PIPELINES_METALLIB_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::atomicx {
struct Target;

/// Assembles each of `kernels` with LLVM 14's `llvm-as`, and packs them.
llvm::Expected<std::string>
writeMetallib(ArrayRef<const llvm::Function *> kernels, const Target &target);

/// The bitcode of the function called `name`.
llvm::Expected<StringRef> readMetallib(StringRef library, StringRef name);

} // namespace mlir::atomicx

#endif // ATOMICX_PIPELINES_METALLIB_H
