"""Runs suites in the simulator or on a device."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from .cubins import CubinRunner, Store
from .limits import expected_refusal
from .mac import MacRunner
from .metal import CheckingRunner
from .qemu import QemuRunner
from .sampling import sample
from .suites import SUITES, run_cases
from .tools import ToolRunner


def fraction(text):
    part, parts = map(int, text.split("/"))
    if not 1 <= part <= parts:
        raise ValueError(text)
    return part, parts


parser = argparse.ArgumentParser(prog="python -m harness", description=__doc__)
parser.add_argument("suites", nargs="+", choices=["all", *SUITES])
parser.add_argument("--target", default="sm_90")
parser.add_argument("--seed", type=int, default=1, help="for the inputs and the schedule")
parser.add_argument("--seeds", type=int, default=1, help="how many, from --seed on")
parser.add_argument("--only", default="", help="a pattern for the names of the cases")
parser.add_argument(
    "--sample",
    type=fraction,
    default="1/1",
    metavar="K/N",
    help="run only the Kth of N parts, unless ATOMICX_FULL_TESTS is set",
)
parser.add_argument("--program", default="atomicx-run", help="which build of atomicx-run to use")
parser.add_argument("-O0", dest="flags", action="append_const", const="-O0", default=[])
parser.add_argument(
    "--assume-device-local", dest="flags", action="append_const", const="--assume-device-local"
)
mode = parser.add_mutually_exclusive_group()
mode.add_argument("--device", action="store_true", help="run on the real device")
mode.add_argument("--qemu", action="store_true", help="run an AArch64 target under qemu")
mode.add_argument("--compile-to", type=Path, help="only fill a folder with binaries")
mode.add_argument("--cubins", type=Path, help="run such a folder on the GPU")
mode.add_argument("--metallibs", type=Path, help="run such a folder on a Mac")
args = parser.parse_args()

cases = (
    replace(case, traits=(suite, *case.traits))
    for suite in (SUITES if "all" in args.suites else args.suites)
    for seed in range(args.seed, args.seed + args.seeds)
    for case in SUITES[suite](args.target, seed)
    if re.search(args.only, case.name)
)
cases = sample(cases, *args.sample, lambda case: case.traits)

if args.compile_to:
    store = Store(args.compile_to, args.target)
    cases = (case for case in cases if not expected_refusal(case, args.target))
    jobs = [(case.source, flags + case.flags) for case in cases for flags in [[], ["-O0"]]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda job: store.add(*job), jobs))
    sys.exit()

if args.cubins:
    runner = CubinRunner(Store(args.cubins, args.target), args.flags)
elif args.metallibs:
    cases = (case for case in cases if not expected_refusal(case, args.target))
    runner = MacRunner(Store(args.metallibs, args.target), args.flags)
elif args.target.startswith("metal") and not args.device:
    runner = CheckingRunner(args.target, args.flags, args.seed, args.program)
elif args.qemu:
    runner = QemuRunner(args.target, args.flags)
else:
    runner = ToolRunner(args.target, args.flags, None if args.device else args.seed, args.program)
sys.exit(0 if run_cases(cases, runner, args.target) else 1)
