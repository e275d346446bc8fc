"""Litmus tests of the memory model, on a device or in the simulator.

Two blocks run each trial on fresh locations, and keep in step with each other. A test must never
give its forbidden outcome. It has two twins, which may: one with relaxed orders shows what the
machine reorders, and one with a pair of ops swapped shows that the trials overlap enough to see it.
"""

import argparse
import sys

import numpy as np

from .case import Case, kernel, module
from .tools import ToolRunner

# The two threads' ops, and what their loads may not give, in the order that they are listed.
TESTS = {
    "message passing": (
        [("store", "x", "relaxed"), ("store", "y", "release")],
        [("load", "y", "acquire"), ("load", "x", "relaxed")],
        [1, 0],
    ),
    "message passing with fences": (
        [("store", "x", "relaxed"), ("fence", "", "release"), ("store", "y", "relaxed")],
        [("load", "y", "relaxed"), ("fence", "", "acquire"), ("load", "x", "relaxed")],
        [1, 0],
    ),
    "store buffering": (
        [("store", "x", "seq_cst"), ("load", "y", "seq_cst")],
        [("store", "y", "seq_cst"), ("load", "x", "seq_cst")],
        [0, 0],
    ),
    "load buffering": (
        [("load", "x", "acquire"), ("store", "y", "release")],
        [("load", "y", "acquire"), ("store", "x", "release")],
        [1, 1],
    ),
    "coherence": (
        [("store", "x", "relaxed")],
        [("load", "x", "relaxed"), ("pause", "", ""), ("load", "x", "relaxed")],
        [1, 0],
    ),
}
# Each location has a cache line of its own.
SPACING = 16
ATOMIC = "scope(device) order({}) : i32, memref<?xi32>"


def _thread(ops, first_result, twin):
    lines, results = [], []
    for op, location, order in ops:
        if op == "fence":
            lines.append(f"atomicx.fence scope(device) order({order})" * (twin != "relaxed"))
            continue
        if op == "pause":
            lines.append(f"%pause = atomicx.rmw add %one, %y[%at] {ATOMIC.format('relaxed')}")
            continue
        rest = ATOMIC.format("relaxed" if twin == "relaxed" else order)
        if op == "store":
            lines.append(f"atomicx.store %one, %{location}[%at] {rest}")
        else:
            results.append(first_result + len(results))
            lines.append(f"%r{results[-1]} = atomicx.load %{location}[%at] {rest}")
    lines = lines[::-1] if twin == "swapped" else lines
    lines += [f"memref.store %r{n}, %results[%c{n}, %i] : memref<2x?xi32>" for n in results]
    return "\n".join(lines), first_result + len(results)


def _source(first, second, twin):
    first_text, loads = _thread(first, 0, twin)
    second_text, _ = _thread(second, loads, twin)
    relaxed = ATOMIC.format("relaxed")
    body = f"""%c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %patience = arith.constant 2000 : i32
    %spacing = arith.constant {SPACING} : index
    %trials = memref.dim %results, %c1 : memref<2x?xi32>
    %is_first = arith.cmpi eq, %t, %c0 : index
    %own = arith.muli %t, %spacing : index
    %other = arith.xori %own, %spacing : index
    scf.for %i = %c0 to %trials step %c1 {{
      %at = arith.muli %i, %spacing : index
      %trial = arith.index_cast %i : index to i32
      atomicx.store %trial, %progress[%own] {relaxed}
      // The wait is bounded, since nothing promises that both blocks run at once.
      %waited = scf.while (%turns = %one) : (i32) -> i32 {{
        %theirs = atomicx.load %progress[%other] {relaxed}
        %behind = arith.cmpi slt, %theirs, %trial : i32
        %patient = arith.cmpi slt, %turns, %patience : i32
        %waits = arith.andi %behind, %patient : i1
        %more = arith.addi %turns, %one : i32
        scf.condition(%waits) %more : i32
      }} do {{
      ^bb0(%next: i32):
        scf.yield %next : i32
      }}
      scf.if %is_first {{ {first_text} }} else {{ {second_text} }}
    }}"""
    buffers = ", ".join(f"%{name}: memref<?xi32>" for name in ["x", "y", "progress"])
    return module(kernel(f"%results: memref<2x?xi32>, {buffers}", body))


def count_forbidden(runner, test, twin, trials):
    first, second, forbidden = TESTS[test]
    locations = np.zeros(trials * SPACING, np.int32)
    arguments = [np.zeros((2, trials), np.int32), locations, locations, locations[: 2 * SPACING]]
    results, *_ = runner(Case(test, _source(first, second, twin), arguments, None, grid=2))
    return int(np.equal(results.T, forbidden).all(axis=1).sum())


def main():
    parser = argparse.ArgumentParser(prog="python -m harness.litmus", description=__doc__)
    parser.add_argument("--target", default="sm_90")
    parser.add_argument("--device", action="store_true", help="run on the real device")
    parser.add_argument("--trials", type=int, default=200_000)
    args = parser.parse_args()
    runner = ToolRunner(args.target, [], None if args.device else 1)

    print(f"forbidden outcomes in {args.trials} trials: as written, relaxed, swapped")
    violations = 0
    for test, (first, _, _) in TESTS.items():
        if args.target.startswith("vulkan") and first[0][2] == "seq_cst":
            # Vulkan has no order that forbids it, so only the twins can run.
            print(f"{test}: refused, {count_forbidden(runner, test, 'relaxed', args.trials)}")
            continue
        counts = [count_forbidden(runner, test, t, args.trials) for t in ["", "relaxed", "swapped"]]
        print(f"{test}: {', '.join(map(str, counts))}")
        violations += counts[0]
    sys.exit(violations > 0)


if __name__ == "__main__":
    main()
