//===- Forks.cpp - Keeping locks out of a forked child --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forks.h"

#include <new>
#include <pthread.h>

static std::shared_mutex forking;

// The child's thread is not the one that locked, so it may not unlock.
[[maybe_unused]] static const int registered =
    pthread_atfork([] { forking.lock(); }, [] { forking.unlock(); },
                   [] { new (&forking) std::shared_mutex; });

std::shared_lock<std::shared_mutex> mlir::atomicx::holdOffForks() {
  return std::shared_lock(forking);
}
