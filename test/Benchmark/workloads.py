# RUN: %python %s
"""Each workload's kernel gives its reference, which an untouched output does not."""

import numpy as np

from benchmark.compilation import source_for
from benchmark.distributions import DEFAULT_DISTRIBUTIONS, DISTRIBUTIONS
from benchmark.problems import Case
from benchmark.workloads import WORKLOADS
from harness.case import Case as Launch
from harness.tools import ToolRunner
from harness.values import bits

SIZE = 4096


def simulate(source, problem):
    arrays = problem.outputs + problem.inputs
    arguments = [bits(array) if array.dtype.kind == "V" else array for array in arrays]
    results = ToolRunner("sm_90", [], seed=1)(Launch("", source, arguments, None, 3, 128))
    return [result.view(out.dtype) for result, out in zip(results, problem.outputs, strict=False)]


for workload in WORKLOADS:
    for distribution in DEFAULT_DISTRIBUTIONS:
        case = Case(workload, distribution, SIZE)
        if not case.exists():
            continue
        exact, timed = case.problems()
        assert exact.error(simulate(workload.source, exact)) == 0, case
        assert not np.array_equal(exact.outputs[0], exact.expected), case
        if distribution != "uniform":
            continue
        assert timed.error(timed.outputs) > 1e-5, case
        tolerance = 1e-2 if workload.dtype.itemsize == 2 else 1e-6
        assert timed.error(simulate(workload.source, timed)) < tolerance, case
        # atomicx imports upstream's ops, so it can check the translation to them.
        if source := source_for("upstream", workload):
            assert "atomicx" not in source
            assert exact.error(simulate(source, exact)) == 0, case

for name, draw in DISTRIBUTIONS.items():
    indices = draw(np.random.default_rng(0), 1001, 256)
    assert indices.shape == (1001,) and indices.dtype == np.int32, name
    assert 0 <= indices.min() <= indices.max() < 256, name
