//===- ScatterError.h - How a scatter reports an error ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TRANSFORMS_SCATTERERROR_H
#define ATOMICX_TRANSFORMS_SCATTERERROR_H

// This is plain C, since the code that runs a scheduled scatter includes it.

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  AtomicxNoError,
  /// A contribution was outside the destination.
  AtomicxBadContribution,
  /// A load was outside its memref.
  AtomicxBadLoad,
  AtomicxBadDivision,
  AtomicxFailedAssertion,
} AtomicxErrorCode;

/// A bad update. A kernel sees this as eight i32, and expects it to be zeroed.
typedef struct {
  /// Set by the first thread to fail, which then fills in the rest.
  int32_t isClaimed;
  /// An `AtomicxErrorCode`. It is written last.
  int32_t code;
  /// The op's line in the source, or 0.
  int32_t line;
  int32_t isIndexUnsigned;
  int64_t index;
  /// The size of the axis that `index` is outside of.
  int64_t size;
} AtomicxScatterError;

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_TRANSFORMS_SCATTERERROR_H
