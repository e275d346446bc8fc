"""Times compiling, through each interface and beside mlir-opt, at several sizes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.case import kernel, module

TARGETS = ["sm_90", "gfx942", "vulkan", "opencl", "metal", "cpu"]
# Real modules are many small kernels, or a few unrolled ones.
PER_KERNEL = 100
OURS = """%old{n} = atomicx.rmw {kind} %x{n}, %m[%i{n}] scope(device) order(relaxed)
: i32, memref<?xi32>"""
THEIRS = "%old{n} = memref.atomic_rmw {kind}i %x{n}, %m[%i{n}] : (i32, memref<?xi32>) -> i32"
# What takes the same input to the same assembly.
UPSTREAM = {
    "sm_90": [
        "--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_90 cubin-features=+ptx86 "
        "cubin-format=isa opt-level=3"
    ],
    "gfx942": [
        "--rocdl-attach-target=chip=gfx942 O=3",
        "--convert-gpu-to-rocdl=chipset=gfx942",
        "--reconcile-unrealized-casts",
        "--gpu-module-to-binary=format=isa",
    ],
}
PYTHON = """import atomicx, pathlib, sys
atomicx.compile(pathlib.Path(sys.argv[1]), sys.argv[2], block=64).asm"""


def make_source(count: int, per_kernel: int, template: str) -> str:
    def make_op(n: int) -> str:
        return f"""%i{n} = memref.load %at[%thread, %c{n}] : memref<?x?xindex>
        %x{n} = arith.index_cast %i{n} : index to i32
        {template.format(n=n, kind=["add", "and", "or"][n % 3])}"""

    size = min(count, per_kernel)
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(1, size))
    body = "%thread = gpu.thread_id x\n" + constants + "\n".join(map(make_op, range(size)))
    signature = "%m: memref<?xi32>, %at: memref<?x?xindex>"
    return str(module(*(kernel(signature, body, f"k{n}") for n in range(count // size))))


def measure(*command: str | Path) -> str:
    """The best time of some runs, and the memory."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        if status:
            raise RuntimeError(f"{command} failed")
    return f"{min(times):.2f} s, {usage.ru_maxrss >> 10} MB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmark.compile_speed", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--counts", nargs="+", type=int, default=[1, 1000, 10000])
    parser.add_argument("--per-kernel", type=int, default=PER_KERNEL)
    args = parser.parse_args()
    print("| target | atomics | atomicx-opt | atomicx-compile | Python |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.mlir")
        for target in args.targets:
            for count in args.counts:
                path.write_text(make_source(count, args.per_kernel, OURS))
                cells = [
                    measure("atomicx-opt", path, f"--atomicx-pipeline=target={target} block=64"),
                    measure(
                        "atomicx-compile", path, f"--target={target}", "--block=64", "--emit=asm"
                    ),
                    measure(sys.executable, "-c", PYTHON, path, target),
                ]
                print(f"| {target} | {count} | {' | '.join(cells)} |", flush=True)

        print("\n| target | memref atomics | atomicx-compile | mlir-opt |\n|---|---|---|---|")
        for target in filter(UPSTREAM.__contains__, args.targets):
            for count in args.counts:
                path.write_text(make_source(count, args.per_kernel, THEIRS))
                cells = [
                    measure("atomicx-compile", path, f"--target={target}", "--emit=asm"),
                    measure("mlir-opt", path, *UPSTREAM[target]),
                ]
                print(f"| {target} | {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
