# REQUIRES: clang, python-package
# RUN: rm -rf %t && mkdir %t && %python %s %t %root/include
"""Objects for each x86, in a run time that counts: the values, the scratch and the choices."""

import ctypes
import platform
import sys
from itertools import product
from pathlib import Path

import numpy as np

from harness import scatters, tools
from harness.examples import EXAMPLES
from harness.sampling import sample
from harness.scatters import Form, Trial

folder, includes = map(Path, sys.argv[1:])
runtime = Path(__file__).parent / "Inputs/counting-runtime.c"
tools.call("clang", "-O1", "-fPIC", f"-I{includes}", "-c", runtime, "-o", folder / "runtime.o")

ROWS = (EXAMPLES / "index-add.mlir").read_text()
SCALARS = """
func.func @index_add(%out: memref<?xf32>, %index: memref<?xi64>, %values: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %index, %c0 : memref<?xi64>
  atomicx.scatter add (%i) in (%n) into %out : memref<?xf32> {
    %k = memref.load %index[%i] : memref<?xi64>
    %at = arith.index_cast %k : i64 to index
    %v = memref.load %values[%i] : memref<?xf32>
    atomicx.contribute %v at [%at] : f32
  }
  return
}"""
# Small arguments may have this much all the same.
FREE_BYTES = 64 << 10
COUNTERS = ["heldBytes", "peakBytes", "mostTasks", "damagedBytes", "errors"]
traces = set()


def load(element, has_rows, cpu):
    source = (ROWS if has_rows else SCALARS).replace("f32", element)
    name = folder / f"{element}-{has_rows}-{cpu}"
    code, _ = tools.compile_source(source, "cpu", f"--cpu={cpu}")
    name.with_suffix(".o").write_bytes(code)
    if cpu != "native":
        listing, _ = tools.call("llvm-objdump", "-d", name.with_suffix(".o"))
        assert b"%zmm" not in listing and (b"%ymm" in listing) == (cpu == "x86-64-v3")
    tools.call("clang", "-shared", name.with_suffix(".o"), folder / "runtime.o", "-o", name)
    return ctypes.CDLL(str(name))


def call(library, threads, *arrays):
    ctypes.c_int64.in_dll(library, "threads").value = threads
    counters = {name: ctypes.c_int64.in_dll(library, name) for name in COUNTERS}
    trace = (ctypes.c_char * 256).in_dll(library, "trace")
    for each in [trace, *counters.values()]:
        ctypes.memset(ctypes.addressof(each), 0, ctypes.sizeof(each))
    words = []
    for array in arrays:
        strides = [stride // array.itemsize for stride in array.strides]
        words += [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
    library.index_add(*map(ctypes.c_int64, words))
    return trace.value.decode(), {name: counter.value for name, counter in counters.items()}


def check(case):
    element, has_rows, _ = case
    library, excesses = load(*case), []
    dtype = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}[element]
    form = Form(dtype, bounds="strict", trailing=int(has_rows))
    sizes = product([1, 9, 300] if has_rows else [1], [3000, 200_000], [1000, 60_000, 500_000])
    for seed, (width, updates, elements) in enumerate(sizes):
        skew = ["uniform", "hot", "uniform", "sorted"][seed % 4]
        trial = Trial(form, seed, updates // width, elements // width, width, skew)
        index, values = map(np.ascontiguousarray, [trial.index[0], trial.values])
        limit = max(trial.old.nbytes + index.nbytes + values.nbytes, FREE_BYTES)
        for threads in [1, 2, 16, 64]:
            trace, counts = call(library, threads, out := trial.old.copy(), index, values)
            trial.verify(out, threads)
            assert counts["heldBytes"] == counts["damagedBytes"] == counts["errors"] == 0, counts
            assert counts["mostTasks"] <= threads, counts
            traces.add((trace, counts["mostTasks"] > 1))
            if counts["peakBytes"] > limit:
                shape = f"{values.shape} into {out.shape} on {threads} threads"
                excesses.append(f"{shape}: {counts['peakBytes']} bytes of scratch for {limit}")

            good, index[-1] = index[-1], -1
            _, counts = call(library, threads, out := trial.old.copy(), index, values)
            index[-1] = good
            scatters.assert_same(out, trial.old, trial.name)
            assert (counts["errors"], counts["heldBytes"], counts["damagedBytes"]) == (1, 0, 0)
    assert not excesses, "\n  ".join(excesses)


cpus = ["native"]
if platform.machine() == "x86_64":
    cpus += ["x86-64", "x86-64-v3"] if "avx2" in Path("/proc/cpuinfo").read_text() else ["x86-64"]
cases = product(["f32", "f16", "bf16"], [False, True], cpus)
scatters.check_each(sample(cases, 1, 5, lambda case: [case[:2], case[1:]]), check)

for name, seen in {
    "one thread": ("TT", False),
    "slices": ("TT", True),
    "private copies": ("ATTR", True),
    "owners": ("ATATTRR", True),
    "owners that give way to slices": ("ATRTT", True),
}.items():
    assert seen in traces, f"no input gets {name}; the traces are {traces}"
