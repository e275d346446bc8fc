//===- Forks.h - Keeping locks out of a forked child ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_FORKS_H
#define ATOMICX_LIB_RUNTIME_FORKS_H

#include <shared_mutex>

namespace mlir::atomicx {

/// Until the result is destroyed, a `fork` in another thread waits. The child
/// would inherit this thread's locks, but not the thread that releases them.
std::shared_lock<std::shared_mutex> holdOffForks();

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_FORKS_H
