"""One kernel with its inputs and the check of its outputs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Pointer:
    """An array that binds to an `!llvm.ptr` rather than to a memref."""

    array: np.ndarray


@dataclass
class Case:
    name: str
    source: str
    # Arrays, pointers and NumPy scalars, in the kernel's order.
    arguments: list
    # Takes the arrays as they are after the run.
    check: Callable[..., None]
    grid: int = 1
    block: int = 1
    flags: list[str] = field(default_factory=list)
    # A sample of the cases has each of these at least once.
    traits: tuple = ()


def array_of(argument):
    """The array behind an argument, or None for a scalar."""
    if isinstance(argument, Pointer):
        return argument.array
    return argument if isinstance(argument, np.ndarray) else None


def kernel(signature, body, name="k", workgroup=""):
    """A kernel in which %t is the thread's global index and %c0 is zero."""
    return f"""
  gpu.func @{name}({signature}) {workgroup and f"workgroup({workgroup})"} kernel {{
    %c0 = arith.constant 0 : index
    %t = gpu.global_id x
    {body}
    gpu.return
  }}"""


def module(*functions):
    return "gpu.module @kernels {" + "".join(functions) + "\n}\n"
