"""NumPy's `ufunc.at`, `bincount` and `reduceat`."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..problem import UFUNCS, Problem
from . import Call, Form, in_place


def forms(problem: Problem) -> list[Form]:
    indices = tuple(index.astype(np.intp, copy=False) for index in problem.indices)
    problem = replace(problem, indices=indices)
    out, ufunc = problem.out, UFUNCS[problem.kind]
    flat, leading = out.reshape(-1), (slice(None),) * problem.axis

    def bincount() -> None:
        totals = np.bincount(problem.flat_index(), problem.values, problem.rows)
        # Repeated timings pile up in f16.
        with np.errstate(over="ignore"):
            np.add(flat, totals, out=flat, casting="unsafe")

    def by_column() -> None:
        values = problem.materialized()
        pairs = (out, values) if problem.axis else (out.T, values.T)
        for column, column_values in zip(*pairs, strict=True):
            ufunc.at(column, indices[0], column_values)

    def reduceat() -> None:
        index = indices[0]
        starts = np.concatenate([[0], np.flatnonzero(index[1:] != index[:-1]) + 1])
        totals = ufunc.reduceat(problem.materialized(), starts, problem.axis, out.dtype)
        rows = (*leading, index[starts])
        out[rows] = ufunc(out[rows], totals)

    calls: dict[str, Call] = {}
    if problem.width == 1 and problem.kind == "add":
        calls["bincount"] = bincount
    if problem.width > 1 or len(indices) > 1:
        calls["ufunc.at, flattened"] = partial(problem.apply_flattened, out)
    if problem.gather is None:
        where: Any = (*leading, *indices) if out.ndim > 1 else indices[0]
        calls["ufunc.at"] = partial(ufunc.at, out, where, problem.materialized())
    if 1 < problem.width <= 16 or problem.axis:
        calls["ufunc.at by column"] = by_column
    if problem.is_sorted:
        calls["reduceat"] = reduceat
    return in_place(problem, calls)
