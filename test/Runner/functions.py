# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && %python %s %t
"""`atomicx-run --function` calls a host function, with no grid."""

import json
import sys
from pathlib import Path

import numpy as np

from harness.examples import EXAMPLES
from harness.raises import raises
from harness.tools import ToolError, call

folder = Path(sys.argv[1])
SIMULATED = ["--target=sm_90", "--simulate"]


def run(index, *flags, function="index_add"):
    arrays = [np.ones((2, 2), np.float32), np.int64(index), np.float32([[1, 2], [4, 8], [16, 32]])]
    for number, array in enumerate(arrays):
        np.save(folder / f"{number}.npy", array)
    flags += (f"--function={function}", f"--out-dir={folder}")
    flags += tuple(f"--arg={folder}/{number}.npy" for number in range(3))
    call("atomicx-run", EXAMPLES / "index-add.mlir", "--verify-each", *flags)
    return np.load(folder / "arg0.npy").tolist()


for flags in [["--target=cpu", "--schedule=private"], [*SIMULATED, "--O0"], SIMULATED]:
    assert run([1, 0, 1], *flags) == [[5, 9], [18, 35]]
    with raises(ToolError, "line 11: index 2 is out of bounds for an axis of size 2 in the dest"):
        run([1, 2, 1], *flags)

run([1, 0, 1], *SIMULATED, "--O0", f"--stats={folder}/stats.json")
assert json.loads((folder / "stats.json").read_text())["global_atomics"] == 6

with raises(ToolError, "there is no function 'other'; the functions are index_add"):
    run([1, 0, 1], *SIMULATED, function="other")
with raises(ToolError, "--grid"):
    run([1, 0, 1], *SIMULATED, "--grid=1")
