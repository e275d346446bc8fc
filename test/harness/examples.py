"""The kernels in examples/, on skewed inputs whose totals are exact."""

from pathlib import Path

import ml_dtypes
import numpy as np

from .case import Case
from .oracle import assert_same
from .values import bits

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def zipf(rng, count, bins):
    """Zipf(1.2) ranks, spread over the bins at random."""
    weights = np.arange(1, bins + 1) ** -1.2
    return rng.choice(rng.permutation(bins), count, p=weights / weights.sum()).astype(np.int32)


def _example(name, arguments, check, grid=6, block=96):
    source = (EXAMPLES / f"{name}.mlir").read_text()
    return Case(f"example {name}", source, arguments, check, grid, block)


def _scatter(name, combine, out, indices, values):
    expected = out.copy()
    combine.at(expected, indices, values)

    def check(result, *_):
        assert_same(result.view(out.dtype), expected)

    def to_file(array):
        return bits(array) if array.dtype == ml_dtypes.bfloat16 else array

    return _example(name, [to_file(out), indices, to_file(values)], check)


def cases(seed):
    rng = np.random.default_rng(seed)
    count, bins = 5000, 777
    indices = zipf(rng, count, bins)
    values = rng.integers(-8, 9, count).astype(np.float32)
    yield _scatter("scatter-add", np.add, np.zeros(bins, np.float32), indices, values)

    noise = rng.normal(size=count).astype(np.float32)
    lowest = np.full(bins, -np.inf, np.float32)
    yield _scatter("scatter-max", np.maximum, lowest, indices, noise)

    table = np.zeros((50, 127), ml_dtypes.bfloat16)
    gradients = rng.choice([-1, 1], (200, 127)).astype(table.dtype)
    yield _scatter("embedding-backward", np.add, table, zipf(rng, 200, 50), gradients)

    def check_histogram(counts, _):
        assert_same(counts, np.bincount(indices, minlength=bins))

    yield _example("histogram", [np.zeros(bins, np.int32), indices], check_histogram)

    def check_compaction(out, length, _):
        assert_same(np.sort(out[:length]), np.sort(noise[noise > 0]))

    arguments = [np.zeros(count, np.float32), np.zeros((), np.int32), noise]
    yield _example("stream-compaction", arguments, check_compaction)

    def check_lock(totals, lock, _):
        assert_same(totals, 64)
        assert lock == 0

    partials = np.ones((64, 128), np.float32)
    arguments = [np.zeros(128, np.float32), np.zeros((), np.int32), partials]
    yield _example("lock", arguments, check_lock, grid=64, block=128)
