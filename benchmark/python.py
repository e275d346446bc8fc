"""Times the Python package: its import, its builders, and a repeated launch."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np

import atomicx
from atomicx import ir
from atomicx.dialects import arith, func, memref
from atomicx.dialects.atomicx import rmw
from harness.examples import EXAMPLES

ROUNDS = 15
IMPORT = """import time
start = time.perf_counter()
import atomicx, atomicx.ir, atomicx.passmanager
from atomicx.dialects import atomicx, arith, complex, func, gpu, math, memref, scf, vector
print(time.perf_counter() - start)"""


def repeat(count: int, step: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(count):
        step()
    return time.perf_counter() - start


def build(is_ours: bool) -> float:
    with ir.Context(), ir.Location.unknown():
        module = ir.Module.create()
        types = [ir.Type.parse(each) for each in ["f32", "memref<?xf32>", "index"]]
        function = func.FuncOp("f", (types, []), ip=ir.InsertionPoint(module.body))
        with ir.InsertionPoint(function.add_entry_block()):
            v, m, i = function.arguments
            if is_ours:
                return repeat(10000, lambda: rmw("add", v, m, [i], scope="device", order="relaxed"))
            return repeat(10000, lambda: memref.atomic_rmw(arith.AtomicRMWKind.addf, v, m, [i]))


def main() -> None:
    seconds = [
        float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(ROUNDS)
    ]
    print(f"import of every module: {statistics.median(seconds):.3f} s")

    pairs = [(build(is_ours=True), build(is_ours=False)) for _ in range(ROUNDS)]
    ours, upstream = (1e3 * statistics.median(each) for each in zip(*pairs, strict=True))
    print(f"10,000 ops: rmw {ours:.1f} ms, memref.atomic_rmw {upstream:.1f} ms")

    program = atomicx.compile(EXAMPLES / "scatter-add.mlir", "cpu")
    arrays = np.zeros(8, np.float32), np.zeros(1, np.int32), np.ones(1, np.float32)
    seconds = [
        repeat(1000, lambda: program.launch("scatter_add", 1, 1, *arrays)) for _ in range(ROUNDS)
    ]
    print(f"a launch of one update on cpu: {1e3 * statistics.median(seconds):.1f} us")

    rng = np.random.default_rng(0)
    count = 1 << 22
    indices = rng.integers(0, 1 << 20, count, np.int32)
    out, values = np.zeros(1 << 20, np.float32), np.ones(count, np.float32)
    steps: dict[str, Callable[[], object]] = {
        "checked": lambda: program.launch("scatter_add", 2, 1, out, indices, values),
        "unchecked": lambda: program.launch("scatter_add", 2, 1, out, indices, values, check=False),
        "numpy.add.at": lambda: np.add.at(out, indices, values),
    }
    for name, step in steps.items():
        milliseconds = 1e3 * statistics.median(repeat(1, step) for _ in range(ROUNDS))
        print(f"2^22 uniform updates, {name}: {milliseconds:.1f} ms")


if __name__ == "__main__":
    main()
