"""The value types and their kinds, written independently of the dialect."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

ARITHMETIC = ["add", "sub", "mul", "xchg"]
BITWISE = ["and", "or", "xor"]
INTEGER = ["mins", "maxs", "minu", "maxu", *BITWISE, "inc_wrap", "dec_wrap"]
FLOAT = ["minimum", "maximum", "minnum", "maxnum"]
NOT_ACCUMULABLE = ["xchg", "inc_wrap", "dec_wrap"]

DTYPES = {
    "i1": np.bool_,
    "i8": np.uint8,
    "i16": np.uint16,
    "i32": np.uint32,
    "i64": np.uint64,
    "index": np.uint64,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}


def bits(array):
    return array.view(f"u{array.dtype.itemsize}")


@dataclass(frozen=True)
class ValueType:
    """An array of its elements has one row each, and one column for each part."""

    scalar: str
    lanes: int | None = None
    is_complex: bool = False

    @property
    def element(self):
        return f"complex<{self.scalar}>" if self.is_complex else self.scalar

    def __str__(self):
        return f"vector<{self.lanes}x{self.scalar}>" if self.lanes else self.element

    @property
    def dtype(self):
        return np.dtype(DTYPES[self.scalar])

    @property
    def is_float(self):
        return "f" in self.scalar

    @property
    def width(self):
        return self.lanes or 1

    @property
    def parts(self):
        return 2 if self.is_complex else 1

    @property
    def size(self):
        return self.dtype.itemsize * self.width * self.parts

    @property
    def kinds(self):
        if self.scalar == "i1":
            return [*BITWISE, "xchg"]
        if self.is_complex:
            return ARITHMETIC
        return ARITHMETIC + (FLOAT if self.is_float else INTEGER)

    def to_file(self, rows):
        """The flat array that `atomicx-run` takes for a memref of elements."""
        size = self.dtype.itemsize * self.parts
        if self.is_complex:
            dtype = f"c{size}" if size >= 8 else f"u{size}"
        else:
            native = self.dtype.type.__module__ == "numpy"
            dtype = self.dtype if native else f"u{size}"
        return np.ascontiguousarray(rows, self.dtype).reshape(-1).view(dtype)

    def from_file(self, array):
        return array.view(self.dtype).reshape(-1, self.parts)


# These types give the 138 cells that the documentation counts.
CORE_TYPES = [
    *map(ValueType, ["i1", "i8", "i16", "i32", "i64"]),
    *map(ValueType, ["f8E4M3FN", "f16", "bf16", "f32", "f64"]),
    ValueType("f16", 2),
    ValueType("bf16", 2),
    ValueType("f32", 4),
    ValueType("f32", is_complex=True),
]
OTHER_TYPES = [
    *map(ValueType, ["index", "f8E5M2"]),
    *(ValueType(part, is_complex=True) for part in ["f16", "f64"]),
    ValueType("i1", 8),
    ValueType("i8", 4),
    ValueType("i16", 3),
    ValueType("i64", 2),
    ValueType("f8E5M2", 2),
    ValueType("f16", 11),
    ValueType("bf16", 8),
    ValueType("f32", 1),
    ValueType("f64", 2),
]
