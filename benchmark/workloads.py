"""What is timed: an operation, its element type, and the example that does it."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import ml_dtypes
import numpy as np

from harness.examples import EXAMPLES

Operation = Literal["add", "embedding", "max", "mul", "histogram", "upsample", "compact"]

# The elements in an embedding's row, and on a side of an upsampled plane.
ROW = 128
SIDE = 64
# What a maximum starts from: below every value, but finite, so that errors are too.
LOWEST = -64

_EXAMPLES: dict[Operation, str] = {
    "add": "scatter-add",
    "embedding": "embedding-backward",
    "max": "scatter-max",
    "mul": "scatter-mul",
    "histogram": "histogram",
    "upsample": "upsample-backward",
    "compact": "stream-compaction",
}

_DTYPES: dict[str, type[np.generic]] = {
    "i8": np.int8,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "complex<f32>": np.complex64,
}


@dataclass(frozen=True)
class Workload:
    name: str
    operation: Operation
    element: str
    # The number of distinct indices.
    bins: int = 1 << 20
    # The operation starts from zero, so clearing the destination is part of its time.
    from_zero: bool = False

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_DTYPES[self.element])

    @property
    def source(self) -> str:
        """The example, with this element type in place of its own."""
        text = (EXAMPLES / f"{_EXAMPLES[self.operation]}.mlir").read_text()
        own: str = re.findall(r"memref<[?x]*(\w+)>", text)[0]
        return text.replace(own, self.element)


WORKLOADS = [
    Workload("scatter-add-f32", "add", "f32"),
    Workload("scatter-add-bf16", "add", "bf16"),
    Workload("scatter-add-i64", "add", "i64"),
    Workload("scatter-add-i8", "add", "i8"),
    Workload("scatter-add-c64", "add", "complex<f32>"),
    Workload("embedding-f32", "embedding", "f32", bins=1 << 15),
    Workload("embedding-bf16", "embedding", "bf16", bins=1 << 15),
    Workload("scatter-max-f32", "max", "f32"),
    Workload("scatter-max-f16", "max", "f16"),
    Workload("scatter-mul-f32", "mul", "f32"),
    Workload("histogram-256", "histogram", "i32", bins=256, from_zero=True),
    Workload("histogram-65536", "histogram", "i32", bins=65536, from_zero=True),
    Workload("weighted-4096", "add", "f32", bins=4096, from_zero=True),
    Workload("upsample-f16", "upsample", "f16", from_zero=True),
    Workload("compaction", "compact", "f32", from_zero=True),
]
