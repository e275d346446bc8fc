# RUN: %python %s
"""Regions that compute, branch, loop and fail, under each schedule and in the simulator."""

import os

import numpy as np

import atomicx
from harness import scatters
from harness.raises import raises
from harness.regions import FAULTS, REGIONS
from harness.sampling import sample

rng = np.random.default_rng(0)


def each_call(region, number):
    """Every region gets the simulator and the owners, and a sample of the other schedules."""
    for schedule in ["owners", *sample(["auto", "serial", "private", "slices"], number, 4)]:
        os.environ["ATOMICX_SCHEDULE"] = schedule
        program = atomicx.compile(region.source, "cpu")
        for threads in [1, 3, 16]:
            scatters.use_threads(threads)
            yield program, False, 60_000 if schedule == "auto" else 3000
    for target in ["sm_90", *sample(["gfx942", "metal"], number, 2)]:
        yield atomicx.compile(region.source, target), True, 300


def check_region(region):
    dtype = np.float16 if region.element == "f16" else np.float32
    for program, simulate, most in each_call(region, REGIONS.index(region)):
        for count, rows in [(0, 4), (1, 1), (37, 5), (most, 9), (most, most * 2)]:
            k = scatters.draw_index(rng, rows, count, rng.choice(scatters.SKEWS))
            v = np.float32(rng.integers(-8, 9, count))
            out = rng.integers(1, 9, rows).astype(dtype)
            expected = region.solve(out, k, v)
            program.call(region.name, out, k, v, simulate=simulate)
            scatters.assert_same(out, expected, (os.environ["ATOMICX_SCHEDULE"], simulate, count))


def check_fault(fault):
    error = atomicx.BoundsError if fault.is_bad_index else atomicx.LaunchError
    for program, simulate, count in each_call(fault.region, FAULTS.index(fault)):
        for at in [0, count // 2, count - 1]:
            out, v = np.zeros(5, np.float32), np.ones(count, np.float32)
            k = rng.integers(1, 3, count)
            k[at] = fault.key
            with raises(error, fault.words):
                program.call(fault.region.name, out, k, v, simulate=simulate)
            assert simulate or not out.any(), out
        out[:], k[at] = 0, 1
        program.call(fault.region.name, out, k, v, simulate=simulate)
        assert out.tolist() == [0, count, 0, 0, 0], out


scatters.check_each(REGIONS, check_region)
scatters.check_each(FAULTS, check_fault)
