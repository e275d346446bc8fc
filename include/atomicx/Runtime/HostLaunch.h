//===- HostLaunch.h - Kernels on real threads -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_HOSTLAUNCH_H
#define ATOMICX_RUNTIME_HOSTLAUNCH_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Runs a kernel that was compiled for a host, with a thread for each thread of
/// some blocks at a time. `entry` is the symbol `<kernel>_entry`, and
/// `parameters` points to each of the kernel's parameters. Returns 0, or an
/// `errno` value if the threads cannot be had.
int atomicxLaunch(void (*entry)(void **), void **parameters,
                  const uint32_t grid[3], const uint32_t block[3]);

typedef struct {
  /// Promises that no thread waits for another. A few real threads then run
  /// them all, one after another.
  bool areIndependent;
  /// Set to the message of an `atomicxFail`.
  const char *failure;
} AtomicxHostOptions;

int atomicxLaunchWith(void (*entry)(void **), void **parameters,
                      const uint32_t grid[3], const uint32_t block[3],
                      AtomicxHostOptions *options);

/// Runs `entry` once, on this thread. Returns the message of an `atomicxFail`
/// that ended it, or else null.
const char *atomicxRunGuarded(void (*entry)(void **), void **parameters);

/// Whether this thread is one of a launch, or in `atomicxRunGuarded`.
bool atomicxIsInKernel(void);

// The kernel calls these.

/// Ends this thread of the kernel.
void atomicxFail(const char *message);

/// x, y and z of the thread, then of the block, the block's size and the
/// grid's.
uint32_t atomicxCoordinate(uint32_t index);
void atomicxBarrier(void);
/// 64 KiB that the block's threads share.
void *atomicxWorkgroupMemory(void);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_RUNTIME_HOSTLAUNCH_H
