import enum
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

from .._arrays import Exported

_Out = TypeVar("_Out")

class Product(enum.Enum):
    binary = ...
    asm = ...
    remarks = ...
    kernels = ...
    functions = ...

class Program:
    def get(self, product: Product, /) -> list[bytes]: ...
    def launch(
        self,
        kernel: str,
        grid: Sequence[int],
        block: Sequence[int],
        arguments: list[Exported],
        stream: int,
        dynamic_workgroup_memory: int,
        simulate: bool,
        seed: int,
        max_steps: int,
        check: bool,
        /,
    ) -> None: ...
    def call(
        self,
        function: str,
        arguments: list[Exported],
        stream: int,
        simulate: bool,
        seed: int,
        max_steps: int,
        check: bool,
        /,
    ) -> None: ...

def scatter(
    out: _Out,
    index: object,
    values: object,
    kind: object = "add",
    *,
    axis: int = 0,
    gather: object = None,
    weights: object = None,
    bounds: Literal["raise", "strict", "drop"] = "raise",
    reproducible: bool = False,
    target: str | None = None,
    simulate: bool = False,
    stream: object = None,
) -> _Out: ...
def synchronize() -> None: ...
def compile(
    source: bytes,
    name: str,
    target: str,
    optimize: bool,
    line_info: bool,
    assume_device_local: bool,
    import_as: str,
    workgroup_budget: int | None,
    block: Sequence[int],
    /,
) -> Program: ...
def create(
    name: str,
    type: object,
    operands: tuple[object, ...],
    indices: Iterable[object],
    mask: object,
    loc: object,
    ip: object,
    **attributes: object,
) -> Any: ...
def add_tool_directory(path: str, /) -> None: ...
def register_dialects(registry: object, /) -> None: ...
