"""CUDA C++ and CUB, built with the GPU machine's nvcc."""

import ctypes
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import torch

from harness.tools import call

from ..device import Device
from ..workloads import ROW, SIDE, Operation, Workload
from . import Launch, Variant
from .shapes import shaped_variants

_KERNELS: dict[tuple[Operation, str], list[str]] = {
    ("add", "f32"): ["add_f32"],
    ("add", "bf16"): ["add_bf16", "add_bf16_packed"],
    ("add", "i64"): ["add_i64"],
    ("add", "i8"): ["add_i8"],
    ("add", "complex<f32>"): ["add_c64"],
    ("embedding", "f32"): ["embedding_f32", "embedding_f32x4"],
    ("embedding", "bf16"): ["embedding_bf16x2"],
    ("max", "f32"): ["max_f32", "max_f32_by_integers"],
    ("max", "f16"): ["max_f16"],
    ("mul", "f32"): ["mul_f32"],
    ("histogram", "i32"): ["histogram"],
    ("upsample", "f16"): ["upsample", "upsample_packed"],
    ("compact", "f32"): ["compact"],
}


@contextmanager
def _built(name: str, target: str, *flags: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(__file__).with_name(name), Path(folder, "output")
        call("nvcc", "-O3", "-std=c++17", f"-arch={target}", *flags, source, "-o", output)
        yield output


class Cuda:
    def __init__(self, device: Device, target: str) -> None:
        self.device = device
        with _built("kernels.cu", target, "-cubin", f"-DROW={ROW}", f"-DSIDE={SIDE}") as cubin:
            self.cubin = cubin.read_bytes()

    def function(self, name: str) -> Any:
        return self.device.driver.load(self.cubin, name)

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        def parameters(*tensors: torch.Tensor) -> list[Any]:
            sizes = [tensors[-1].numel()]
            if workload.operation == "upsample":
                sizes.append(tensors[0].shape[-1])
            return [*(np.uint64(tensor.data_ptr()) for tensor in tensors), *map(np.uint32, sizes)]

        return [
            variant
            for name in _KERNELS[workload.operation, workload.element]
            for variant in shaped_variants(self.device, name, self.function(name), parameters, size)
        ]


class Cub:
    def __init__(self, target: str) -> None:
        with _built("histogram.cu", target, "-shared", "-Xcompiler=-fPIC") as library:
            self.library = ctypes.CDLL(str(library))

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        if workload.operation != "histogram":
            return []
        return [Variant("HistogramEven", self._bind, in_place=False)]

    def _bind(self, counts: torch.Tensor, samples: torch.Tensor) -> Launch:
        size = c_size_t()
        data = [
            c_void_p(counts.data_ptr()),
            len(counts),
            c_void_p(samples.data_ptr()),
            len(samples),
        ]

        def histogram(scratch: int | None) -> list[torch.Tensor]:
            if status := self.library.histogram(c_void_p(scratch), byref(size), *data):
                raise RuntimeError(f"CUDA error {status}")
            return [counts]

        histogram(None)
        scratch = samples.new_empty(max(1, size.value), dtype=torch.uint8)
        return lambda: histogram(scratch.data_ptr())
