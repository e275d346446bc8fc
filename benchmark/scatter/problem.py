"""The arrays of one scatter, and the result that they must give."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from ..distributions import Array

DTYPES: dict[str, np.dtype[Any]] = {
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f16": np.dtype(np.float16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "i32": np.dtype(np.int32),
    "i64": np.dtype(np.int64),
}
UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
_CACHE_LINE = 64
_CHUNK_ELEMENTS = 1 << 18


def aligned(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A copy that starts on a cache line, as the arrays of PyTorch and JAX do."""
    dtype = np.dtype(dtype or array.dtype)
    size = array.size * dtype.itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    copy = memory[start : start + size].view(dtype).reshape(array.shape)
    copy[...] = array
    return copy


@dataclass(frozen=True)
class Problem:
    """`out` has only the indexed axes, and perhaps one more of length `width`."""

    kind: str
    axis: int
    initial: Array
    out: Array
    indices: tuple[Array, ...]
    # None counts the updates.
    values: Array | None
    gather: Array | None = None
    weights: Array | None = None

    @property
    def updates(self) -> int:
        return len(self.indices[0])

    @property
    def rows(self) -> int:
        return math.prod(self.out.shape[self.axis : self.axis + len(self.indices)])

    @property
    def width(self) -> int:
        return self.out.size // self.rows

    @property
    def is_integer(self) -> bool:
        return self.out.dtype.kind == "i"

    @property
    def is_narrow(self) -> bool:
        return not self.is_integer and self.out.itemsize < 4

    @cached_property
    def is_sorted(self) -> bool:
        index = self.indices[0]
        return len(self.indices) == 1 and bool((index[:-1] <= index[1:]).all())

    def flat_index(self) -> Array:
        """The row of each update. Only a tuple of indices or a narrow one costs a pass."""
        index = self.indices[0].astype(np.intp, copy=False)
        return index if len(self.indices) == 1 else index * self.out.shape[1] + self.indices[1]

    def reset(self) -> None:
        self.out[...] = self.initial

    def part(self, start: int, stop: int) -> "Problem":
        """Some of the updates, into the same destination."""
        span = slice(start, stop)
        part = replace(self, indices=tuple(index[span] for index in self.indices))
        if self.gather is not None and self.weights is not None:
            return replace(part, gather=self.gather[span], weights=self.weights[span])
        if self.values is None:
            return part
        return replace(part, values=self.values[:, span] if self.axis else self.values[span])

    def materialized(self) -> Array:
        """The value of each update."""
        if self.values is None:
            return np.broadcast_to(self.out.dtype.type(1), self.updates)
        if self.gather is None or self.weights is None:
            return self.values
        messages: Array = self.values.take(self.gather, axis=0)
        messages *= self.weights[:, None]
        return messages

    def apply_flattened(self, out: Array) -> None:
        """`ufunc.at` is fast only on one axis, so this gives it the offset of every element."""
        step, columns = _CHUNK_ELEMENTS // self.width, np.arange(self.width)
        for start in range(0, self.updates, step):
            part = self.part(start, start + step)
            if self.axis:
                offsets = columns[:, None] * self.rows + part.flat_index()
            else:
                offsets = part.flat_index()[:, None] * self.width + columns
            values = part.materialized().astype(out.dtype, copy=False)
            UFUNCS[self.kind].at(out.reshape(-1), offsets.ravel(), values.ravel())

    def expected(self) -> Array:
        """The result computed in 64 bits and rounded once."""
        wide = self.initial.astype(np.int64 if self.is_integer else np.float64)
        self.apply_flattened(wide)
        return wide.astype(self.out.dtype)

    def compulsory_bytes(self) -> int:
        """Each input is read once, and each row that is updated is read and written once."""
        row = self.width * self.out.itemsize
        total = sum(index.nbytes for index in self.indices) + 2 * row * _distinct(self.flat_index())
        if self.gather is not None and self.weights is not None:
            return total + self.gather.nbytes + self.weights.nbytes + row * _distinct(self.gather)
        return total + (0 if self.values is None else self.values.nbytes)


def _distinct(index: Array) -> int:
    seen = np.zeros(index.max() + 1, bool)
    seen[index] = True
    return int(np.count_nonzero(seen))
