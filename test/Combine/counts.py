# REQUIRES: numpy
# RUN: %python %s
"""How many atomics reach global memory. Prints the table in docs/performance.md."""

import ml_dtypes
import numpy as np

from harness.case import Case, kernel, module
from harness.examples import EXAMPLES, zipf
from harness.tools import ToolRunner

BLOCKS, THREADS, COUNT = 16, 256, 16 * 4096
rng = np.random.default_rng(0)


def compare(name, source, arguments, grid=BLOCKS, block=THREADS):
    """The counts at -O0 over those by default: of all, and at the hottest address."""
    counts = []
    for flags in [["-O0"], []]:
        runner = ToolRunner("sm_90", flags, seed=0)
        runner(Case(name, source, arguments, None, grid, block))
        counts.append([runner.statistics[key] for key in ["global_atomics", "hottest_address"]])
    (plain, plain_hottest), (tuned, tuned_hottest) = counts
    print(f"| {name} | {plain:,} | {tuned:,} | {plain_hottest:,} | {tuned_hottest:,} |")
    return plain / tuned, plain_hottest / tuned_hottest


def example(name):
    return (EXAMPLES / f"{name}.mlir").read_text()


def scatter(name, indices, bins=1 << 20):
    arguments = [np.zeros(bins, np.float32), indices.astype(np.int32), np.ones(COUNT, np.float32)]
    return compare(f"scatter-add, {name}", example("scatter-add"), arguments)


total, hottest = scatter("Zipf(1.2)", zipf(rng, COUNT, 1 << 20))
assert total >= 2 and hottest >= 30
assert min(scatter("uniform", rng.integers(0, 1 << 20, COUNT))) >= 1
assert scatter("sorted, runs of 64", np.arange(COUNT) // 64)[0] >= 32
assert scatter("one address", np.full(COUNT, 5)) == (COUNT / BLOCKS,) * 2

arguments = [np.zeros(256, np.int32), rng.integers(0, 256, COUNT, np.int32)]
assert compare("histogram, 256 bins", example("histogram"), arguments)[0] == 16

gradients = np.ones((4096, 128), ml_dtypes.bfloat16).view(np.uint16)
for name, tokens, least in [
    ("uniform", rng.integers(0, 8192, 4096, np.int32), 2),
    ("Zipf(1.2)", zipf(rng, 4096, 8192), 3),
]:
    arguments = [np.zeros((8192, 128), np.uint16), tokens, gradients]
    source = example("embedding-backward")
    assert compare(f"embedding backward bf16, {name}", source, arguments, 8, 128)[0] >= least

arguments = [np.zeros(COUNT, "f4"), np.zeros((), "i4"), rng.normal(size=COUNT).astype("f4")]
assert compare("stream compaction", example("stream-compaction"), arguments)[0] > 15

ADD = "atomicx.accumulate add %one, %m[%at] scope(device) : f32, memref<?xf32>"
for loop in [
    "%end = arith.addi %first, %c4 : index\nscf.for %at = %first to %end step %c1 { @ }",
    "%end = arith.addi %first, %c4 overflow<nsw> : index\n"
    "scf.for %at = %first to %end step %c1 { @ }",
    """%zero = arith.constant 0 : i32
    %step = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    scf.for %j = %zero to %four step %step : i32 {
      %offset = arith.index_cast %j : i32 to index
      %at = arith.addi %first, %offset : index
      @
    }""",
]:
    body = f"""%c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %one = arith.constant 1.0 : f32
    %first = arith.muli %t, %c4 : index
    {loop.replace("@", ADD)}"""
    source = module(kernel("%m: memref<?xf32>", body))
    assert compare("four f32 neighbours", source, [np.zeros(BLOCKS * THREADS * 4, "f4")])[0] == 4

source = example("scatter-add").replace("%out: memref<?", "%out: memref<8192")
source = source.replace("f32, memref<?xf32>", "f32, memref<8192xf32>")
arguments = [np.zeros(8192, "f4"), zipf(rng, COUNT, 8192), np.ones(COUNT, "f4")]
assert compare("scatter-add, 8,192 static bins", source, arguments)[1] >= 30
