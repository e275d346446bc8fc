# REQUIRES: clang, ptxas, llvm-14, numpy
# RUN: rm -rf %t && mkdir %t && ln -s %root/examples %t/examples && ln -s %build %t/build
# RUN: cd %t && %python %s %root/docs/integration.md
"""Runs the commands of the page, and checks what they made."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from harness import metal
from harness.case import Case, Pointer
from harness.tools import ToolRunner

commands = re.findall(r"```sh\n(.*?)```", Path(sys.argv[1]).read_text(), re.S)
subprocess.run(
    ["bash", "-euo", "pipefail", "-c", "".join(commands)], check=True, stdout=subprocess.DEVNULL
)

for name, wanted, unwanted in [
    ("nvvm.mlir", "red.relaxed.gpu.global.add.f32", "__nv_"),
    ("rocdl.mlir", 'llvm.atomicrmw fadd .* syncscope."agent". monotonic', "unrealized|__ocml"),
    ("spirv.mlir", "spirv.module @__spv__kernels", "gpu.module"),
    ("driver.mlir", r"@peak\(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64\)", "atomicx"),
    ("client.txt", "total: 1920", "error"),
    ("cuda.ptx", "atom.acquire.sys.global.cas.b32", r"atom\.global"),
]:
    text = Path(name).read_text()
    assert re.search(wanted, text) and not re.search(unwanted, text), (name, text)
assert Path("hip.hsaco").read_bytes().startswith(b"\x7fELF")
metal.check(Path("scatter.metal").read_bytes())


def run(name, target, arguments, grid=1):
    case = Case(name, Path(name).read_text(), arguments, None, grid, 64)
    return ToolRunner(target, [], seed=1)(case)


bins = np.random.default_rng(0).integers(0, 5, 100, np.int32)
for name, target in [("cuda.mlir", "sm_90"), ("hip.mlir", "gfx942")]:
    arrays = np.zeros(5, np.float16), np.uint32([0x0F]), bins
    sums, flag, _ = run(name, target, list(map(Pointer, arrays)))
    assert sums.tolist() == np.bincount(bins[:64]).tolist() and flag == 0xFFFFFF0F

values = np.float32(range(64))
peaks, _ = run(
    "driver.mlir", "gfx942", [Pointer(np.zeros(8, "f2")), Pointer(values.astype("f2")), 3]
)
assert peaks.tolist() == [0, 0, 0, 63, 0, 0, 0, 0]

ones = np.ones(100, np.float32)
for target in ["sm_90", "gfx942", "metal"]:
    *_, result = run("launch.mlir", target, [bins, 64, ones, np.zeros(5, np.float32)], grid=2)
    assert result.tolist() == np.bincount(bins).tolist()
