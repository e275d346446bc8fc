"""Times the kernels in examples/ beside their peers, on a GPU."""

import argparse
import math
import re
import sys
from pathlib import Path

from harness.cubins import Store
from harness.tools import ToolError

from .compilation import compile_all
from .distributions import DEFAULT_DISTRIBUTIONS, DISTRIBUTIONS
from .problems import Case
from .results import PEERS, UNOPTIMIZED
from .workloads import WORKLOADS


def size(text: str) -> int:
    count = 1 << int(text[2:]) if text.startswith("2^") else int(text)
    # The peers' kernels index in 32 bits.
    if not 1 << 12 <= count <= 1 << 29:
        raise argparse.ArgumentTypeError("a size is from 2^12 to 2^29")
    return count


def main() -> int:
    others = [UNOPTIMIZED, *PEERS]
    parser = argparse.ArgumentParser(prog="python -m benchmark", description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--compile-to", type=Path, help="only fill a folder with cubins")
    mode.add_argument("--cubins", type=Path, help="run on the GPU, with such a folder")
    parser.add_argument("--target", default="sm_90")
    parser.add_argument("--json", type=Path, help="a file for all the figures")
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for workloads")
    parser.add_argument("--size", type=size, nargs="+", default=[1 << 26, 1 << 16])
    parser.add_argument(
        "--distribution", choices=DISTRIBUTIONS, nargs="+", default=DEFAULT_DISTRIBUTIONS
    )
    parser.add_argument("--peers", choices=others, nargs="*", default=others)
    parser.add_argument(
        "--minutes", type=float, default=math.inf, help="start no case after so many"
    )
    args = parser.parse_args()

    workloads = [workload for workload in WORKLOADS if args.only.search(workload.name)]
    cases = [
        case
        for count in args.size
        for distribution in args.distribution
        for workload in workloads
        if (case := Case(workload, distribution, count)).exists()
    ]
    if not cases:
        parser.error(f"no case matches; the workloads are {' '.join(w.name for w in WORKLOADS)}")

    if args.compile_to:
        try:
            compile_all(workloads, Store(args.compile_to, args.target))
        except (OSError, ToolError) as error:
            sys.exit(f"error: cannot compile: {error}")
        return 0

    if not args.cubins.is_dir():
        parser.error(f"{args.cubins} is not a folder; fill it with --compile-to")
    try:
        import torch
    except ImportError as error:
        sys.exit(f"error: the benchmark needs PyTorch: {error}")
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no CUDA device")
    from .run import run

    return int(not run(cases, args.peers, Store(args.cubins, args.target), args.json, args.minutes))


if __name__ == "__main__":
    sys.exit(main())
