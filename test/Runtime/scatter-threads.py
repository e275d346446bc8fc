# RUN: env -u OMP_NUM_THREADS %python %s
"""The pool follows affinity and survives a fork, and the bits never depend on timing."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import atomicx
from harness import scatters

rng = np.random.default_rng(0)
COUNT = 300_000
values = rng.standard_normal(COUNT, np.float32)


def count_threads():
    return len(list(Path("/proc/self/task").iterdir()))


def add(index, rows, offset=0):
    """`offset` moves the arrays within their cache lines."""
    moved = np.empty(COUNT + offset, np.float32)[offset:]
    moved[:] = values
    return atomicx.scatter(np.zeros(rows + offset, np.float32)[offset:], index, moved)


def in_child(function):
    if (child := os.fork()) == 0:
        # A child that waits for its parent's threads must not hang the suite.
        signal.alarm(120)
        os._exit(0 if function() else 1)
    return os.waitpid(child, 0)[1] == 0


index = rng.integers(0, 100, COUNT)
cores = os.sched_getaffinity(0)
os.sched_setaffinity(0, [min(cores)])
add(index[:2].repeat(COUNT // 2), 100)
assert count_threads() == 1
os.sched_setaffinity(0, cores)
add(index, 100)
assert count_threads() == len(cores)

scatters.use_threads(3)
first = add(index, 100).tobytes()
assert count_threads() >= 3
assert in_child(lambda: add(index, 100).tobytes() == first and count_threads() == 3)
assert add(index, 100).tobytes() == first

for threads in [2, 3, 16]:
    scatters.use_threads(threads)
    for rows, skew in [(100, "runs"), (500_000, "uniform"), (500_000, "hot")]:
        index = scatters.draw_index(rng, rows, COUNT, skew)
        first = add(index, rows)
        for offset in [0, 1, 7]:
            scatters.assert_same(add(index, rows, offset), first, (threads, rows, skew, offset))


def check_alone(seed):
    scatters.use_threads(3)
    trial = scatters.Trial(scatters.Form("float32"), seed, 100_000, 20 << seed)
    trial.check()
    trial.check_bad_index()


with ThreadPoolExecutor(4) as pool:
    list(pool.map(check_alone, range(12)))
