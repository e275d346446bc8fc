# REQUIRES: numpy, ptxas
# RUN: %python %s
"""What the simulator runs beside the matrix also gets through the back end."""

from harness.sampling import sample
from harness.suites import SUITES
from harness.tools import compile_source

for suite in ["examples", "functions", "hazards", "programs", "upstream"]:
    for part, target in enumerate(["sm_75", "sm_90"], 1):
        sources = dict.fromkeys(case.source for case in SUITES[suite](target, 1))
        for source in sample(sources, part, 4):
            cubin, _ = compile_source(source, target)
            assert cubin.startswith(b"\x7fELF")
