//===- Dialect.h - The dialect and its passes, from C -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_C_DIALECT_H
#define ATOMICX_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(AtomicX, atomicx);

/// Adds atomicx, and all that its pipeline needs.
MLIR_CAPI_EXPORTED void atomicxRegisterDialects(MlirDialectRegistry registry);

/// Registers `atomicx-pipeline` and each pass by itself.
MLIR_CAPI_EXPORTED void atomicxRegisterPasses(void);

// Each takes a keyword of the syntax, such as "add", "device" or "relaxed", and
// gives null for any other text. The dialect must be loaded.
MLIR_CAPI_EXPORTED MlirAttribute atomicxKindAttrGet(MlirContext context,
                                                    MlirStringRef keyword);
MLIR_CAPI_EXPORTED MlirAttribute atomicxScopeAttrGet(MlirContext context,
                                                     MlirStringRef keyword);
MLIR_CAPI_EXPORTED MlirAttribute atomicxOrderAttrGet(MlirContext context,
                                                     MlirStringRef keyword);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_C_DIALECT_H
