import enum
from collections.abc import Iterable, Sequence
from typing import Any

from .._arrays import Exported

class Product(enum.Enum):
    binary = ...
    asm = ...
    remarks = ...
    kernels = ...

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
