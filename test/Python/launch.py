# REQUIRES: python-package, llvm-14
# RUN: %python %s sm_90 gfx942 metal cpu %if lavapipe %{ vulkan %}
# The two drivers have LLVMs of their own, which cannot share a process.
# RUN: %if pocl %{ %python %s opencl %}
"""Arrays of every layout give the right result on each target, or are refused untouched."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np

import atomicx
from harness.case import kernel, module
from harness.examples import EXAMPLES
from harness.raises import raises

SOURCE = (EXAMPLES / "scatter-add.mlir").read_text()
STRIDED = SOURCE.replace("32>", "32, strided<[?], offset: ?>>")
rng = np.random.default_rng(0)
indices = rng.integers(0, 7, 600, np.int32)
values = rng.integers(-8, 9, 600).astype(np.float32)


def scatter(program, out, indices, values, **options):
    expected = out.copy()
    np.add.at(expected, indices, values)
    program.launch("scatter_add", 3, (32, 1), out, indices, values, **options)
    np.testing.assert_array_equal(out, expected)


for target in sys.argv[1:]:
    simulate = target in ("sm_90", "gfx942", "metal")
    program = atomicx.compile(STRIDED, target, block=32)
    columns = np.zeros((600, 2), np.float32)
    columns[:, 1] = values
    for arguments in [
        (np.zeros(7, np.float32), indices, values),
        (np.ones(21, np.float32)[1::3], indices[::2], values[::-2]),
        (np.zeros(7, np.float32), indices, np.broadcast_to(np.float32(2), 600)),
        (np.zeros(7, np.float32), indices[:0], values[:0]),
        (columns[:, 0], indices, columns[:, 1]),
    ]:
        scatter(program, *arguments, simulate=simulate)

plain = atomicx.compile(EXAMPLES / "scatter-add.mlir", "cpu")
assert plain.kernels == ["scatter_add"]
out = np.zeros(7, np.float32)
scatter(plain, out, indices[::2].view(np.uint32), values[::2])
out[:] = 0

misaligned = np.zeros(29, np.uint8)[1:].view(np.float32)
for words, *arguments in [
    ("holds float64, but f32 needs float32", out.astype("f8"), indices, values),
    ("holds bfloat16, but f32", out.astype(ml_dtypes.bfloat16), indices, values),
    ("argument 0: .* byte order", out.astype(">f4"), indices, values),
    ("argument 1: no kernel takes an array of <U1", out, np.array(["a"]), values),
    ("argument 1: it needs a number or an array, but got a list", out, [1], values),
    ("argument 0 .* needs an array", 3, indices, values),
    (r"has shape \(1, 7\)", out[None], indices, values),
    ("takes 3 arguments, but got 2", out, indices),
    ("aligned to 4 bytes", misaligned, indices, values),
    ("read-only", np.frombuffer(bytes(28), np.float32), indices, values),
    ("elements overlap", np.lib.stride_tricks.as_strided(out, [7], [0]), indices, values),
    ("may not overlap argument 2", out, indices[:3], out[4:]),
    (r"strides \(2\)", out[::2], indices, values),
]:
    with raises(atomicx.ArgumentError, words):
        plain.launch("scatter_add", 1, 1, *arguments)
for words, *launch in [
    ("there is no kernel 'k'", "k", 1, 1),
    ("grid takes one to three", "scatter_add", 0, 1),
    ("block takes one to three", "scatter_add", 1, (1, 2.0)),
    ("block's size in x is 2048", "scatter_add", 1, 2048),
]:
    with raises(atomicx.ArgumentError, words):
        plain.launch(*launch, out, indices, values)
for option in [{"seed": 2**70}, {"stream": -1}, {"max_steps": 1.5}]:
    with raises(atomicx.ArgumentError, f"{next(iter(option))} needs an integer"):
        plain.launch("scatter_add", 1, 1, out, indices, values, **option)
with raises(atomicx.ArgumentError, "workgroup_budget needs an integer"):
    atomicx.compile(SOURCE, "cpu", workgroup_budget=-1)
assert not out.any()

# A bad index is an exception, on the host's threads too.
for index in [7, -1, 2**31 - 1]:
    for simulate in [False, True]:
        with raises(atomicx.LaunchError, r"scatter-add.mlir:15.*out-of-bounds"):
            plain.launch("scatter_add", 2, 4, out, np.int32([index]), values, simulate=simulate)
with raises(atomicx.ArgumentError, "needs block=64,1,1"):
    atomicx.compile(SOURCE, "sm_90", block=64).launch("scatter_add", 1, 256, out, indices, values)
with raises(atomicx.LaunchError, "the HIP runtime.*pass simulate"):
    atomicx.compile(SOURCE, "gfx942").launch("scatter_add", 1, 1, out, indices, values)


def one_op(signature, body):
    return atomicx.compile(module(kernel(signature, body)), "cpu")


# A view is tested only where the program makes it.
ROW = "memref<2xi32, strided<[1], offset: ?>>"
body = f"""%c1 = arith.constant 1 : index
scf.for %i = %t to %n step %c1 {{
  %row = memref.subview %m[%t, 0] [1, 2] [1, 1] : memref<?x2xi32> to {ROW}
  atomicx.accumulate add %v, %row[%i] scope(device) : i32, {ROW}
}}"""
rows = np.zeros((2, 2), np.int32)
one_op("%m: memref<?x2xi32>, %n: index, %v: i32", body).launch("k", 1, 4, rows, 2, 1)
assert rows.tolist() == [[1, 1], [0, 1]]

ENDLESS = """func.func private @down(%m: memref<index>, %n: index) {
  func.call @down(%m, %n) : (memref<index>, index) -> ()
  atomicx.store %n, %m[] scope(device) order(seq_cst) : index, memref<index>
  return
}"""
body = "func.call @down(%m, %t) : (memref<index>, index) -> ()"
with raises(atomicx.LaunchError, "the kernel faulted"):
    endless = atomicx.compile(module(kernel("%m: memref<index>", body), ENDLESS), "cpu")
    endless.launch("k", 1, 2, np.zeros((), np.int64))

divide = one_op(
    "%m: memref<i32>, %a: i32, %b: i32",
    "%q = arith.divsi %a, %b : i32\nmemref.store %q, %m[] : memref<i32>",
)
divide.launch("k", 1, 1, quotient := np.zeros((), np.int32), np.int8(-7), 2)
assert quotient == -3
for pair in [(1, 0), (-(2**31), -1)]:
    with raises(atomicx.LaunchError, "division by zero, or overflow"):
        divide.launch("k", 1, 1, quotient, *pair)

with raises(atomicx.LaunchError, "the kernel faulted"):
    divide.launch("k", 2, 1, quotient, 1, 0, check=False)
for check in [False, True]:
    with raises(atomicx.LaunchError, "not so" if check else "assertion"):
        one_op("%holds: i1", 'cf.assert %holds, "not so"').launch("k", 2, 1, False, check=check)
with raises(atomicx.LaunchError, "up to 524288 bytes of private"):
    body = """%m = memref.alloca() : memref<2000000xi8>
    memref.store %v, %m[%t] : memref<2000000xi8>
    %x = memref.load %m[%i] : memref<2000000xi8>
    memref.store %x, %out[] : memref<i8>"""
    big = one_op("%out: memref<i8>, %i: index, %v: i8", body)
    big.launch("k", 2, 1, np.zeros((), np.int8), 0, 1)

# An argument counts as written unless each use is known to be a read.
frozen = np.frombuffer(bytes(8), np.int64)
SLOT = "%slot scope(device) order(relaxed) : !llvm.ptr, !llvm.ptr"
for body in [
    'llvm.inline_asm has_side_effects "", "r,~{memory}" %p : (!llvm.ptr) -> ()',
    '%q = llvm.inline_asm "", "=r,r" %p : (!llvm.ptr) -> !llvm.ptr',
    "%n = llvm.ptrtoint %p : !llvm.ptr to i64",
    f"%q = atomicx.rmw xchg %p, {SLOT}",
    f"atomicx.store %p, {SLOT}",
]:
    with raises(atomicx.ArgumentError, "read-only"):
        one_op("%p: !llvm.ptr, %slot: !llvm.ptr", body).launch("k", 1, 1, frozen, frozen.copy())
body = """%q = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i64
%x = llvm.load %q : !llvm.ptr -> i64
%view = memref.cast %m : memref<1xi64> to memref<?xi64>
%y = atomicx.load %view[%c0] scope(device) order(acquire) : i64, memref<?xi64>"""
one_op("%p: !llvm.ptr, %m: memref<1xi64>", body).launch("k", 1, 1, frozen, frozen)

for type_, dtype, number in [
    ("f16", np.float16, 0.5),
    ("bf16", ml_dtypes.bfloat16, ml_dtypes.bfloat16(1.5)),
    ("f8E4M3FN", ml_dtypes.float8_e4m3fn, 2),
    ("f8E5M2", ml_dtypes.float8_e5m2, np.float32(0.5)),
    ("complex<f32>", np.complex64, 1 - 2j),
    ("i64", np.uint64, 2**61),
]:
    body = f"%old = atomicx.rmw add %v, %m[%c0] scope(device) order(relaxed) : {type_}, "
    program = one_op(f"%m: memref<?x{type_}>, %v: {type_}", body + f"memref<?x{type_}>")
    program.launch("k", 2, (1, 2), total := np.zeros(1, dtype), number)
    assert total[0] == 4 * number, type_

# One launch waits for another, so neither may hold the GIL, nor work on a copy.
FLAG = "%m[] scope(system) order(seq_cst) : i32, memref<i32>"
wait = f"""%one = arith.constant 1 : i32
%n = atomicx.rmw add %one, {FLAG}
scf.while : () -> () {{
  %now = atomicx.load {FLAG}
  %alone = arith.cmpi eq, %now, %one : i32
  scf.condition(%alone)
}} do {{ scf.yield }}"""
meet, arrivals = one_op("%m: memref<i32>", wait), np.zeros((), np.int32)
other = threading.Thread(target=meet.launch, args=("k", 1, 1, arrivals))
other.start()
meet.launch("k", 1, 1, arrivals)
other.join()
assert arrivals == 2

with ThreadPoolExecutor(4) as pool:
    fresh = atomicx.compile(SOURCE, "cpu")
    jobs = [
        pool.submit(scatter, fresh, np.zeros(7, np.float32), indices, values, simulate=n % 2)
        for n in range(16)
    ]
    assert [job.result() for job in jobs] == [None] * 16
