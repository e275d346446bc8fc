# REQUIRES: spirv-val
# RUN: %python %s
"""spirv-val takes the kernels beside the matrix, also with line information."""

from harness import limits, spirv
from harness.sampling import sample
from harness.suites import SUITES

for part, target in enumerate([spirv.FULL_VULKAN, "opencl+int64_atomics+float_add+f64"], 1):
    for suite in ["programs", "hazards", "plain", "functions", "examples"]:
        for case in sample(SUITES[suite](target, 1), part, 3):
            if not limits.expected_refusal(case, target):
                spirv.compile_valid(case.source, target)

for target in ["vulkan", "opencl"]:
    for case in SUITES["examples"](target, 1):
        if not limits.expected_refusal(case, target):
            assert "OpLine" in spirv.compile_valid(case.source, target, "--line-info")
