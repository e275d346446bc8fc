//===- Recovery.cpp - Survive LLVM giving up ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recovery.h"
#include "atomicx/Runtime/Launch.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"

#include <mutex>

using namespace llvm;

static thread_local std::string reason;

/// The handlers belong to the whole process, so they are there only as long as
/// some step runs.
static void countSteps(int change) {
  static std::mutex mutex;
  static int steps = 0;
  std::scoped_lock lock(mutex);
  if (steps == 0) {
    // Installed any later, those handlers would be undone with these.
    mlir::atomicx::catchKernelFaults();
    CrashRecoveryContext::Enable();
    install_fatal_error_handler([](void *, const char *text, bool) {
      reason = text;
      sys::Process::Exit(EXIT_FAILURE);
    });
  }
  steps += change;
  if (steps == 0) {
    remove_fatal_error_handler();
    CrashRecoveryContext::Disable();
  }
}

Error mlir::atomicx::runSafely(function_ref<void()> step) {
  reason = "it crashed, which is a fault to report";
  countSteps(1);
  bool survived = CrashRecoveryContext().RunSafely(step);
  countSteps(-1);
  return survived ? Error::success()
                  : createStringError("LLVM cannot go on: " + reason);
}
