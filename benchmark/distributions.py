"""Ways to draw indices. Each takes a generator, the count and the number of bins."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]


def _uniform(rng: Generator, count: int, bins: int) -> Array:
    return rng.integers(0, bins, count, np.int32)


def _zipf(exponent: float, rng: Generator, count: int, bins: int, spread: bool = True) -> Array:
    weights = np.arange(1, bins + 1) ** -exponent
    places = rng.permutation(bins) if spread else np.arange(bins)
    # Several times faster than drawing each index from the weights.
    indices = np.repeat(places.astype(np.int32), rng.multinomial(count, weights / weights.sum()))
    rng.shuffle(indices)
    return indices


def _few(rng: Generator, count: int, bins: int) -> Array:
    return _uniform(rng, 61, bins)[_uniform(rng, count, 61)]


def _runs(rng: Generator, count: int, bins: int) -> Array:
    return np.repeat(_uniform(rng, count // 5 + 1, bins), 5)[:count]


DISTRIBUTIONS: dict[str, Callable[[Generator, int, int], Array]] = {
    "uniform": _uniform,
    "zipf": partial(_zipf, 1.2),
    "sorted": lambda *shape: np.sort(_uniform(*shape)),
    "single": lambda _, count, bins: np.full(count, bins // 3, np.int32),
    # The rest show whether a result holds on data that nothing was tuned on.
    "zipf-0.8": partial(_zipf, 0.8),
    "zipf-2": partial(_zipf, 2.0),
    "zipf-dense": partial(_zipf, 1.2, spread=False),
    "zipf-sorted": lambda *shape: np.sort(_zipf(1.2, *shape)),
    "few": _few,
    "runs": _runs,
    "sequential": lambda _, count, bins: np.arange(count, dtype=np.int32) % bins,
}
DEFAULT_DISTRIBUTIONS = ["uniform", "zipf", "sorted", "single"]
CONTENDED_DISTRIBUTIONS = ["zipf", "single"]
