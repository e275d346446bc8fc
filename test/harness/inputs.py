"""Seeded operands that keep memory changing, so that a lost update shows."""

import itertools
from collections import defaultdict

import ml_dtypes
import numpy as np

from .values import BITWISE


def any_bits(rng, type_, count):
    if type_.scalar == "i1":
        return rng.random((count, 1)) < 0.5
    raw = rng.integers(0, 256, (count, type_.parts * type_.dtype.itemsize), np.uint8)
    return raw.view(type_.dtype)


def edge_values(type_):
    if not type_.is_float:
        top = 1 << (8 * type_.dtype.itemsize - 1)
        return np.array([0, 1, top - 1, top, 2 * top - 1], np.uint64).astype(type_.dtype)
    info = ml_dtypes.finfo(type_.dtype)
    edges = [0, 1, info.smallest_subnormal, info.tiny, info.max, np.inf, np.nan]
    positive = np.array(edges, np.float64).astype(type_.dtype)
    return np.concatenate([positive, -positive])


def without_subnormals(values, margin=1):
    """Zeros for the numbers below `margin` times the smallest normal one."""
    with np.errstate(all="ignore"):
        return np.where(
            abs(values) < ml_dtypes.finfo(values.dtype).tiny * margin, values * 0, values
        ).astype(values.dtype)


def _integers(rng, type_, kind, count):
    values = any_bits(rng, type_, count)
    if type_.scalar == "i1":
        return values
    if kind in BITWISE:
        position = rng.integers(0, 8 * type_.dtype.itemsize, values.shape)
        bit = np.ones_like(values) << position.astype(type_.dtype)
        return ~bit if kind == "and" else bit
    if kind == "mul":
        return values | 1
    if kind.endswith("_wrap"):
        return np.where(rng.random(values.shape) < 0.5, values % 5, values)
    return values


def operands(rng, type_, kind, places):
    """One operand for each of `places`. Every third place also gets edge values."""
    count = len(places)
    if kind == "xchg":
        return any_bits(rng, type_, count)
    if not type_.is_float:
        values = _integers(rng, type_, kind, count)
    elif kind == "mul":
        angle = rng.uniform(0, 2 * np.pi, (count, 1))
        unit = np.hstack([np.cos(angle), np.sin(angle)])
        unit = unit if type_.is_complex else np.sign(unit[:, :1])
        values = (unit * np.exp(rng.normal(0, 0.2, (count, 1)))).astype(type_.dtype)
    else:
        values = rng.normal(0, 4, (count, type_.parts)).astype(type_.dtype)
    is_edge = (places % 3 == 0)[:, None] & (rng.random(values.shape) < 0.3)
    return np.where(is_edge, rng.choice(edge_values(type_), values.shape), values)


def exact_operands(rng, type_, kind, places):
    """Operands whose total at each place is the same in every association."""
    if not type_.is_float or kind not in ("add", "sub", "mul"):
        return operands(rng, type_, kind, places)

    count = len(places)
    signs = rng.choice([-1.0, 1.0], (count, type_.parts))
    # How many operands went to the same place before each one.
    counters = defaultdict(itertools.count)
    rank = np.array([[next(counters[place])] for place in places.tolist()])
    if kind == "mul":
        values = signs * np.where(rank < 3, rng.choice([0.5, 2.0], (count, 1)), 1)
        if type_.is_complex:
            values[np.arange(count), rng.integers(0, 2, count)] = 0
    else:
        largest_exact = 2 ** (ml_dtypes.finfo(type_.dtype).nmant + 1)
        values = signs * (rank < largest_exact) * (rng.random(signs.shape) < 0.9)
    return values.astype(type_.dtype)
