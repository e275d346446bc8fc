"""JAX's own operators, under jit."""

import os
import time
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import torch

from ..workloads import LOWEST, Operation, Workload
from . import Launch, Variant

_BATCH = 16


def _compute(operation: Operation, out: jax.Array, *inputs: jax.Array) -> list[jax.Array]:
    if operation == "upsample":
        (large,) = inputs
        resize = partial(
            jax.image.resize, shape=large.shape, method="bilinear", precision="default"
        )
        return [*jax.linear_transpose(resize, out[: len(large)])(large)]
    if operation == "compact":
        _, values = inputs
        ends = jnp.cumsum(values > 0, dtype=jnp.int32)
        slots = jnp.where(values > 0, ends - 1, len(values))
        return [jnp.zeros_like(values).at[slots].set(values, mode="drop"), ends[-1]]

    indices, values = (*inputs, 1) if operation == "histogram" else inputs
    # Starting from a constant saves the copy of `out`.
    start, method = {"max": (LOWEST, "max"), "mul": (1, "multiply")}.get(operation, (0, "add"))
    update = getattr(jnp.full_like(out, start).at[indices], method)
    return [update(values, mode="promise_in_bounds", wrap_negative_indices=False)]


@cache
def _compiled(operation: Operation) -> Any:
    return jax.jit(partial(_compute, operation))


def _bind(operation: Operation, *tensors: torch.Tensor) -> Launch:
    return partial(_compiled(operation), *map(jnp.from_dlpack, tensors))


def _clock(launch: Launch) -> float:
    """JAX has its own stream, so the host times it: in a batch, to hide the dispatch."""

    def mean(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            launch()
        jax.block_until_ready(launch())
        return (time.perf_counter() - start) / calls

    once = mean(1)
    return once if once > 2e-3 else mean(_BATCH)


class Jax:
    def __init__(self) -> None:
        # JAX would otherwise take most of the memory for itself, when first used.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        jax.config.update("jax_enable_x64", True)

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        return [Variant("jit", partial(_bind, workload.operation), in_place=False, clock=_clock)]
