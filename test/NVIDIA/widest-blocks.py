# REQUIRES: numpy
# RUN: %python %s
"""A vector takes the fewest instructions that its alignment and mask allow."""

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolRunner


def fewest(lanes, start, size):
    """The aligned blocks that cover `lanes` within `size` places from `start`."""
    inside = lanes & set(range(start, start + size))
    if len(inside) in (0, size):
        return len(inside) // size
    return fewest(lanes, start, size // 2) + fewest(lanes, start + size // 2, size // 2)


body = """%k = vector.load %masks[%c0] : memref<4xi8>, vector<4xi8>
%mask = arith.trunci %k : vector<4xi8> to vector<4xi1>
%v = arith.constant dense<1.0> : vector<4xf32>
atomicx.accumulate add %v, %m[%i] mask(%mask) scope(device) : vector<4xf32>, memref<8xf32>"""
source = module(kernel("%m: memref<8xf32>, %masks: memref<4xi8>, %i: index", body))
runner = ToolRunner("sm_90", [], seed=0)
for offset in range(4):
    for mask in np.int8([[1, 1, 1, 1], [0, 1, 1, 1], [1, 1, 0, 1], [0, 1, 1, 0], [0, 0, 0, 0]]):
        arguments = [np.zeros(8, np.float32), mask, np.int64(offset)]
        memory, _ = runner(Case("", source, arguments, None))
        lanes = set(offset + np.flatnonzero(mask))
        assert memory.tolist() == [at in lanes for at in range(8)]
        assert runner.statistics["global_atomics"] == fewest(lanes, 0, 4) + fewest(lanes, 4, 4)
