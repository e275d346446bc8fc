# REQUIRES: numpy
# RUN: %python %s
"""gpu.shuffle in each mode, at widths that fill a subgroup and that do not."""

import itertools

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolRunner

SOURCES = {
    "xor": lambda lanes: lanes ^ 3,
    "up": lambda lanes: lanes - 3,
    "down": lambda lanes: lanes + 3,
    "idx": lambda lanes: np.full_like(lanes, 3),
}
TYPES = {"i32": np.int32, "f16": np.float16, "i64": np.int64}

for target, (mode, source_of), width, (type_, dtype) in itertools.product(
    ["sm_90", "gfx942", "gfx1100"], SOURCES.items(), [5, 16, 32], TYPES.items()
):
    body = f"""%offset = arith.constant 3 : i32
    %width = arith.constant {width} : i32
    %x = memref.load %m[%t] : memref<?x{type_}>
    %y, %ok = gpu.shuffle {mode} %x, %offset, %width : {type_}
    memref.store %y, %m[%t] : memref<?x{type_}>
    memref.store %ok, %valid[%t] : memref<?xi1>"""
    source = module(kernel(f"%m: memref<?x{type_}>, %valid: memref<?xi1>", body))
    values = (np.arange(width) * (2**33 + 1 if type_ == "i64" else 1) + 1).astype(dtype)
    case = Case("", source, [values, np.zeros(width, bool)], None, block=width)
    moved, valid = ToolRunner(target, [], seed=1)(case)
    lanes = source_of(np.arange(width))
    where = (target, mode, width, type_)
    assert np.array_equal(valid, (lanes >= 0) & (lanes < width)), where
    assert np.array_equal(moved[valid], values[lanes[valid]]), where

# A vector moves a word at a time.
V = "vector<2xi16>"
body = f"""%offset = arith.constant 1 : i32
%width = arith.constant 4 : i32
%x = memref.load %m[%t] : memref<?x{V}>
%y, %ok = gpu.shuffle xor %x, %offset, %width : {V}
memref.store %y, %m[%t] : memref<?x{V}>"""
values = np.arange(8, dtype=np.int16).reshape(4, 2)
for target in ["sm_90", "gfx942"]:
    case = Case("", module(kernel(f"%m: memref<?x{V}>", body)), [values], None, block=4)
    assert np.array_equal(ToolRunner(target, [], seed=1)(case)[0], values[[1, 0, 3, 2]]), target
