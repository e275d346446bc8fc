# REQUIRES: numpy
# RUN: %python %s
"""Real threads race long enough for a plain update to lose some, and no atomic does."""

import os

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolError, ToolRunner

THREADS, TURNS = 4, 1_000_000


def run(type_, dtype, one, update):
    body = f"""%c1 = arith.constant 1 : index
    %turns = arith.constant {TURNS} : index
    %one = {one} : {type_}
    gpu.barrier
    scf.for %i = %c0 to %turns step %c1 {{ {update} }}"""
    source = module(kernel(f"%m: memref<{type_}>", body))
    case = Case("", source, [np.zeros((), dtype)], None, block=THREADS)
    return ToolRunner("cpu", ["-O0"], seed=None)(case)[0]


for type_, dtype, one, step in [
    ("i64", "i8", "arith.constant 1", 1),
    ("f32", "f4", "arith.constant 1.0", 1),
    ("complex<f64>", "c16", "complex.constant [1.0, 2.0]", 1 + 2j),
]:
    update = (
        f"%old = atomicx.rmw add %one, %m[] scope(system) order(relaxed) : {type_}, memref<{type_}>"
    )
    assert run(type_, dtype, one, update) == step * THREADS * TURNS, type_

racy = """%old = atomicx.load %m[] scope(system) order(relaxed) : i64, memref<i64>
%new = arith.addi %old, %one : i64
atomicx.store %new, %m[] scope(system) order(seq_cst) : i64, memref<i64>"""
if len(os.sched_getaffinity(0)) > 1:
    assert any(run("i64", "i8", "arith.constant 1", racy) < THREADS * TURNS for _ in range(50))

null = """%p = llvm.mlir.zero : !llvm.ptr<1>
%old = atomicx.rmw add %one, %p scope(system) order(relaxed) : i64, !llvm.ptr<1>"""
try:
    run("i64", "i8", "arith.constant 1", null)
except ToolError as error:
    assert str(error) == "error: the kernel faulted; pass --simulate to see where\n", error
else:
    raise AssertionError("no fault")
