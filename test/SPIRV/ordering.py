# REQUIRES: spirv-val
# RUN: %python %s
"""Each op has the scope and the semantics that the specifications give its order."""

import itertools
import re

from harness import spirv
from harness.case import kernel, module
from harness.tools import ToolError

SCOPES = {"thread": 2, "subgroup": 2, "workgroup": 2, "cluster": 1, "device": 1, "system": 0}
ORDERS = {"relaxed": 0, "acquire": 0x2, "release": 0x4, "acq_rel": 0x8, "seq_cst": 0x10}
UNIFORM, WORKGROUP, CROSS_WORKGROUP, AVAILABLE, VISIBLE = 0x40, 0x100, 0x200, 0x2000, 0x4000
TYPES = ": i32, memref<i32>"
# The op, the orders that it lacks, and its instruction.
OPS = [
    (f"%a = atomicx.rmw add %v, %m[] @) {TYPES}", [], "AtomicIAdd"),
    (f"%a:2 = atomicx.cmpxchg %v, %v, %m[] @, relaxed) {TYPES}", [], "AtomicCompareExchange"),
    (f"%a = atomicx.load %m[] @) {TYPES}", ["release", "acq_rel"], "AtomicLoad"),
    (f"atomicx.store %v, %m[] @) {TYPES}", ["acquire", "acq_rel"], "AtomicExchange"),
    ("atomicx.fence @)", ["relaxed"], "MemoryBarrier"),
]


def semantics(order, target):
    if order == "relaxed":
        return 0
    if target == "opencl":
        return ORDERS[order] | WORKGROUP | CROSS_WORKGROUP
    publishes = AVAILABLE * (order != "acquire") | VISIBLE * (order != "release")
    return ORDERS[order] | WORKGROUP | UNIFORM | publishes


for target, (op, lacks, instruction), scope, order in itertools.product(
    ["vulkan", "opencl"], OPS, SCOPES, ORDERS
):
    if order in lacks:
        continue
    body = op.replace("@", f"scope({scope}) order({order}")
    is_refused = target == "vulkan" and (scope == "system" or order == "seq_cst")
    try:
        text = spirv.compile_valid(module(kernel("%m: memref<i32>, %v: i32", body)), target, "-O0")
    except ToolError as error:
        assert is_refused and re.search("no (system scope|seq_cst)", str(error)), error
        continue
    assert not is_refused, body
    [(name, operands)] = re.findall(r"Op(Atomic\w+|MemoryBarrier) (.*)", text)
    numbers = [int(number) for number in re.findall(r"%uint_(\d+)", operands)]
    assert (name, *numbers[:2]) == (instruction, SCOPES[scope], semantics(order, target)), (
        body,
        operands,
    )

# Only accesses that are marked so take part in Vulkan's availability and visibility.
COPY = "%x = memref.load %m[%c0] : memref<2xi32>\nmemref.store %x, %m[%t] : memref<2xi32>"
text = spirv.compile_valid(module(kernel("%m: memref<2xi32>", COPY)), "vulkan")
assert re.findall(r"Op(Load|Store) .* NonPrivatePointer", text) == ["Load", "Store"], text
