# REQUIRES: lavapipe
# RUN: %python %s
"""Under a contention that makes plain accesses lose updates, atomics lose none."""

import os

import numpy as np

from harness import spirv
from harness.case import Case, kernel, module
from harness.tools import ToolRunner

GRID, BLOCK, TURNS = 64, 64, 1024


def total(element, dtype, update, target):
    memref = f"memref<?x{element}>"
    body = f"""%c1 = arith.constant 1 : index
    %turns = arith.constant {TURNS} : index
    scf.for %i = %c0 to %turns step %c1 {{
      %at = arith.andi %t, %c7 : index
      {update.replace("TYPES", f"{element}, {memref}")}
    }}"""
    source = module(kernel(f"%m: {memref}, %one: {element}, %c7: index", body))
    case = Case("stress", source, [np.zeros(8, dtype), dtype(1), np.int64(7)], None, GRID, BLOCK)
    [counts] = ToolRunner(target, [], None)(case)
    return counts.sum()


ALL = GRID * BLOCK * TURNS
RMW = "%old = atomicx.rmw add %one, %m[%at] scope(device) order(relaxed) : TYPES"
ACCUMULATE = "atomicx.accumulate add %one, %m[%at] scope(device) : TYPES"
for target in [spirv.FULL_VULKAN, spirv.LEAST_VULKAN]:
    assert total("i32", np.int32, RMW, target) == ALL
    assert total("f32", np.float32, RMW, target) == ALL
    assert total("i64", np.int64, ACCUMULATE, target) == ALL

# The lanes of a subgroup have an element each, so only other blocks can interfere.
RACY = """%old = atomicx.load %m[%at] scope(device) order(relaxed) : TYPES
%new = arith.addi %old, %one : i32
atomicx.store %new, %m[%at] scope(device) order(relaxed) : TYPES"""
if len(os.sched_getaffinity(0)) > 1:
    assert any(total("i32", np.int32, RACY, spirv.FULL_VULKAN) < ALL for _ in range(20))
