"""Typed atomics for MLIR: build the IR, compile it, and run it on arrays."""

from ._compiler import Program, compile
from ._errors import ArgumentError, CompileError, Error, LaunchError

__all__ = ["ArgumentError", "CompileError", "Error", "LaunchError", "Program", "compile"]
