# REQUIRES: numpy
# RUN: %python %s %t
"""No cell calls libatomic or takes a lock."""

import re
import sys
from pathlib import Path

from harness import matrix
from harness.case import module
from harness.tools import call, compile_source

cells = [*matrix.core_cells(), *matrix.other_cells()]
source = module(*(matrix.cell_kernel(cell, "global", f"k{i}") for i, cell in enumerate(cells)))
for target in ["cpu", "aarch64", "aarch64+lse"]:
    Path(sys.argv[1]).write_bytes(compile_source(source, target)[0])
    needs = (
        call("llvm-nm", "--undefined-only", "--just-symbol-name", sys.argv[1])[0].decode().split()
    )
    assert "atomicxCoordinate" in needs
    allowed = r"atomicxCoordinate|__(extendhfsf2|truncsfhf2)|f(min|max)f?"
    assert all(re.fullmatch(allowed, name) for name in needs), (target, needs)
