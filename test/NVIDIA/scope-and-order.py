# REQUIRES: numpy, ptxas
# RUN: %python %s
"""Every op states its scope and order in PTX, as NVIDIA maps them from C++."""

import itertools
import re

from harness.case import kernel, module
from harness.tools import compile_source

SCOPES = {
    "thread": "cta",
    "subgroup": "cta",
    "workgroup": "cta",
    "cluster": "cluster",
    "device": "gpu",
    "system": "sys",
}
ORDERS = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
TYPES = ": i32, memref<i32>"
# The op, its orders, and its instruction.
OPS = [
    (f"%a = atomicx.rmw add %v, %m[] @) {TYPES}", ORDERS, "atom.@.global.add.u32"),
    (f"%a:2 = atomicx.cmpxchg %v, %v, %m[] @, relaxed) {TYPES}", ORDERS, "atom.@.global.cas.b32"),
    (f"%a = atomicx.load %m[] @) {TYPES}", ["relaxed", "acquire", "seq_cst"], "ld.@.global.b32"),
    (f"atomicx.store %v, %m[] @) {TYPES}", ["relaxed", "release", "seq_cst"], "st.@.global.b32"),
    ("atomicx.fence @)", ORDERS[1:], "fence.@"),
]


def expected(instruction, scope, order, target):
    is_old = int(target[3:]) < 90
    scope = "gpu" if scope == "cluster" and is_old else SCOPES[scope]
    is_fence = instruction.startswith("fence")
    if order == "seq_cst":
        rest = "relaxed" if instruction.startswith("st") else "acquire"
        return [f"fence.sc.{scope}", instruction.replace("@", f"{rest}.{scope}")][: 2 - is_fence]
    if is_fence and is_old:
        order = "acq_rel"
    return [instruction.replace("@", f"{order}.{scope}")]


for target in [f"sm_{chip}" for chip in [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120]]:
    kernels, wanted = [], []
    for op, orders, instruction in OPS:
        for scope, order in itertools.product(SCOPES, orders):
            body = op.replace("@", f"scope({scope}) order({order}")
            kernels.append(kernel("%m: memref<i32>, %v: i32", body, f"k{len(kernels)}"))
            wanted.append(expected(instruction, scope, order, target))
    ptx, _ = compile_source(module(*kernels), target, "-O0", "--emit=asm")
    bodies = ptx.decode().split(".entry")[1:]
    for source, body, instructions in zip(kernels, bodies, wanted, strict=True):
        found = re.findall(r"\t((?:atom|red|fence|membar|ld(?!\.param)|st)\.[\w.]+)", body)
        assert found == instructions, (target, source, found)
    compile_source(module(*kernels), target)
