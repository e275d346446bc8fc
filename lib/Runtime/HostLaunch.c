//===- HostLaunch.c - Kernels on real threads -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// This is plain C, so that programs can take it along without the compiler.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT: for sched_getaffinity
#endif

#include "atomicx/Runtime/HostLaunch.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

enum { MaxThreads = 1024, WorkgroupBytes = 65536, StackBytes = 1 << 20 };

typedef struct {
  void (*entry)(void **);
  void **parameters;
  const uint32_t *grid, *block;
  uint64_t blocks;
  /// The real threads of a team, and how many of the kernel's each runs.
  uint32_t threads, turns;
  uint32_t teams;
  AtomicxHostOptions *options;
  /// Held for writing until every thread exists, or one cannot.
  pthread_rwlock_t start;
  int error;
} Launch;

/// The threads that run one block after another.
typedef struct {
  _Alignas(4096) char memory[WorkgroupBytes];
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  /// How many threads wait at a barrier, and how many have ended the block.
  uint32_t waiting, ended;
  uint64_t barriers, blocks;
} Team;

typedef struct {
  pthread_t handle;
  Launch *launch;
  Team *team;
  uint32_t number;
  uint32_t coordinates[12];
  jmp_buf end;
} Thread;

static _Thread_local Thread *self;

uint32_t atomicxCoordinate(uint32_t index) { return self->coordinates[index]; }

void *atomicxWorkgroupMemory(void) { return self->team->memory; }

bool atomicxIsInKernel(void) { return self != NULL; }

void atomicxFail(const char *message) {
  __atomic_store_n(&self->launch->options->failure, message, __ATOMIC_RELAXED);
  longjmp(self->end, 1);
}

/// Counts this thread in `arrivals`, and waits for `round` to advance. A
/// barrier does not wait for threads that have ended.
static void meet(uint32_t *arrivals, const uint64_t *round) {
  Team *team = self->team;
  pthread_mutex_lock(&team->mutex);
  uint64_t current = *round;
  ++*arrivals;
  if (team->waiting + team->ended == self->launch->threads) {
    if (team->waiting == 0) {
      team->ended = 0;
      ++team->blocks;
    }
    team->waiting = 0;
    ++team->barriers;
    pthread_cond_broadcast(&team->changed);
  }
  while (*round == current)
    pthread_cond_wait(&team->changed, &team->mutex);
  pthread_mutex_unlock(&team->mutex);
}

void atomicxBarrier(void) { meet(&self->team->waiting, &self->team->barriers); }

static void place(uint64_t index, const uint32_t *size, uint32_t *position) {
  for (int dim = 0; dim < 3; ++dim) {
    position[dim] = index % size[dim];
    position[6 + dim] = size[dim];
    index /= size[dim];
  }
}

static void runTurns(void) {
  const Launch *launch = self->launch;
  uint32_t *position = self->coordinates;
  place(self->number % launch->threads, launch->block, position);
  if (setjmp(self->end))
    return;
  for (uint32_t turn = 0; turn < launch->turns; ++turn) {
    launch->entry(launch->parameters);
    for (int dim = 0; dim < 3 && ++position[dim] == launch->block[dim]; ++dim)
      position[dim] = 0;
  }
}

static uint32_t countCores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}

static void *runThread(void *thread) {
  self = thread;
  Launch *launch = self->launch;
  pthread_rwlock_rdlock(&launch->start);
  pthread_rwlock_unlock(&launch->start);
  // A handler for the overflow of a stack needs another to run on.
  char spare[1 << 16];
  stack_t usual, own = {.ss_sp = spare, .ss_size = sizeof(spare)};
  bool hasSpare = sigaltstack(&own, &usual) == 0;
  for (uint64_t block = self->number / launch->threads;
       !launch->error && block < launch->blocks; block += launch->teams) {
    place(block, launch->grid, self->coordinates + 3);
    runTurns();
    meet(&self->team->ended, &self->team->blocks);
  }
  if (hasSpare)
    sigaltstack(&usual, NULL);
  self = NULL;
  return NULL;
}

const char *atomicxRunGuarded(void (*entry)(void **), void **parameters) {
  AtomicxHostOptions options = {0};
  Launch launch = {.options = &options};
  Thread thread = {.launch = &launch, .coordinates = {[6] = 1, 1, 1, 1, 1, 1}};
  Thread *outer = self;
  self = &thread;
  if (!setjmp(thread.end))
    entry(parameters);
  self = outer;
  return __atomic_load_n(&options.failure, __ATOMIC_RELAXED);
}

int atomicxLaunch(void (*entry)(void **), void **parameters,
                  const uint32_t grid[3], const uint32_t block[3]) {
  AtomicxHostOptions options = {0};
  return atomicxLaunchWith(entry, parameters, grid, block, &options);
}

int atomicxLaunchWith(void (*entry)(void **), void **parameters,
                      const uint32_t grid[3], const uint32_t block[3],
                      AtomicxHostOptions *options) {
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  uint64_t size = (uint64_t)block[0] * block[1] * block[2];
  if (blocks == 0 || size == 0 || size > MaxThreads)
    return EINVAL;
  uint32_t most = MaxThreads / size, turns = 1;
  if (options->areIndependent) {
    most = blocks > 1 ? countCores() : 1;
    turns = size;
    size = 1;
  }
  uint32_t count = blocks < most ? blocks : most;
  Launch launch = {
      entry, parameters, grid,  block,   blocks,
      size,  turns,      count, options, PTHREAD_RWLOCK_INITIALIZER,
      0};
  Team *teams = aligned_alloc(_Alignof(Team), count * sizeof(Team));
  Thread *threads = calloc(count * size, sizeof(Thread));
  if (!teams || !threads)
    launch.error = ENOMEM;
  for (uint32_t index = 0; !launch.error && index < count; ++index)
    teams[index] = (Team){.mutex = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, StackBytes);
  pthread_rwlock_wrlock(&launch.start);
  // The caller is the first thread.
  uint32_t started = 0;
  while (!launch.error && started < count * size) {
    Thread *thread = &threads[started];
    *thread = (Thread){
        .launch = &launch, .team = &teams[started / size], .number = started};
    if (started > 0)
      launch.error =
          pthread_create(&thread->handle, &attributes, runThread, thread);
    started += !launch.error;
  }
  pthread_rwlock_unlock(&launch.start);
  pthread_attr_destroy(&attributes);

  if (started > 0)
    runThread(threads);
  for (uint32_t index = 1; index < started; ++index)
    pthread_join(threads[index].handle, NULL);
  free(threads);
  free(teams);
  return launch.error;
}
