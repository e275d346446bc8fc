//===- Faults.cpp - A kernel's fault ends only its launch -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/HostLaunch.h"
#include "atomicx/Runtime/Launch.h"

#include "llvm/Support/Threading.h"

#include <csignal>

static std::array<struct sigaction, NSIG> previous;

static void handle(int signal, siginfo_t *info, void *context) {
  if (atomicxIsInKernel())
    atomicxFail("the kernel faulted; pass --simulate to see where");
  const struct sigaction &next = previous[signal];
  if (next.sa_flags & SA_SIGINFO)
    return next.sa_sigaction(signal, info, context);
  sigaction(signal, &next, nullptr);
  raise(signal);
}

void mlir::atomicx::catchKernelFaults() {
  static llvm::once_flag installed;
  llvm::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = handle;
    // The handler does not return, so it may not block its signal.
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    for (int signal : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
      sigaction(signal, &action, &previous[signal]);
  });
}
