"""Scatters on arrays, and typed atomics for MLIR: build the IR, compile it, and run it."""

from ._compiler import Program, compile
from ._errors import ArgumentError, BoundsError, CompileError, Error, LaunchError, RangeError
from ._mlir_libs._atomicx import scatter, synchronize

__all__ = [
    "ArgumentError",
    "BoundsError",
    "CompileError",
    "Error",
    "LaunchError",
    "Program",
    "RangeError",
    "compile",
    "scatter",
    "synchronize",
]
