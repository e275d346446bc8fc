//===- Tools.h - The main functions of the tools ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_C_TOOLS_H
#define ATOMICX_C_TOOLS_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each takes over its process. They are in a library so that a wheel needs only
// one copy of LLVM.
MLIR_CAPI_EXPORTED int atomicxCompileMain(int argc, char **argv);
MLIR_CAPI_EXPORTED int atomicxOptMain(int argc, char **argv);
MLIR_CAPI_EXPORTED int atomicxRunMain(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_C_TOOLS_H
