# REQUIRES: numpy
# RUN: %python %s
"""After atomicx-lower, upstream's own conversions finish every cell, and it runs right."""

import re

import numpy as np

from harness import matrix
from harness.case import Pointer, array_of
from harness.sampling import sample
from harness.tools import ToolRunner, call

COMMON = ["--lower-affine", "--convert-scf-to-cf", "--expand-strided-metadata"]
UPSTREAM = {"sm_90": "--convert-gpu-to-nvvm", "gfx942": "--convert-gpu-to-rocdl=chipset=gfx942"}
cells = [*matrix.core_cells(), *matrix.other_cells()]

for start, (target, conversion) in enumerate(UPSTREAM.items()):
    for case in matrix.cases(sample(cells[start::11], 1, 2), target, ["large"], 1):
        passes = [f"--atomicx-lower=target={target}", *COMMON, conversion]
        lowered, _ = call(
            "atomicx-opt", *passes, "--reconcile-unrealized-casts", source=case.source
        )
        case.source = lowered.decode()
        assert not re.search(r"atomicx|unrealized|__nv_|__ocml", case.source), case.name

        # A memref is now its pointer twice, an offset, a size and a stride.
        case.arguments = [
            each
            for array in map(array_of, case.arguments)
            for each in [Pointer(np.zeros(1)), Pointer(array), 0, len(array), 1]
        ]
        case.check(*ToolRunner(target, [], seed=1)(case)[1::2])
