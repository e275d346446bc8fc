# REQUIRES: numpy, ptxas, nvdisasm
# RUN: %python %s
"""What sm_90 really runs, since ptxas can hide a loop in one PTX instruction."""

import re

from harness import matrix, sass
from harness.case import kernel, module
from harness.tools import compile_source


def disassemble(source, *flags):
    cubin, remarks = compile_source(source, "sm_90", "--explain", *flags)
    return sass.disassemble(cubin), re.findall(r"remark: (.*)", remarks)


def accumulate(kind, type_, element, attributes=""):
    memref = f"memref<?x{element}>"
    body = f"""%i = memref.load %indices[%t] : memref<?xindex>
    %v = memref.load %values[%t] : memref<?x{type_}>
    atomicx.accumulate {kind} %v, %m[%i] scope(device) {attributes} : {type_}, {memref}"""
    signature = f"%m: {memref}, %indices: memref<?xindex>, %values: memref<?x{type_}>"
    return disassemble(module(kernel(signature, body)))[0]["k"]


for kind, type_ in [("add", "f32"), ("add", "complex<f32>"), ("maximum", "f32")]:
    atomics = sass.atomics(accumulate(kind, type_, type_))
    assert atomics and all(name.startswith("REDG") for name in atomics), (type_, atomics)

# An index and an i64 are each read whole.
code = accumulate("add", "i64", "i64")
loads = [line for line in code if "LDG" in line]
assert loads and all("LDG.E.64" in line for line in loads), loads

for type_ in ["f16", "bf16"]:
    code = accumulate("add", type_, type_)
    assert sass.can_avoid_cas(code), type_
    assert any(f"REDG.E.ADD.{type_.upper()}x2" in name for name in sass.atomics(code))
assert not sass.can_avoid_cas(accumulate("mul", "f32", "f32"))

for element, lanes in [("f32", 4), ("bf16", 8)]:
    code = accumulate("add", f"vector<{lanes}x{element}>", element, "{alignment = 16}")
    [only] = sass.atomics(code)
    assert only.startswith(f"REDG.E.ADD.{element.upper()}x{lanes}"), only

# --explain speaks of a loop exactly where the machine code cannot avoid one.
cells = [cell for cell in matrix.core_cells() if cell.op != "cmpxchg" and not cell.type.lanes]
for space in matrix.SPACES:
    kernels = [matrix.cell_kernel(cell, space, f"k{i}") for i, cell in enumerate(cells)]
    code, remarks = disassemble(module(*kernels), "-O0")
    for i, (cell, remark) in enumerate(zip(cells, remarks, strict=True)):
        loops = "compare-and-swap loop" in remark
        assert loops != sass.can_avoid_cas(code[f"k{i}"]), (cell, space, remark)
