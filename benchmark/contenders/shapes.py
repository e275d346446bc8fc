"""The launch shapes that every grid-stride kernel is tried with."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any

import torch

from ..device import Device
from . import Launch, Variant

_BLOCKS = [128, 256, 512, 1024]
_THREADS_PER_MULTIPROCESSOR = [512, 1024, 2048, 4096]
_ELEMENTS_PER_THREAD = [1, 4, 32]


def shaped_variants(
    device: Device, name: str, function: Any, parameters: Callable[..., list[Any]], size: int
) -> list[Variant]:
    """`parameters` turns the tensors into NumPy scalars."""

    def bind(grid: int, block: int, *tensors: torch.Tensor) -> Launch:
        # The tensors may be a prefix of the input.
        grid = min(grid, ceil(tensors[-1].numel() / block))
        launch: Launch = device.driver.bind(function, grid, block, parameters(*tensors))
        return launch

    totals = {device.multiprocessors * threads for threads in _THREADS_PER_MULTIPROCESSOR}
    totals |= {size // elements for elements in _ELEMENTS_PER_THREAD}
    shapes = [
        (ceil(total / block), block) for total in totals if total <= size for block in _BLOCKS
    ]
    return [
        Variant(f"{name}<<<{grid}, {block}>>>", partial(bind, grid, block))
        for grid, block in sorted(set(shapes))
    ]
