"""Compiles a module, launches its kernels and calls its functions."""

import io
import operator
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from . import _arrays, ir
from ._errors import ArgumentError, CompileError, respell
from ._mlir_libs import _atomicx

_PACKAGE = Path(__file__).parent
# The wheel's own assemblers, and NVIDIA's from PyPI.
for _folder in [_PACKAGE / "_mlir_libs", _PACKAGE.parent / "nvidia/cu13/bin"]:
    _atomicx.add_tool_directory(str(_folder))


def _to_size(what: str, size: int | Sequence[int]) -> tuple[int, ...]:
    if type(size) is int and 0 < size < 2**31:
        return size, 1, 1
    try:
        numbers = tuple(map(operator.index, size if isinstance(size, Sequence) else [size]))
    except TypeError:
        numbers = ()
    if not 1 <= len(numbers) <= 3 or min(numbers) < 1 or max(numbers) >= 2**31:
        raise ArgumentError(f"{what} takes one to three positive integers, but got {size!r}")
    return (*numbers, 1, 1)[:3]


def _export_all(
    args: Sequence[object], stream: object, seed: int, max_steps: int
) -> tuple[list[_arrays.Exported], int]:
    """Also returns the handle of the stream."""
    handle = _arrays.find_stream(stream, args)
    _arrays.check_count("seed", seed, 64)
    _arrays.check_count("max_steps", max_steps, 64)
    exported = []
    try:
        for argument in args:
            exported.append(_arrays.export(argument, handle))
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"argument {len(exported)}: {error}") from error
    return exported, handle


class Program:
    """The compiled kernels and functions of a module. Threads may share it."""

    def __init__(self, native: _atomicx.Program) -> None:
        self._native = native

    def _get_texts(self, product: _atomicx.Product) -> list[str]:
        return [text.decode(errors="replace") for text in self._native.get(product)]

    @cached_property
    def binary(self) -> bytes:
        """A cubin, an hsaco, a SPIR-V module, a metallib or an object file."""
        return self._native.get(_atomicx.Product.binary)[0]

    @cached_property
    def asm(self) -> str:
        """The same code as text."""
        return self._get_texts(_atomicx.Product.asm)[0]

    @cached_property
    def remarks(self) -> list[str]:
        """For each atomic op: its location, what it became, and why."""
        return list(map(respell, self._get_texts(_atomicx.Product.remarks)))

    @cached_property
    def kernels(self) -> list[str]:
        """The names that `launch` takes."""
        return self._get_texts(_atomicx.Product.kernels)

    @cached_property
    def functions(self) -> list[str]:
        """The names that `call` takes."""
        return self._get_texts(_atomicx.Product.functions)

    def call(
        self,
        function: str,
        *args: object,
        simulate: bool = False,
        stream: object = None,
        seed: int = 0,
        max_steps: int = 10**9,
        check: bool = True,
    ) -> None:
        """Runs a host function, such as one with scatters, on numbers and arrays.

        The keywords are those of `launch`, but a scatter always tests its indices. If all arrays
        are on the GPU, a bad one is raised by the stream's next call, or by `synchronize`.
        """
        exported, handle = _export_all(args, stream, seed, max_steps)
        self._native.call(function, exported, handle, bool(simulate), seed, max_steps, bool(check))

    def launch(
        self,
        kernel: str,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        *args: object,
        simulate: bool = False,
        stream: object = None,
        dynamic_workgroup_memory: int = 0,
        seed: int = 0,
        max_steps: int = 10**9,
        check: bool = True,
    ) -> None:
        """Runs `kernel` in `grid` blocks of `block` threads, on numbers and arrays.

        If all arrays are on the GPU, this only queues the kernel on `stream`, which by default
        is the current one of their library. Otherwise the results are there when it returns.

        `simulate` runs it on the CPU, with the schedule of `seed`, for up to `max_steps`. On the
        `cpu` target, `check` tests each index and divisor.
        """
        _arrays.check_count("dynamic_workgroup_memory", dynamic_workgroup_memory, 32)
        exported, handle = _export_all(args, stream, seed, max_steps)
        self._native.launch(
            kernel,
            _to_size("grid", grid),
            _to_size("block", block),
            exported,
            handle,
            dynamic_workgroup_memory,
            bool(simulate),
            seed,
            max_steps,
            bool(check),
        )


def compile(
    module: ir.Module | ir.Operation | ir.OpView | str | bytes | os.PathLike[str],
    target: str | None = None,
    *,
    optimize: bool = True,
    block: int | Sequence[int] | None = None,
    import_as: Literal["written", "relaxed", "accumulate"] = "written",
    assume_device_local: bool = False,
    workgroup_budget: int | None = None,
    line_info: bool = False,
) -> Program:
    """Compiles a module, its text or bytecode, or the file at a `Path`. It is left as it is.

    `target` is one such as "sm_90", "gfx942", "vulkan", "metal" or "cpu", if the module names
    none. The options are those of `atomicx-compile`.
    """
    name = "<module>"
    if isinstance(module, os.PathLike):
        name, source = os.fsencode(module).decode(errors="replace"), Path(module).read_bytes()
    elif isinstance(module, str | bytes):
        source = module.encode() if isinstance(module, str) else module
    elif hasattr(module, "operation"):
        try:
            module.operation.verify()
        except ir.MLIRError as error:
            raise CompileError(str(error)) from error
        # Writing the original would crash if a detached op uses one of its values.
        module.operation.clone(ip=False).operation.write_bytecode(file := io.BytesIO())
        source = file.getvalue()
    else:
        raise TypeError(f"compile takes a module, text or a path, not a {type(module).__name__}")
    _arrays.check_count("workgroup_budget", workgroup_budget or 0, 32)
    size = (0, 0, 0) if block is None else _to_size("block", block)
    options = bool(optimize), bool(line_info), bool(assume_device_local), import_as
    return Program(_atomicx.compile(source, name, target or "", *options, workgroup_budget, size))
