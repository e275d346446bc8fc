"""Compiles the examples with atomicx, and their translations with upstream MLIR."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness.cubins import Store
from harness.tools import call

from .results import OURS, UNOPTIMIZED
from .workloads import Workload

# The flags that name each contender's cubins in a store.
FLAGS = {OURS: [], UNOPTIMIZED: ["-O0"], "upstream": ["upstream"]}

_ATOMIC = re.compile(
    r"atomicx\.\w+ (?P<kind>\w+) (?P<operands>.*\]) scope.* : (?P<type>\S+), (?P<memref>.*)"
)


def source_for(contender: str, workload: Workload) -> str | None:
    """The kernel of a contender in FLAGS, if it can express the workload."""
    if contender != "upstream":
        return workload.source
    # Upstream lowers these to a compare-and-swap of a type that LLVM refuses.
    if workload.operation == "mul" or workload.dtype.kind == "c":
        return None
    suffix = "i" if workload.dtype.kind == "i" or workload.operation == "compact" else "f"
    op = rf"memref.atomic_rmw \g<kind>{suffix} \g<operands> : (\g<type>, \g<memref>) -> \g<type>"
    return _ATOMIC.sub(op, workload.source)


def _compile_upstream(source: str, target: str) -> bytes:
    """Runs none but upstream's passes, which atomicx-opt includes."""
    options = f"cubin-chip={target} cubin-features=+ptx90 cubin-format=isa opt-level=3"
    module, _ = call("atomicx-opt", f"--gpu-lower-to-nvvm-pipeline={options}", source=source)
    escaped = re.findall(rb'assembly = "(.*?)"', module)[0]
    ptx = re.sub(rb"\\([0-9A-F]{2})", lambda code: bytes([int(code[1], 16)]), escaped)
    with tempfile.TemporaryDirectory() as folder:
        assembly, cubin = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        assembly.write_bytes(ptx)
        call("ptxas", f"--gpu-name={target}", assembly, "-o", cubin)
        return cubin.read_bytes()


def compile_all(workloads: Iterable[Workload], store: Store) -> None:
    for workload in workloads:
        for contender, flags in FLAGS.items():
            source = source_for(contender, workload)
            if contender != "upstream":
                store.add(source, flags)
            elif source:
                store.write(source, flags, _compile_upstream(source, store.target))
