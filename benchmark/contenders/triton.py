"""Triton kernels with relaxed atomics.

The benchmark's own search picks among their configurations, since triton.autotune
would run every one on the whole input, however slow.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from ..workloads import SIDE, Workload
from . import Launch, Variant

# Elements and warps in a program.
_CONFIGURATIONS = [(128, 4), (512, 4), (1024, 4), (1024, 16), (4096, 8)]

Pointer = Any


@triton.jit
def _scatter(
    out: "Pointer",
    indices: "Pointer",
    values: "Pointer",
    count: int,
    IS_MAX: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * (BLOCK // WIDTH) + tl.arange(0, BLOCK // WIDTH)[:, None]
    columns = tl.arange(0, WIDTH)[None, :]
    mask = rows < count // WIDTH
    addresses = out + tl.load(indices + rows, mask) * WIDTH + columns
    updates = tl.load(values + rows * WIDTH + columns, mask)
    if IS_MAX:
        tl.atomic_max(addresses, updates, mask, sem="relaxed")
    else:
        tl.atomic_add(addresses, updates, mask, sem="relaxed")


@triton.jit
def _histogram(counts: "Pointer", samples: "Pointer", count: int, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(samples + i, i < count), 1, i < count, sem="relaxed")


@triton.jit
def _private_histogram(
    counts: "Pointer", samples: "Pointer", count: int, BINS: tl.constexpr, BLOCK: tl.constexpr
) -> None:
    totals = tl.zeros([BINS], tl.int32)
    for start in range(tl.program_id(0) * BLOCK, count, tl.num_programs(0) * BLOCK):
        i = start + tl.arange(0, BLOCK)
        totals += tl.histogram(tl.load(samples + i, i < count, 0), BINS, i < count)
    tl.atomic_add(counts + tl.arange(0, BINS), totals, sem="relaxed")


@triton.jit
def _compact(
    out: "Pointer", length: "Pointer", values: "Pointer", count: int, BLOCK: tl.constexpr
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    block = tl.load(values + i, i < count, 0.0)
    kept = (block > 0).to(tl.int32)
    first = tl.atomic_add(length, tl.sum(kept, 0), sem="relaxed")
    tl.store(out + first + tl.cumsum(kept, 0) - 1, block, block > 0)


@triton.jit
def _neighbour(pixel: tl.tensor, side: int, SIDE: tl.constexpr, WHICH: tl.constexpr) -> Any:
    position = tl.maximum((pixel + 0.5) * side / SIDE - 0.5, 0.0)
    near = position.to(tl.int32) + WHICH
    return tl.minimum(near, side - 1), 1 - tl.abs(position - near)


@triton.jit(do_not_specialize=["side"])
def _upsample(
    small: "Pointer",
    large: "Pointer",
    count: int,
    side: int,
    SIDE: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    gradients = tl.load(large + i, i < count).to(tl.float32)
    plane = small + i // (SIDE * SIDE) * side * side
    for corner in tl.static_range(4):
        y, row_weight = _neighbour(i // SIDE % SIDE, side, SIDE, corner // 2)
        x, column_weight = _neighbour(i % SIDE, side, SIDE, corner % 2)
        shares = (gradients * row_weight * column_weight).to(tl.float16)
        tl.atomic_add(plane + y * side + x, shares, i < count, sem="relaxed")


def _variants(
    kernel: Any,
    arguments: Callable[[Tensor], dict[str, Any]] = lambda _: {},
    most_programs: int = 1 << 30,
) -> list[Variant]:
    """`arguments` gives those that depend on the destination."""

    def bind(block: int, warps: int, *given: Tensor) -> Launch:
        tensors = [
            torch.view_as_real(tensor) if tensor.is_complex() else tensor for tensor in given
        ]
        count = tensors[-1].numel()
        launch = kernel[(min(most_programs, triton.cdiv(count, block)),)]
        options = arguments(tensors[0])
        return partial(launch, *tensors, count, **options, BLOCK=block, num_warps=warps)

    return [
        Variant(f"{kernel.__name__[1:]}, block {block}, {warps} warps", partial(bind, block, warps))
        for block, warps in _CONFIGURATIONS
    ]


class Triton:
    def __init__(self, multiprocessors: int) -> None:
        self.multiprocessors = multiprocessors

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        match workload.operation, workload.element:
            case ("mul", _) | ("add", "i8") | ("max", "f16"):
                return []  # Triton has no such atomic.
            case "compact", _:
                return _variants(_compact)
            case "upsample", _:
                return _variants(_upsample, lambda small: {"side": small.shape[-1], "SIDE": SIDE})
            case "histogram", _ if workload.bins > 1024:
                return _variants(_histogram)
            case "histogram", _:
                programs = 8 * self.multiprocessors
                private = _variants(_private_histogram, lambda out: {"BINS": len(out)}, programs)
                return _variants(_histogram) + private
        is_max = workload.operation == "max"
        return _variants(_scatter, lambda out: {"IS_MAX": is_max, "WIDTH": out[0].numel()})
