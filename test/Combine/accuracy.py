# REQUIRES: numpy
# RUN: %python %s
"""Partial sums of narrow floats are wide, so small terms are not all lost."""

import numpy as np

from harness.case import Case
from harness.examples import EXAMPLES
from harness.tools import ToolRunner
from harness.values import ValueType

COUNT = 8192
for scalar, term in [("f16", 1), ("bf16", 1), ("f8E4M3FN", 2**-5), ("f8E5M2", 1)]:
    type_ = ValueType(scalar)
    source = (EXAMPLES / "scatter-add.mlir").read_text().replace("f32", scalar)
    indices = np.arange(COUNT, dtype=np.int32) // 64 % 2
    arguments = [type_.to_file(np.zeros(2)), indices, type_.to_file(np.full(COUNT, term))]
    plain, tuned = (
        ToolRunner("sm_90", flags, seed=0)(Case("", source, arguments, None, 2, 96))[0]
        .view(type_.dtype)
        .astype(np.float64)
        for flags in [["-O0"], []]
    )
    exact = term * COUNT / 2
    assert np.all(plain <= exact / 2), (scalar, plain)
    assert np.allclose(tuned, exact, rtol=0.13 if "f8" in scalar else 0.005), (scalar, tuned)
