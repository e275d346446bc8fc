//===- HostScatter.h - What a host's scatters call --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_HOSTSCATTER_H
#define ATOMICX_RUNTIME_HOSTSCATTER_H

#include "atomicx/Transforms/ScatterError.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// How many threads a scatter may use: OpenMP's number or, if the environment
/// does not set that, at most the cores that this thread may run on.
int64_t atomicxThreadCount(void);

/// Calls `task` with each number below `count`, in parallel, and waits.
void atomicxRunTasks(void (*task)(void **, int64_t), void **parameters,
                     int64_t count);

/// A `memref<?xi8>`.
typedef struct {
  void *allocated, *aligned;
  int64_t offset, size, stride;
} AtomicxBytes;

/// Gives memory that is aligned to 128 bytes, or fails as an error does.
// NOLINTNEXTLINE: MLIR names a function so if it passes a memref by pointer.
void _mlir_ciface_atomicxAcquireScratch(AtomicxBytes *result, int64_t bytes);
void atomicxReleaseScratch(void *scratch);

/// Gets the fields of an `AtomicxScatterError`, and does not return. Under
/// `atomicxRunGuarded` it ends that. Otherwise it prints a message and aborts.
void atomicxReportError(int32_t code, int32_t line, int32_t isIndexUnsigned,
                        int64_t index, int64_t size);

/// A message that lasts until this thread asks for another.
const char *atomicxDescribeError(const AtomicxScatterError *error);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_RUNTIME_HOSTSCATTER_H
