# REQUIRES: numpy
# RUN: %python %s
"""The simulator really interleaves threads, and a seed replays exactly."""

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolRunner


def run(body, seed, grid=2, block=128):
    runner = ToolRunner("sm_90", ["-O0"], seed)
    arguments = [np.zeros((), np.int32), np.zeros(grid * block, np.int32)]
    source = module(
        kernel(
            "%m: memref<i32>, %olds: memref<?xi32>",
            f"%one = arith.constant 1 : i32\n{body}\nmemref.store %old, %olds[%t] : memref<?xi32>",
        )
    )
    return *runner(Case("", source, arguments, None, grid, block)), runner.statistics


racy = """%old = memref.load %m[] : memref<i32>
%new = arith.addi %old, %one : i32
memref.store %new, %m[] : memref<i32>"""
assert run(racy, seed=1)[0] < 64

loop = """%old = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
^bb0(%x: i32):
  %y = arith.addi %x, %one : i32
  %z = arith.maxsi %y, %one : i32
  atomicx.yield %z : i32
}"""
total, olds, statistics = run(loop, seed=1)
assert total == 256 and statistics["cas_retries"] > 256
assert statistics["global_atomics"] == 256 + statistics["cas_retries"]
assert statistics["hottest_address"] == statistics["global_atomics"]
assert np.array_equal(olds, run(loop, seed=1)[1])
assert not np.array_equal(olds, run(loop, seed=2)[1])

# More threads than run at a time.
ticket = "%old = atomicx.rmw add %one, %m[] scope(device) order(relaxed) : i32, memref<i32>"
total, olds, _ = run(ticket, seed=1, grid=50, block=1000)
assert np.array_equal(np.sort(olds), np.arange(total)) and total == 50_000

# Upstream's shuffles and reductions.
_, olds, _ = run(
    """%mine = arith.index_cast %t : index to i32
    %width = arith.constant 32 : i32
    %next, %valid = gpu.shuffle down %mine, %one, %width : i32
    %old = gpu.all_reduce add %next uniform {} : (i32) -> i32""",
    seed=1,
    grid=1,
    block=64,
)
assert np.all(olds == sum(t + (t % 32 < 31) for t in range(64)))
