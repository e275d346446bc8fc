# RUN: %python %s
"""The default schedule gives NumPy's result at the sizes where it takes each of its branches."""

import mmap

import numpy as np

import atomicx
from harness import scatters
from harness.scatters import Form, Trial

# Updates, rows, width and skew.
SCALARS = [
    (2, 3, 1, "uniform"),
    (1000, 100_000, 1, "runs"),
    (100_000, 100, 1, "sorted"),
    (200_000, 30_000, 1, "zipf"),
    (200_000, 400_000, 1, "uniform"),
    (200_000, 400_000, 1, "hot"),
]
ROWS = [
    (5, 1000, 7, "uniform"),
    (40_000, 50, 3, "runs"),
    (60_000, 90_000, 3, "uniform"),
    (30_000, 20_000, 9, "hot"),
    (4000, 3000, 67, "zipf"),
    (200, 150, 1030, "uniform"),
]
# Beyond the last cache, sorting pays in any case and inputs are read past the cache.
LARGE_SCALARS = [(300_000, 9_000_000, 1, "uniform"), (3_000_000, 1000, 1, "runs")]
LARGE_ROWS = [(9000, 33_000, 260, "uniform"), (33_000, 500, 260, "zipf")]
BATCHES = [(20_000, 30_000, 1, "uniform", 6), (2000, 3000, 1, "zipf", 50)]
SIZES = {
    Form("float32"): SCALARS + LARGE_SCALARS,
    Form("float32", trailing=1): ROWS + LARGE_ROWS * scatters.IS_FULL,
    Form("bfloat16"): SCALARS + LARGE_SCALARS * scatters.IS_FULL,
    Form("float16", trailing=1, values="gather", weights=True): ROWS,
    Form("int64", "min", leading=1, order="steps"): BATCHES,
}


def check(form):
    if form in SIZES:
        trials = (Trial(form, seed, *sizes) for seed, sizes in enumerate(SIZES[form]))
    else:
        trials = scatters.draw_trials(form, 8, 300_000)
    for trial in trials:
        for threads in [1, 3, 16]:
            scatters.use_threads(threads)
            trial.check()
        trial.check_bad_index()


scatters.check_each([*SIZES, *scatters.sample_forms(5, 40)], check)

# Offsets are 64-bit. Only the pages that are touched take memory.
size = 2**32 + 4096
out = np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), np.int8)
places = np.int64([3, 2**31 - 1, 2**31 + 3, 2**32 - 1, 2**32 + 3, size - 1])
for threads, repeats in [(1, 1), (2, 25_601), (16, 25_601)]:
    scatters.use_threads(threads)
    out[places] = 0
    atomicx.scatter(out, np.tile(places, repeats), np.tile(np.int8([1, 2, 3, 4, 5, 6]), repeats))
    assert out[places].tolist() == [1, 2, 3, 4, 5, 6], out[places]
