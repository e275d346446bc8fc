# RUN: %python %s
"""Each limit of docs/tools.md is refused in words that name it."""

import numpy as np

from harness.case import Case, kernel, module
from harness.raises import raises
from harness.tools import ToolError, ToolRunner, compile_source

LOCAL = "memref<70000xi8, #gpu.address_space<workgroup>>"
for target in ["sm_90", "gfx942", "vulkan", "opencl", "metal", "cpu"]:
    for words, lanes in [("up to 1024 lanes", 1025), ("up to 65536 elements", 1 << 24)]:
        body = f"""%v = arith.constant dense<1> : vector<{lanes}xi32>
        atomicx.accumulate add %v, %m[%t] scope(device) : vector<{lanes}xi32>, memref<?xi32>"""
        with raises(ToolError, words):
            compile_source(module(kernel("%m: memref<?xi32>", body)), target, "--block=1")

    body = f"atomicx.accumulate add %v, %local[%t] scope(workgroup) : i8, {LOCAL}"
    source = module(kernel("%v: i8", body, workgroup=f"%local: {LOCAL}"))
    with raises(ToolError, r"\d bytes of workgroup memory"):
        compile_source(source, target, "--block=1", "--emit=asm")

for depth in [990, 5000]:
    body = "// [[[\n" + "scf.if %c {" * depth + 'gpu.printf "{{{"' + "}" * depth
    source = module(kernel("%c: i1", body))
    if depth < 1000:
        assert b"vprintf" in compile_source(source, "sm_90", "--emit=asm")[0]
        continue
    with raises(ToolError, "brackets may nest 1000 deep"):
        compile_source(source, "sm_90", "--emit=asm")

FOREVER = """scf.while (%n = %c0) : (index) -> index {
  %more = arith.cmpi ne, %n, %end : index
  scf.condition(%more) %n : index
} do {
^bb0(%n: index):
  memref.store %n, %m[] : memref<index>
  atomicx.fence scope(device) order(seq_cst)
  %next = arith.addi %n, %step : index
  scf.yield %next : index
}"""
source = module(kernel("%m: memref<index>, %end: index, %step: index", FOREVER))
for target, words, grid, block, flags in [
    ("sm_90", "grid's size in x is 2147483648", 2**31, 1, []),
    ("gfx942", "number of threads in x", 2**22, 1024, []),
    ("sm_90", "more threads than the simulator's 1000000000 steps", 2**30, 32, []),
    ("sm_90", "has not ended after 1000 steps", 1, 1, ["--max-steps=1000"]),
]:
    case = Case("", source, [np.zeros((), np.int64), 1, 2], None, grid, block, flags)
    with raises(ToolError, words):
        ToolRunner(target, [], seed=0)(case)
