"""The inputs of each case, and the results that NumPy gives for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from .distributions import DISTRIBUTIONS, Array
from .workloads import LOWEST, ROW, SIDE, Workload

# Upsampling has no indices. Its scale gives it the nearest pattern: a few updates
# at every address, long runs at each, or all of a plane's at one.
_SCALES = {"uniform": 2, "sorted": 8, "single": SIDE}


@dataclass(frozen=True)
class Problem:
    # A kernel's arguments are the outputs, as they start, and then the inputs.
    outputs: list[Array]
    inputs: list[Array]
    expected: Array

    def error(self, outputs: Sequence[Array]) -> float:
        """The relative error in the 2-norm, which is zero only for equal results."""
        result, expected = outputs[0], self.expected
        if len(outputs) == 2:
            # A compaction gives a buffer and its length, and any order is right.
            if outputs[1] != len(expected):
                return float("inf")
            result, changed = np.sort(result[: len(expected)]), expected
        else:
            # Bins that got nothing would hide the error of a product.
            changed = expected[expected != self.outputs[0].flat[0]]
        difference = result.astype(expected.dtype).reshape(expected.shape) - expected
        return float(np.linalg.norm(difference) / (np.linalg.norm(changed) or 1))


@dataclass(frozen=True)
class Case:
    workload: Workload
    distribution: str
    size: int

    def exists(self) -> bool:
        return self.workload.operation != "upsample" or self.distribution in _SCALES

    def problems(self) -> tuple[Problem, Problem]:
        """One on which every order of updates gives the same bits, and the one to time.

        They are the same object where the operation never rounds.
        """
        workload, rng = self.workload, np.random.default_rng(0)
        if workload.operation == "upsample":
            return _upsamplings(rng, max(1, self.size // SIDE**2), _SCALES[self.distribution])

        count = max(1, self.size // ROW) if workload.operation == "embedding" else self.size
        indices = DISTRIBUTIONS[self.distribution](rng, count, workload.bins)
        if workload.operation == "mul":
            return _products(rng, workload, indices)
        if workload.operation in ("add", "embedding") and workload.dtype.kind != "i":
            return _sums(rng, workload, indices)
        problem = _unrounded(rng, workload, indices)
        return problem, problem


def _scatter(
    workload: Workload, combine: np.ufunc, start: int, indices: Array, values: Array
) -> Problem:
    values = values.astype(workload.dtype, copy=False)
    out = np.full((workload.bins, *values.shape[1:]), start, workload.dtype)
    wide: dict[str, Any] = {"i": np.int64, "c": np.complex128}
    expected = out.astype(wide.get(out.dtype.kind, np.float64))
    # ufunc.at is fast only in one dimension and with one type.
    flat = indices if values.ndim == 1 else indices[:, None] * ROW + np.arange(ROW)
    combine.at(expected.reshape(-1), flat.reshape(-1), values.reshape(-1).astype(expected.dtype))
    if out.dtype.kind == "i":
        expected = expected.astype(out.dtype).astype(np.int64)
    return Problem([out], [indices, values], expected)


def _signs(rng: Generator, shape: tuple[int, ...]) -> Array:
    """Three in four are positive, so that a sum does not cancel and hide lost updates."""
    return np.where(rng.integers(0, 4, shape, np.int8), np.int8(1), np.int8(-1))


def _thinned(rng: Generator, indices: Array, per_bin: int) -> Array:
    """A random mask that leaves each bin about `per_bin` of its updates, at most."""
    chances = per_bin / np.maximum(np.bincount(indices), 1).astype(np.float32)
    mask: Array = rng.random(len(indices), np.float32) < chances[indices]
    return mask


def _sums(rng: Generator, workload: Workload, indices: Array) -> tuple[Problem, Problem]:
    is_complex = workload.dtype.kind == "c"
    shape = (len(indices), ROW if workload.operation == "embedding" else 1 + is_complex)
    # Sums of ones are exact up to twice this many, which leaves room for chance.
    kept = _thinned(rng, indices, 1 << 7 if workload.element == "bf16" else 1 << 23)

    def problem(values: Array) -> Problem:
        if workload.operation == "add":
            values = values.view(np.complex64 if is_complex else np.float32).reshape(-1)
        return _scatter(workload, np.add, 0, indices, values)

    units = (_signs(rng, shape) * kept[:, None]).astype(np.float32)
    return problem(units), problem(rng.standard_normal(shape, np.float32))


def _products(rng: Generator, workload: Workload, indices: Array) -> tuple[Problem, Problem]:
    exponents = _signs(rng, indices.shape) * _thinned(rng, indices, 64)
    powers = np.ldexp(_signs(rng, indices.shape).astype(np.float32), exponents)
    # So near to one that a product of them all stays in range.
    near_one = 1 + 1e-4 * rng.standard_normal(indices.shape, np.float32)
    return (
        _scatter(workload, np.multiply, 1, indices, powers),
        _scatter(workload, np.multiply, 1, indices, near_one),
    )


def _unrounded(rng: Generator, workload: Workload, indices: Array) -> Problem:
    if workload.operation == "histogram":
        counts = np.bincount(indices, minlength=workload.bins)
        return Problem([np.zeros(workload.bins, np.int32)], [indices], counts)
    if workload.operation == "add":
        # Wide enough to carry between the words of an i64.
        integers = rng.integers(-(1 << 34), 1 << 34, len(indices))
        return _scatter(workload, np.add, 0, indices, integers)
    values = rng.standard_normal(len(indices), np.float32)
    if workload.operation == "max":
        return _scatter(workload, np.maximum, LOWEST, indices, values)
    # A compaction has one counter, so the indices choose which values it keeps.
    values = np.where(indices < workload.bins // 2, abs(values), -abs(values))
    outputs: list[Array] = [np.zeros_like(values), np.zeros((), np.int32)]
    return Problem(outputs, [values], np.sort(values[values > 0]))


def _upsamplings(rng: Generator, planes: int, scale: int) -> tuple[Problem, Problem]:
    side, pixels = SIDE // scale, np.arange(SIDE)
    positions = np.maximum((pixels + 0.5) / scale - 0.5, 0)
    weights = np.array([np.interp(positions, np.arange(side), unit) for unit in np.eye(side)])

    def problem(large: Array) -> Problem:
        large = large.astype(np.float16)
        expected = weights @ large.astype(np.float64) @ weights.T
        return Problem([np.zeros(expected.shape, np.float16)], [large], expected)

    # f16 holds every multiple of 2^-8 up to 8. So keep only weights in sixteenths,
    # and one pixel of each cell: the cells around a small pixel weigh at most 4.
    cell, shape = min(scale, 8), (planes, SIDE, SIDE)
    offsets = rng.integers(0, cell, (2, planes, 1))
    rows, columns = (pixels % cell == offsets) & (positions * 16 % 1 == 0)
    units = _signs(rng, shape) * rows[:, :, None] * columns[:, None, :]
    return problem(units), problem(rng.standard_normal(shape, np.float32))
