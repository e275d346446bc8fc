//===- HostScatter.c - Threads, scratch and errors for scatters -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// This is plain C, so that programs can take it along without the compiler.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT: for madvise
#endif

#include "atomicx/Runtime/HostScatter.h"
#include "atomicx/Runtime/HostLaunch.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static void fail(const char *message) {
  if (atomicxIsInKernel())
    atomicxFail(message);
  fprintf(stderr, "atomicx: %s\n", message);
  abort();
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

// The pool is GNU OpenMP's, since that is PyTorch's. Its idle threads spin, so
// a second pool would have to compete with them for the cores. clang generates
// no calls of it, and has no header for it.
// NOLINTBEGIN(readability-identifier-naming)
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
int omp_pause_resource_all(int kind);
// NOLINTEND(readability-identifier-naming)

/// A child has none of the pool's threads, and would wait for them for ever.
/// Once they are stopped, parent and child each start their own when needed.
static void stopThreads(void) {
  enum { SoftPause = 1 };
  omp_pause_resource_all(SoftPause);
}

__attribute__((constructor)) static void surviveForks(void) {
  pthread_atfork(stopThreads, NULL, NULL);
}

int64_t atomicxThreadCount(void) {
  int threads = omp_get_max_threads();
  if (getenv("OMP_NUM_THREADS"))
    return threads;
  // OpenMP's own default is from the affinity when it was loaded.
  int cores = omp_get_num_procs();
  return cores < threads ? cores : threads;
}

typedef struct {
  void (*task)(void **, int64_t);
  void **parameters;
  int64_t count;
} Tasks;

static void runShare(void *data) {
  const Tasks *tasks = data;
  for (int64_t number = omp_get_thread_num(); number < tasks->count;
       number += omp_get_num_threads())
    tasks->task(tasks->parameters, number);
}

void atomicxRunTasks(void (*task)(void **, int64_t), void **parameters,
                     int64_t count) {
  if (count == 1) {
    task(parameters, 0);
    return;
  }
  // The team is whole even for few tasks, as a smaller one ends the others.
  Tasks tasks = {task, parameters, count};
  GOMP_parallel(runShare, &tasks, atomicxThreadCount(), 0);
}

//===----------------------------------------------------------------------===//
// Scratch
//===----------------------------------------------------------------------===//

enum {
  Alignment = 128,
  HugePageBytes = 2 << 20,
  /// Fresh pages can cost as much as the scatter, so one block within these
  /// sizes is kept for the next call. malloc reuses smaller ones by itself.
  LeastKeptBytes = 64 << 10,
  MostKeptBytes = 256 << 20,
};

typedef struct {
  size_t capacity;
  _Alignas(Alignment) char bytes[];
} Block;

static Block *kept;

static Block *exchangeKept(Block *block) {
  return __atomic_exchange_n(&kept, block, __ATOMIC_ACQ_REL);
}

static Block *allocateBlock(size_t capacity) {
  size_t size = sizeof(Block) + capacity;
  bool isHuge = size >= HugePageBytes;
  void *memory = NULL;
  if (posix_memalign(&memory, isHuge ? HugePageBytes : Alignment, size))
    return NULL;
  if (isHuge)
    madvise(memory, size, MADV_HUGEPAGE);
  Block *block = memory;
  block->capacity = capacity;
  return block;
}

// NOLINTNEXTLINE
void _mlir_ciface_atomicxAcquireScratch(AtomicxBytes *result, int64_t bytes) {
  Block *block = bytes >= LeastKeptBytes ? exchangeKept(NULL) : NULL;
  if (!block || block->capacity < (size_t)bytes) {
    free(block);
    block = bytes < 0 ? NULL : allocateBlock(bytes);
  }
  if (!block)
    fail("there is no memory for the scatter's scratch");
  *result = (AtomicxBytes){block->bytes, block->bytes, 0, bytes, 1};
}

void atomicxReleaseScratch(void *scratch) {
  Block *block = (Block *)((char *)scratch - offsetof(Block, bytes));
  if (block->capacity >= LeastKeptBytes && block->capacity <= MostKeptBytes)
    block = exchangeKept(block);
  free(block);
}

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

const char *atomicxDescribeError(const AtomicxScatterError *error) {
  static _Thread_local char message[160];
  char place[32] = "", index[32];
  if (error->line)
    snprintf(place, sizeof(place), "line %" PRId32 ": ", error->line);
  snprintf(index, sizeof(index),
           error->isIndexUnsigned ? "%" PRIu64 : "%" PRId64, error->index);

  if (error->code == AtomicxBadDivision)
    snprintf(message, sizeof(message),
             "%sa division in a scatter is by zero, or overflows", place);
  else if (error->code == AtomicxFailedAssertion)
    snprintf(message, sizeof(message), "%san assertion in a scatter failed",
             place);
  else
    snprintf(message, sizeof(message),
             "%sindex %s is out of bounds for an axis of size %" PRId64
             " in %s",
             place, index, error->size,
             error->code == AtomicxBadLoad ? "an input" : "the destination");
  return message;
}

void atomicxReportError(int32_t code, int32_t line, int32_t isIndexUnsigned,
                        int64_t index, int64_t size) {
  AtomicxScatterError error = {1, code, line, isIndexUnsigned, index, size};
  fail(atomicxDescribeError(&error));
}
