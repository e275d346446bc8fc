# REQUIRES: spirv-val
# RUN: %python %s
"""spirv-val takes every cell, with just the capabilities that it needs. The rest are refused."""

import re

from harness import matrix, spirv
from harness.case import module
from harness.sampling import sample
from harness.tools import ToolError, compile_source

core = list(matrix.core_cells())
for part, (target, count) in enumerate(spirv.EXACT_CELLS.items(), 1):
    kernels = []
    for cell in sample([*core, *matrix.other_cells()], part, 4, matrix.Cell.traits):
        if not cell.is_refused_on(target):
            spaces = matrix.SPACES + ["large"] * (cell.op == "accumulate")
            kernels += [
                matrix.cell_kernel(cell, space, f"k{len(kernels)}{space}") for space in spaces
            ]
            continue
        try:
            compile_source(module(matrix.cell_kernel(cell, "global")), target, "--block=64")
        except ToolError as error:
            assert re.search(f"cannot do {cell.op}.*: it has no |has no f64", str(error)), error
        else:
            raise AssertionError(f"{target} compiles {cell}")
    assert sum(c.op != "accumulate" and not c.is_refused_on(target) for c in core) == count
    for start in range(0, len(kernels), 50):
        spirv.compile_valid(module(*kernels[start : start + 50]), target)

DEVICE_FUNCTION = """func.func @bump(%m: memref<f16>, %v: f16) {
  atomicx.accumulate add %v, %m[] scope(device) : f16, memref<f16>
  return
}"""
assert 'LinkageAttributes "bump" Export' in spirv.compile_valid(module(DEVICE_FUNCTION), "opencl")

# The validator finds a capability that is missing. This finds one too many.
BASIC = {"Shader", "Int64", "VulkanMemoryModel", "VulkanMemoryModelDeviceScope"}
FLOAT = {"SignedZeroInfNanPreserve", "RoundingModeRTE"}
for name, more in [
    ("rmw add i32", set()),
    ("rmw add i64", {"Int64Atomics"}),
    ("rmw mul f32", FLOAT),
    ("accumulate add f32", FLOAT | {"AtomicFloat32AddEXT"}),
    ("rmw xor i16", {"StorageBuffer16BitAccess"}),
]:
    [cell] = [cell for cell in core if str(cell) == name]
    text = spirv.compile_valid(module(matrix.cell_kernel(cell, "global")), spirv.FULL_VULKAN, "-O0")
    found = set(re.findall(r"OpCapability (\w+)", text))
    assert found == BASIC | more, (name, found)
