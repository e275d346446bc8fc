//===- counting-runtime.c - A run time that watches a scatter -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// It runs the tasks backwards on one thread. Scratch starts as garbage, and has
// guards around it.

#include "atomicx/Runtime/HostScatter.h"

#include <stdlib.h>
#include <string.h>

enum { GuardBytes = 256, Garbage = 0xa5 };

int64_t threads, heldBytes, peakBytes, mostTasks, damagedBytes, errors;
/// A for acquiring, T for tasks and R for releasing.
char trace[256];

static void note(char event) { trace[strlen(trace)] = event; }

int64_t atomicxThreadCount(void) { return threads; }

void atomicxRunTasks(void (*task)(void **, int64_t), void **parameters,
                     int64_t count) {
  note('T');
  mostTasks = count > mostTasks ? count : mostTasks;
  while (count-- > 0)
    task(parameters, count);
}

// NOLINTNEXTLINE
void _mlir_ciface_atomicxAcquireScratch(AtomicxBytes *result, int64_t bytes) {
  note('A');
  heldBytes += bytes;
  peakBytes = heldBytes > peakBytes ? heldBytes : peakBytes;
  int64_t size = (bytes / GuardBytes + 3) * GuardBytes;
  char *block = (char *)aligned_alloc(GuardBytes, size);
  memset(block, Garbage, size);
  memcpy(block, &bytes, sizeof(bytes));
  *result = (AtomicxBytes){block + GuardBytes, block + GuardBytes, 0, bytes, 1};
}

void atomicxReleaseScratch(void *scratch) {
  note('R');
  unsigned char *block = (unsigned char *)scratch - GuardBytes;
  int64_t bytes = 0;
  memcpy(&bytes, block, sizeof(bytes));
  heldBytes -= bytes;
  for (int64_t at = sizeof(bytes); at < GuardBytes; ++at)
    damagedBytes += block[at] != Garbage;
  for (int64_t at = 0; at < GuardBytes; ++at)
    damagedBytes += block[GuardBytes + bytes + at] != Garbage;
  free(block);
}

void atomicxReportError(int32_t code, int32_t line, int32_t isIndexUnsigned,
                        int64_t index, int64_t size) {
  ++errors;
}
