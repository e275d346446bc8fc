"""The standard cases, and random ones that nothing was tuned on."""

import math

import numpy as np
from numpy.random import Generator

from ..distributions import DISTRIBUTIONS
from .case import Case, Pattern, drawn
from .real import debian_dependencies, tokens


def _gaussian_points(rng: Generator) -> Pattern:
    bins = 512
    points = rng.normal(bins / 2, bins / 8, (2, 1 << 23)).clip(0, bins - 1).astype(np.int32)
    return Pattern(tuple(points), (bins, bins))


def _token_batch(rng: Generator) -> Pattern:
    (ids,), sizes, _ = tokens(rng)
    start = len(ids) // 2
    return Pattern((ids[start : start + (1 << 15)],), sizes)


CASES = [
    Case("add-1-small", drawn("uniform", 1 << 23, 256)),
    Case("add-1-uniform", drawn("uniform", 1 << 23, 1 << 20)),
    Case("add-1-zipf", drawn("zipf", 1 << 23, 1 << 20)),
    Case("add-1-sorted", drawn("sorted", 1 << 23, 1 << 20)),
    Case("add-1-large", drawn("uniform", 1 << 23, 1 << 25)),
    Case("max-1-uniform", drawn("uniform", 1 << 23, 1 << 20), kind="max"),
    Case("add-3-uniform", drawn("uniform", 1 << 22, 1 << 18), 3),
    Case("add-9-zipf", drawn("zipf", 1 << 21, 1 << 18), 9),
    Case("add-16-uniform", drawn("uniform", 1 << 21, 1 << 18), 16),
    Case("add-128-uniform", drawn("uniform", 1 << 18, 50_000), 128),
    Case("add-128-zipf", drawn("zipf", 1 << 18, 50_000), 128),
    Case("max-64-uniform", drawn("uniform", 1 << 19, 100_000), 64, kind="max"),
    Case("add-768-zipf", drawn("zipf", 1 << 15, 50_257), 768),
    Case("gather-64-uniform", drawn("uniform", 1 << 21, 100_000, gather=True), 64),
    Case("bf16-1-uniform", drawn("uniform", 1 << 23, 1 << 20), dtype="bf16"),
    Case("bf16-768-zipf", drawn("zipf", 1 << 15, 50_257), 768, dtype="bf16"),
    Case("f16-1-zipf", drawn("zipf", 1 << 23, 1 << 20), dtype="f16"),
    Case("f16-128-uniform", drawn("uniform", 1 << 18, 50_000), 128, dtype="f16"),
    Case("i32-1-uniform", drawn("uniform", 1 << 23, 1 << 20), dtype="i32"),
    Case("i64-1-zipf", drawn("zipf", 1 << 23, 1 << 20), dtype="i64"),
    Case("count-uniform", drawn("uniform", 1 << 23, 1 << 16), dtype="i64", counts=True),
    Case("histogram-2d", _gaussian_points, dtype="i64", counts=True),
    Case("text-count", tokens, dtype="i64", counts=True),
    Case("text-embedding", _token_batch, 768),
    Case("debian-graph", debian_dependencies, 64),
]

_HELD_OUT_COUNT = 24
_MOST_ELEMENTS = 1 << 25
_FLOAT_KINDS = ["add"] * 5 + ["max", "min", "mul"]
_INDEX_DTYPES = ["int64"] * 3 + ["int32"] * 2 + ["uint32", "int16", "uint16", "uint8"]


def held_out(seed: int) -> list[Case]:
    rng = np.random.default_rng(seed)

    def log_uniform(low: float, high: float) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    def pick(options: list[str]) -> str:
        return options[rng.integers(len(options))]

    cases = []
    for number in range(_HELD_OUT_COUNT):
        updates = log_uniform(1e3, 1e7)
        width = 1 if rng.random() < 0.35 else log_uniform(2, min(1024, _MOST_ELEMENTS / updates))
        rows = log_uniform(16, min(16 * updates, _MOST_ELEMENTS / width))
        distribution = pick(list(DISTRIBUTIONS))
        dtype = pick(["f32"] * 5 + ["f64", "bf16", "f16", "i32", "i64"])
        kind = pick(_FLOAT_KINDS + (["or", "xor"] if dtype.startswith("i") else []))
        index_dtype = pick([each for each in _INDEX_DTYPES if rows <= np.iinfo(each).max])
        axis = int(width > 1 and rng.random() < 0.25)
        name = f"{number:02}-{kind}-{dtype}-{distribution}-{index_dtype}-axis{axis}"
        source = drawn(distribution, updates, rows)
        cases.append(Case(name, source, width, kind, dtype, index_dtype=index_dtype, axis=axis))
    return cases
