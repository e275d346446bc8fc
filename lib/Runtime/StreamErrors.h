//===- StreamErrors.h - Errors that kernels leave for the host --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_STREAMERRORS_H
#define ATOMICX_LIB_RUNTIME_STREAMERRORS_H

#include "Device.h"
#include "atomicx/Transforms/ScatterError.h"

namespace mlir::atomicx {

/// How `Program::call` reports an `AtomicxErrorCode`.
std::errc getErrorCondition(int32_t code);

/// The error that `record` holds, if any. It is then cleared for the next.
llvm::Error takeError(AtomicxScatterError &record);

/// Where the kernels on `stream` record their first error. The place never
/// changes, so a captured graph may be replayed.
llvm::Expected<AtomicxScatterError &> getErrorRecord(GPU &gpu, void *stream);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_STREAMERRORS_H
