"""Times atomicx.scatter on the host, beside PyTorch, NumPy, JAX and SciPy."""

import argparse
import os
import re
import sys
from importlib.metadata import version

from .case import Case
from .cases import CASES, held_out
from .contenders import OURS, PEERS, Contender, load
from .machine import bandwidth, cores, restart_with_huge_pages
from .measurement import measure
from .real import UnavailableError
from .report import Report


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmark.scatter", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="a pattern for case names")
    parser.add_argument("--ours", action="store_true", help="time only atomicx")
    parser.add_argument(
        "--held-out", type=int, nargs="?", const=0, metavar="SEED", help="run random cases instead"
    )
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="keep one update in N")
    return parser


def _run(cases: list[Case], contenders: dict[str, Contender], shrink: int) -> bool:
    """Whether all our results were right."""
    report = Report(list(contenders), bandwidth())
    right = True
    for case in cases:
        try:
            problem = case.problem(shrink)
        except UnavailableError as error:
            report.notes.append(f"{case.name} was skipped: {error}")
            continue
        outcome = measure(problem, contenders)
        report.add(case.name, problem, outcome)
        right &= OURS in outcome.entries
    report.finish()
    return right


def main() -> int:
    parser = _parser()
    args = parser.parse_args()
    if args.shrink < 1 or (args.held_out or 0) < 0:
        parser.error("--shrink must be positive, and a seed must not be negative")
    try:
        only = re.compile(args.only)
    except re.error as error:
        parser.error(f"--only: {error}")

    restart_with_huge_pages()
    try:
        from .overheads import OVERHEADS

        contenders = {name: load(name) for name in ([OURS] if args.ours else [OURS, *PEERS])}
    except ImportError as error:
        sys.exit(f"error: {error}; scripts/benchmark-scatter sets everything up")

    cases, overheads = (
        (CASES, OVERHEADS) if args.held_out is None else (held_out(args.held_out), {})
    )
    names = [*(case.name for case in cases), *overheads]
    if not any(map(only.search, names)):
        parser.error(f"no case matches; the cases are {' '.join(names)}")

    packages = ["numpy"] if args.ours else ["torch", "numpy", "jax", "scipy"]
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    # Other work on the machine slows the parallel contenders most.
    print(f"Medians on {cores()} cores, at a load average of {os.getloadavg()[0]:.1f}; {versions}.")
    cases = [case for case in cases if only.search(case.name)]
    right = not cases or _run(cases, contenders, args.shrink)
    for name, run in overheads.items():
        if only.search(name):
            run(contenders)
    return int(not right)


if __name__ == "__main__":
    sys.exit(main())
