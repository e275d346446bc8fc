# RUN: %python %s
"""109 cells compile, the native ones without a loop. The others say what works."""

import re

from harness import matrix, metal
from harness.case import module
from harness.tools import ToolError, compile_source

NATIVE = re.compile(
    r"(rmw|accumulate) ((add|sub) [if]32|(xchg|m..[su]) i32|(and|or|xor) i(1|8|16|32))"
    r"|accumulate ((add|sub) (i64|complex<f32>))"
)
cells = list(matrix.core_cells())
assert sum(c.op != "accumulate" and not c.is_refused_on("metal") for c in cells) == 109

taken = [cell for cell in cells if not cell.is_refused_on("metal")]
kernels = [matrix.cell_kernel(cell, "global", f"k{n}") for n, cell in enumerate(taken)]
texts = metal.check(compile_source(module(*kernels), "metal", "-O0")[0])
for cell, text in zip(taken, texts.values(), strict=True):
    assert not NATIVE.fullmatch(str(cell)) or "cmpxchg" not in text, cell

for cell in cells:
    if cell.is_refused_on("metal"):
        try:
            compile_source(module(matrix.cell_kernel(cell, "global")), "metal")
        except ToolError as error:
            assert re.search(r":\d+:\d+: error: metal3.2 .*has no .*; use \w", str(error)), error
        else:
            raise AssertionError(f"it compiles {cell}")
