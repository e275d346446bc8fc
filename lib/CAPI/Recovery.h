//===- Recovery.h - Survive LLVM giving up ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CAPI_RECOVERY_H
#define ATOMICX_LIB_CAPI_RECOVERY_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::atomicx {

/// Runs `step`, and gives an error where it would have ended the process.
llvm::Error runSafely(llvm::function_ref<void()> step);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CAPI_RECOVERY_H
