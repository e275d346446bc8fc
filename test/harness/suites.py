"""The suites by name, and the loop that runs one."""

from . import examples, functions, hazards, matrix, programs, upstream
from .tools import ToolError

SUITES = {
    "core-global": lambda t, s: matrix.cases(matrix.core_cells(), t, ["global"], s),
    "core-workgroup": lambda t, s: matrix.cases(matrix.core_cells(), t, ["workgroup"], s),
    "other-global": lambda t, s: matrix.cases(matrix.other_cells(), t, ["global"], s),
    "other-workgroup": lambda t, s: matrix.cases(matrix.other_cells(), t, ["workgroup"], s),
    "loop-small": lambda t, s: matrix.cases(matrix.accumulate_cells(), t, ["small"], s),
    "loop-large": lambda t, s: matrix.cases(matrix.accumulate_cells(), t, ["large"], s),
    "programs": lambda _target, seed: programs.cases(seed),
    "hazards": lambda _target, _seed: hazards.cases(),
    "functions": functions.cases,
    "upstream": lambda _target, seed: upstream.cases(seed),
    "examples": lambda _target, seed: examples.cases(seed),
}


def run_cases(cases, runner):
    """Prints each failure and a summary. Returns whether all, and some, passed."""
    passed = failed = 0
    for case in cases:
        try:
            case.check(*runner(case))
            passed += 1
        except (AssertionError, ToolError) as error:
            failed += 1
            print(f"FAIL {case.name}: {error}", flush=True)
    print(f"{passed} cases right, {failed} wrong")
    return passed > 0 and failed == 0
