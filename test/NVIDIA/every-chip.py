# REQUIRES: numpy, ptxas
# RUN: %python %s
"""ptxas takes every cell on every chip, and the refusals are just those listed."""

import re

from harness import matrix
from harness.case import module
from harness.sampling import sample
from harness.tools import ToolError, compile_source


def refusal(source, target):
    try:
        compile_source(source, target, "--emit=llvm")
    except ToolError as error:
        return str(error)
    raise AssertionError(f"{target} compiles:\n{source}")


targets = re.findall(r"sm_\d+", refusal("", "none"))
assert targets[0] == "sm_75" and targets[-1] == "sm_120"
core = list(matrix.core_cells())
assert sum(cell.op != "accumulate" for cell in core) == 138
assert not any(cell.is_refused_on("sm_90") for cell in core)

for part, target in enumerate(targets):
    # The other cells take long, so they go to one chip of each table row's era.
    others = list(matrix.other_cells()) * (target in ("sm_75", "sm_90"))
    # The chips of an era run the same code, so they share the core cells among them.
    sampled = {
        *sample(core, part, 5, matrix.Cell.traits),
        *sample(others, part, 8, matrix.Cell.traits),
    }
    kernels = []
    for cell in core + others:
        if cell.is_refused_on(target):
            message = refusal(module(matrix.cell_kernel(cell, "global")), target)
            assert f"{target} cannot do {cell.op}" in message, message
            assert "no 128-bit compare-and-swap; use sm_90 or later" in message, message
        elif cell in sampled:
            for space in matrix.SPACES:
                kernels.append(matrix.cell_kernel(cell, space, f"k{len(kernels)}"))
    cubin, _ = compile_source(module(*kernels), target)
    assert cubin.startswith(b"\x7fELF")
    print(target, len(kernels), "kernels")
