# REQUIRES: numpy
# RUN: %python %s %t
"""Arrays and numbers bind as people write them, or fail with the reason."""

import shutil
import sys
from pathlib import Path

import ml_dtypes
import numpy as np

from harness.case import kernel, module
from harness.tools import ToolError, call

folder = Path(sys.argv[1])
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
path, out = folder / "größe, $x.npy", folder / "out"


def run(memref, element, indices, array, number, *flags):
    """Adds `number` to the element at `indices`."""
    if isinstance(array, bytes):
        path.write_bytes(array)
    else:
        np.save(path, array)
    body = f"""%c1 = arith.constant 1 : index
    atomicx.accumulate add %v, %m[{indices}] scope(device) : {element}, {memref}"""
    command = ["atomicx-run", "-", "--target=sm_90", "--simulate", f"--out-dir={out}"]
    command += flags or ["--grid=1", "--block=1"]
    source = module(kernel(f"%m: {memref}, %v: {element}", body))
    call(*command, f"--arg={path}", f"--arg={number}", source=source)
    return np.load(out / "arg0.npy")


matrix = np.arange(6, dtype=np.float32).reshape(2, 3)
expected = [[0, 1, 2], [3.5, 4, 5]]
for array in [matrix, np.asfortranarray(matrix), matrix.astype(">f4")]:
    for layout in [
        "",
        ", strided<[?, ?], offset: ?>",
        ", strided<[1, ?]>",
        ", strided<[9, 2], offset: 5>",
    ]:
        result = run(f"memref<?x3xf32{layout}>", "f32", "%c1, %c0", array, 0.5)
        assert result.tolist() == expected and result.dtype == array.dtype

assert run("memref<i8>", "i8", "", np.uint8(1), -2) == 255
assert run("memref<i8>", "i8", "", np.int8(1), 254) == -1
assert run("memref<index>", "index", "", np.int64(1), "010") == 11
assert run("memref<bf16>", "bf16", "", np.uint16(0), 1) == 0x3F80
for name, dtype in [("bf16", ml_dtypes.bfloat16), ("f8E4M3FN", ml_dtypes.float8_e4m3fn)]:
    assert run(f"memref<?x{name}>", name, "%c0", np.ones(1, dtype), 2).view(dtype) == 3

np.save(value := folder / "value.npy", np.array(1 + 2j, ">c8"))
assert run("memref<complex<f32>>", "complex<f32>", "", np.complex64(1j), value) == 1 + 3j
np.save(value, np.float16([1, 2]))
pairs = run("memref<?xvector<2xf16>>", "vector<2xf16>", "%c1", np.zeros((2, 2), "f2"), value)
assert pairs.tolist() == [[0, 0], [1, 2]]


def refuses(reason, *arguments):
    before = (out / "arg0.npy").read_bytes()
    try:
        run(*arguments)
    except ToolError as error:
        assert reason in str(error) and str(error).count("error:") == 1, error
    else:
        raise AssertionError(f"no error for: {reason}")
    assert [file.read_bytes() for file in out.iterdir()] == [before]


floats = ("memref<?x3xf32>", "f32", "%c0, %c0")
np.save(path, matrix)
saved = path.read_bytes()
for reason, array in [
    ("3xf32>): the array holds float64, but f32 needs float32", matrix.astype("f8")),
    ("the array has shape (3, 2), but needs (?, 3)", matrix.T),
    ("the array has shape (6), but needs (?, 3)", matrix.ravel()),
    ("of argument 0, which has 0 bytes", matrix[:0]),
    ("does not hold plain numbers", np.array(["text"])),
    ("does not hold plain numbers", np.zeros(1, "f4, f4")),
    ("not a .npy file", b"1,2,3\n"),
    ("not a .npy file", b""),
    ("header is damaged", saved[:20]),
    ("promises 24 bytes of data, but there are 23", saved[:-1]),
]:  # fmt: skip
    refuses(reason, *floats, array, 1)
refuses("'one' is not a number", *floats, matrix, "one")
refuses("1e99 is out of range", *floats, matrix, "1e99")
refuses("256 does not fit in 8 bits", "memref<i8>", "i8", "", np.int8(0), 256)
refuses("'1.5' is not an integer", "memref<i8>", "i8", "", np.int8(0), 1.5)
refuses("bf16 needs the bits as uint16", "memref<bf16>", "bf16", "", np.float16(0), 1)
for reason, *flags in [
    ("--grid takes one to three positive numbers", "--grid=0", "--block=1"),
    ("--block takes one to three positive numbers", "--grid=1", "--block=1,1,1,1"),
    ("threads in a block is 2048, but a launch on sm_90 may", "--grid=1", "--block=64,32"),
    ("there is no kernel 'j'; the kernels are k", "--grid=1", "--block=1", "--kernel=j"),
    ("takes 2 arguments, but got 3", "--grid=1", "--block=1", "--arg=1"),
    ("two outputs would go to", "--grid=1", "--block=1", f"--stats={out}/./arg0.npy"),
    ("No such file or directory", "--grid=1", "--block=1", f"--stats={folder}/no/stats.json"),
]:
    refuses(reason, *floats, matrix, 1, *flags)
