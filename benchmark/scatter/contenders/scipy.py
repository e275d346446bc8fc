"""A sum by index as a SciPy sparse matrix, or as a product with one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array

from ..problem import Problem
from . import Call, Form, in_place


def forms(problem: Problem) -> list[Form]:
    # SciPy has no 16-bit floats.
    if problem.kind != "add" or problem.is_narrow:
        return []
    out, rows, updates = problem.out, problem.rows, problem.updates
    # It wants one type for all of a matrix's indices, and has only these two.
    dtype = np.int64 if problem.indices[0].itemsize == 8 else np.int32
    index, *others = (each.astype(dtype, copy=False) for each in problem.indices)
    ones, steps = np.ones(updates, out.dtype), np.arange(updates + 1, dtype=dtype)
    values = ones if problem.values is None else problem.values

    def add_dense(build: Callable[[], Any]) -> None:
        np.add(out, build().toarray().reshape(out.shape), out=out)

    def add_product(build: Callable[[], Any]) -> None:
        np.add(out, (build() @ values.T).T if problem.axis else build() @ values, out=out)

    def coo() -> Any:
        if problem.gather is None:
            return coo_array((ones, (index, steps[:-1])), (rows, updates))
        return coo_array((problem.weights, (index, problem.gather)), (rows, len(values)))

    def sorted_csr() -> Any:
        starts = np.searchsorted(index, np.arange(rows + 1, dtype=dtype)).astype(dtype)
        return csr_array((ones, steps[:-1], starts), (rows, updates))

    if others:
        matrix = partial(coo_array, (values, (index, *others)), out.shape)
        return in_place(problem, {"COO toarray": partial(add_dense, matrix)})

    calls: dict[str, Call] = {}
    if problem.width == 1:
        matrix = partial(csr_array, (values, index, steps[[0, -1]]), (1, rows))
        calls["CSR toarray"] = partial(add_dense, matrix)
    if problem.gather is None:
        # With one column for each update, the indices need no sorting.
        matrix = partial(csc_array, (ones, index, steps), (rows, updates))
        calls["CSC product"] = partial(add_product, matrix)
        if problem.is_sorted:
            calls["sorted CSR product"] = partial(add_product, sorted_csr)
    if problem.width > 1:
        calls["COO product"] = partial(add_product, coo)
        calls["CSR product"] = partial(add_product, lambda: coo().tocsr())
    return in_place(problem, calls)
