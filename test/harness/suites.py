"""The suites by name, and the loop that runs one."""

from . import (
    examples,
    exhaustive,
    functions,
    fuzz,
    hazards,
    limits,
    matrix,
    pitfalls,
    plain,
    programs,
    upstream,
    views,
)
from .tools import ToolError

SUITES = {
    "core-global": lambda t, s: matrix.cases(matrix.core_cells(), t, ["global"], s),
    "core-workgroup": lambda t, s: matrix.cases(matrix.core_cells(), t, ["workgroup"], s),
    "other-global": lambda t, s: matrix.cases(matrix.other_cells(), t, ["global"], s),
    "other-workgroup": lambda t, s: matrix.cases(matrix.other_cells(), t, ["workgroup"], s),
    "loop-small": lambda t, s: matrix.cases(matrix.accumulate_cells(), t, ["small"], s),
    "loop-large": lambda t, s: matrix.cases(matrix.accumulate_cells(), t, ["large"], s),
    "programs": programs.cases,
    "random": fuzz.cases,
    "every-8": lambda target, _: exhaustive.cases(["i8", "f8E4M3FN", "f8E5M2"], target),
    "every-16": lambda target, _: exhaustive.cases(["i16", "f16", "bf16"], target),
    "hazards": lambda target, _seed: hazards.cases(target),
    "plain": lambda target, seed: [*plain.cases(), *pitfalls.cases(target), *views.cases(seed)],
    "functions": functions.cases,
    "upstream": lambda _target, seed: upstream.cases(seed),
    "examples": lambda _target, seed: examples.cases(seed),
}


def _run(case, runner, target):
    refusal = limits.expected_refusal(case, target)
    try:
        arrays = runner(case)
    except ToolError as error:
        if refusal and refusal in str(error):
            return
        raise
    assert not refusal, f"it was not refused with '{refusal}'"
    case.check(*arrays)


def run_cases(cases, runner, target):
    """Prints each failure and a summary. Returns whether all, and some, passed."""
    passed = failed = 0
    for case in cases:
        try:
            _run(case, runner, target)
            passed += 1
        except (AssertionError, ToolError) as error:
            failed += 1
            print(f"FAIL {case.name}: {error}", flush=True)
    print(f"{passed} cases right, {failed} wrong")
    return passed > 0 and failed == 0
