//===- Scatter.h - A scatter on arrays, without any IR ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_C_SCATTER_H
#define ATOMICX_C_SCATTER_H

#include "atomicx-c/Program.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The arguments of Python's `atomicx.scatter`. A number is an array of rank 0.
typedef struct {
  const AtomicxArgument *out;
  const AtomicxArgument *indices;
  intptr_t indexCount;
  const AtomicxArgument *values;
  /// These may be null.
  const AtomicxArgument *gather, *weights;
  /// Empty texts are "add", "raise", and the target that holds `out`.
  MlirStringRef kind, bounds, target;
  int64_t axis;
  bool reproducible;
  bool simulate;
  void *stream;
} AtomicxScatter;

/// Compiles each form of scatter at its first use, and keeps the code.
MLIR_CAPI_EXPORTED AtomicxStatus atomicxScatter(const AtomicxScatter *scatter,
                                                AtomicxOutput error);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_C_SCATTER_H
