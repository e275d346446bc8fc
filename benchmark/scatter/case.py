"""Describes a scatter, and draws its arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..distributions import DISTRIBUTIONS, Array
from .problem import DTYPES, Problem, aligned


class Pattern(NamedTuple):
    """Where the updates go: an index and a size for each indexed axis."""

    indices: tuple[Array, ...]
    sizes: tuple[int, ...]
    gather: Array | None = None


Source = Callable[[Generator], Pattern]


def drawn(distribution: str, updates: int, rows: int, gather: bool = False) -> Source:
    def source(rng: Generator) -> Pattern:
        index = DISTRIBUTIONS[distribution](rng, updates, rows)
        return Pattern((index,), (rows,), rng.integers(0, rows, updates) if gather else None)

    return source


@dataclass(frozen=True)
class Case:
    name: str
    source: Source
    width: int = 1
    kind: str = "add"
    dtype: str = "f32"
    counts: bool = False
    index_dtype: str = "int64"
    axis: int = 0

    def problem(self, shrink: int = 1) -> Problem:
        """Keeps one update in `shrink`."""
        rng = np.random.default_rng(0)
        pattern = self.source(rng)
        indices = tuple(aligned(index[::shrink], self.index_dtype) for index in pattern.indices)
        updates = len(indices[0])
        palette = self._palette(rng)

        def draw(*shape: int) -> Array:
            return aligned(palette[rng.integers(0, len(palette), shape, np.uint16)])

        def draw_rows(*sizes: int) -> Array:
            if self.width == 1:
                return draw(*sizes)
            return draw(self.width, *sizes) if self.axis else draw(*sizes, self.width)

        initial = draw_rows(*pattern.sizes)
        common = self.kind, self.axis, initial, aligned(initial), indices
        if pattern.gather is None:
            return Problem(*common, None if self.counts else draw_rows(updates))
        gather = aligned(pattern.gather[::shrink], self.index_dtype)
        return Problem(*common, draw_rows(*pattern.sizes), gather, draw(updates))

    def _palette(self, rng: Generator) -> Array:
        """Values whose f32 total is exact in any order, so that a check needs no tolerance."""
        dtype = DTYPES[self.dtype]
        if self.kind == "mul":
            return np.array([-1, 1]).astype(dtype)
        scale = 1 if dtype.kind == "i" else 1 / 8
        if self.kind == "add":
            return (np.arange(-16, 17) * scale).astype(dtype)
        return (rng.integers(-(1 << 15), 1 << 15, 1 << 16) * scale).astype(dtype)
