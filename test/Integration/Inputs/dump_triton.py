"""Writes the two .ll files beside it. It needs Triton 3.6, but no GPU."""

import os
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def scatter(out, indices, values, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    on = at < count
    tl.atomic_add(out + tl.load(indices + at, on), tl.load(values + at, on), on, sem="relaxed")


os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
types = {"out": "*fp16", "indices": "*i32", "values": "*fp16", "count": "i32", "BLOCK": "constexpr"}
for target in [GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)]:
    kernel = triton.compile(triton.compiler.ASTSource(scatter, types, {"BLOCK": 256}), target)
    Path(__file__).with_name(f"triton-{target.backend}.ll").write_text(kernel.asm["llir"])
