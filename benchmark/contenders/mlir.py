"""The examples, as atomicx or upstream MLIR compiled them."""

from typing import Any

import torch

from harness.cubins import Store, descriptor, kernel_name

from ..compilation import FLAGS, source_for
from ..device import Device
from ..workloads import Workload
from . import Variant
from .shapes import shaped_variants


def _parameters(*tensors: torch.Tensor) -> list[Any]:
    return [
        word for tensor in tensors for word in descriptor(tensor.data_ptr(), tuple(tensor.shape))
    ]


class Mlir:
    def __init__(self, device: Device, store: Store, name: str) -> None:
        self.device, self.store, self.name = device, store, name

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        if not (source := source_for(self.name, workload)):
            return []
        cubin = self.store.path(source, FLAGS[self.name]).read_bytes()
        kernel = kernel_name(source)
        function = self.device.driver.load(cubin, kernel)
        return shaped_variants(self.device, kernel, function, _parameters, size)
