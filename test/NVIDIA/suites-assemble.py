# REQUIRES: numpy, ptxas
# RUN: %python %s
"""What the simulator runs beside the matrix also gets through the back end."""

from harness.suites import SUITES
from harness.tools import compile_source

for suite in ["examples", "functions", "hazards", "programs", "upstream"]:
    for target in ["sm_75", "sm_90"]:
        for source in {case.source for case in SUITES[suite](target, 1)}:
            cubin, _ = compile_source(source, target)
            assert cubin.startswith(b"\x7fELF")
