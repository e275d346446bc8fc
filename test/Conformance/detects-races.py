# RUN: %python %s
"""The matrix must fail once a compare-and-swap loop stops retrying."""

import dataclasses
import re

from harness import matrix
from harness.tools import ToolRunner, call

runner = ToolRunner("sm_90", [], seed=1)
cells = [cell for cell in matrix.core_cells() if cell.kind == "mul"]
for case in matrix.cases(cells, "sm_90", ["global"], seed=1):
    passes = ["--lower-affine", "--atomicx-legalize=target=sm_90"]
    legalized = call("atomicx-opt", *passes, source=case.source)[0].decode()
    case.check(*runner(dataclasses.replace(case, source=legalized)))

    never = r"%never = arith.constant false\nscf.condition(%never)"
    broken = re.sub(r"scf\.condition\(%\w+\)", never, legalized)
    assert broken != legalized
    try:
        case.check(*runner(dataclasses.replace(case, source=broken)))
    except AssertionError:
        continue
    raise SystemExit(f"{case.name} passes without retries")
