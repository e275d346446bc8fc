# REQUIRES: numpy
# RUN: %python %s
"""Upstream's vector accesses take a byte for each i1."""

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolRunner

M, V, AT = "memref<?xi1>", "vector<4xi1>", "vector<4xindex>"
PLAIN = f"""%v = vector.load %from[%c0] : {M}, {V}
vector.store %v, %to[%c0] : {M}, {V}"""
TRANSFER = f"""%v = vector.transfer_read %from[%c0], %false {{in_bounds = [true]}} : {M}, {V}
vector.transfer_write %v, %to[%c0] {{in_bounds = [true]}} : {V}, {M}"""
MASKED = f"""%v = vector.maskedload %from[%c0], %on, %on : {M}, {V}, {V} into {V}
vector.maskedstore %to[%c0], %on, %v : {M}, {V}, {V}"""
PACKED = f"""%v = vector.expandload %from[%c0], %on, %on : {M}, {V}, {V} into {V}
vector.compressstore %to[%c0], %on, %v : {M}, {V}, {V}"""
INDEXED = f"""%at = vector.step : {AT}
%v = vector.gather %from[%c0] [%at], %on, %on : {M}, {AT}, {V}, {V} into {V}
vector.scatter %to[%c0] [%at], %on, %v : {M}, {AT}, {V}, {V}"""
PRELUDE = f"""%false = arith.constant false
%on = arith.constant dense<[true, true, false, true]> : {V}
"""

bits = np.array([0, 1, 1, 1, 1], bool)
for target in ["sm_90", "gfx942", "cpu"]:
    for body, expected in [
        (PLAIN, [0, 1, 1, 1, 0]),
        (TRANSFER, [0, 1, 1, 1, 0]),
        (MASKED, [0, 1, 0, 1, 0]),
        (PACKED, [0, 1, 1, 0, 0]),
        (INDEXED, [0, 1, 0, 1, 0]),
    ]:
        source = module(kernel(f"%from: {M}, %to: {M}", PRELUDE + body))
        _, result = ToolRunner(target, [], seed=1)(Case("", source, [bits, bits & False], None))
        assert result.view(np.uint8).tolist() == expected, (target, body, result)
