"""JAX's indexed updates: jitted, in place, unchecked, and told when the indices are sorted."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from ..problem import Problem
from . import Form

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
# Handing each call to another thread only adds latency when the caller waits for it.
jax.config.update("jax_cpu_enable_async_dispatch", False)

_METHODS = {"add": "add", "mul": "multiply", "min": "min", "max": "max"}


def _form(name: str, problem: Problem, function: Callable[..., Any], inputs: Any) -> Form:
    compiled = jax.jit(function, donate_argnums=0)
    out: Any = None

    def reset() -> None:
        nonlocal out
        # Only memory that JAX owns can be donated.
        out = jax.device_put(problem.initial).copy().block_until_ready()

    def call() -> None:
        nonlocal out
        out = compiled(out, *inputs).block_until_ready()

    reset()
    call()
    return Form(name, call, reset, lambda: np.array(out))


def forms(problem: Problem) -> list[Form]:
    if problem.kind not in _METHODS:
        return []

    def scatter(out: Any, indices: Any, values: Any, gather: Any, weights: Any) -> Any:
        if gather is not None:
            rows = values.at[gather].get(mode="promise_in_bounds", wrap_negative_indices=False)
            values = rows * weights[:, None]
        update = getattr(out.at[(slice(None),) * problem.axis + indices], _METHODS[problem.kind])
        return update(
            1 if values is None else values,
            indices_are_sorted=problem.is_sorted,
            mode="promise_in_bounds",
            wrap_negative_indices=False,
        )

    def flattened(out: Any, indices: Any, *rest: Any) -> Any:
        index = indices[0] * out.shape[1] + indices[1]
        return scatter(out.ravel(), (index,), *rest).reshape(out.shape)

    def widened(out: Any, indices: Any, values: Any, *rest: Any) -> Any:
        total = scatter(out.astype(np.float32), indices, values.astype(np.float32), *rest)
        return total.astype(out.dtype)

    indices = tuple(index.astype(np.int32) for index in problem.indices)
    gather = None if problem.gather is None else problem.gather.astype(np.int32)
    inputs = jax.device_put((indices, problem.values, gather, problem.weights))
    functions: dict[str, Callable[..., Any]] = {"at": scatter}
    if len(indices) > 1:
        functions["at, flattened"] = flattened
    if problem.is_narrow:
        functions["at, in f32"] = widened
    return [_form(name, problem, function, inputs) for name, function in functions.items()]
