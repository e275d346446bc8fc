"""`atomicx.scatter` with its defaults, so the indices are validated."""

from functools import partial
from typing import Any

import atomicx

from ..problem import Problem
from . import Form, in_place


def forms(problem: Problem) -> list[Form]:
    index = problem.indices if len(problem.indices) > 1 else problem.indices[0]
    values = 1 if problem.values is None else problem.values
    options: dict[str, Any] = {}
    if problem.kind != "add":
        options.update(kind=problem.kind)
    if problem.axis:
        options.update(axis=problem.axis)
    if problem.gather is not None:
        options.update(gather=problem.gather, weights=problem.weights)
    call = partial(atomicx.scatter, problem.out, index, values, **options)
    return in_place(problem, {"scatter": call})
