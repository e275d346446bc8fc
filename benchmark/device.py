"""The GPU's memory and clock, through PyTorch. All launches use the default stream."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import torch

from harness.cubins import Driver

from .distributions import Array


class Device:
    def __init__(self) -> None:
        properties = torch.cuda.get_device_properties(0)
        self.name: str = properties.name
        self.multiprocessors: int = properties.multi_processor_count
        self._ballast = self.zeros(1 << 27)
        self._events = [torch.cuda.Event(enable_timing=True) for _ in range(2)]
        self.driver = Driver()

    def zeros(self, count: int) -> torch.Tensor:
        return torch.zeros(count, dtype=torch.float32, device="cuda")

    def upload(self, array: Array) -> torch.Tensor:
        if array.dtype == ml_dtypes.bfloat16:
            return self.upload(array.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(array).to("cuda")

    def download(self, array: Any) -> Array:
        """Takes a tensor or a JAX array."""
        if not isinstance(array, torch.Tensor):
            return np.asarray(array)
        return np.asarray((array.float() if array.dtype == torch.bfloat16 else array).cpu())

    def synchronize(self) -> None:
        torch.cuda.synchronize()

    def seconds(self, launch: Callable[[], object]) -> float:
        """The time of one launch, on a cold cache."""
        start, end = self._events
        # Reading this empties the L2 cache. It also keeps the GPU busy while the
        # host queues the rest, so that Python's overhead is not timed.
        self._ballast.sum()
        start.record()
        launch()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3
