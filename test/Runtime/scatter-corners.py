# RUN: %python %s
"""Rare operands and regions, which must give the right value or a clear error, and end."""

import os
import subprocess
import sys
import threading
import time

import numpy as np

import atomicx
from atomicx import ArgumentError, CompileError, scatter
from harness.raises import raises

os.environ["ATOMICX_SCHEDULE"] = "serial"

empty = np.zeros((0, 5))
assert scatter(empty, [0], 1.0, bounds="drop") is empty
with raises(IndexError, "index 0 .* size 0"):
    scatter(empty, [0], 1.0)
truths = np.uint8([2, 255]).view(bool)
assert scatter(np.zeros(3, np.int32), [0, 1], truths).tolist() == [1, 1, 0]
assert scatter(np.zeros(2, bool), [0], 2**64).tolist() == [True, False]
with raises(IndexError, f"index {2**70} "):
    scatter(np.zeros(3), [2**70], 1.0)
with raises(ArgumentError, "use axis="):
    scatter(np.zeros((3, 3)), (slice(None), [0]), 1.0)
with raises(ArgumentError, "overlap"):
    scatter(np.lib.stride_tricks.as_strided(np.zeros(4, ">f4"), (2, 2), (4, 4)), [0], 1.0)
with raises(ArgumentError, "up to 2\\^63 - 1 updates"):
    tall, wide = np.broadcast_to(0, (2**32, 1)), np.broadcast_to(9, (1, 2**32))
    scatter(np.zeros((2, 2)), (tall, wide), 1.0)
with raises(ArgumentError, "metal3.2 cannot do accumulate add on f64"):
    scatter(np.zeros(3), [0], 1.0, target="metal", simulate=True)

# The batches share their indices, so only the last one is tested.
out = np.zeros((3, 4), np.float32)
with raises(IndexError, "index 4 .* size 4"):
    scatter(out, [0, 4], np.ones((3, 2), np.float32), axis=1)
assert not out.any()

# Private copies take updates before all have been tested, so this row must not be read.
os.environ["ATOMICX_SCHEDULE"] = "private"
sources = np.where(np.arange(4096) == 100, 2**40, 0)
with raises(IndexError, f"index {2**40} .* size 3 in an input"):
    scatter(out, np.zeros(4096, int), np.ones((3, 4), np.float32), gather=sources)
os.environ["ATOMICX_SCHEDULE"] = "serial"


def compile_function(body, target="cpu"):
    return atomicx.compile(
        f"""func.func @f(%out: memref<4xf32>, %in: memref<4x4xf32>, %n: index) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c4 = arith.constant 4 : index
          {body}
          return
        }}""",
        target,
    )


def call(program, n=0):
    out = np.zeros(4, np.float32)
    program.call("f", out, np.ones((4, 4), np.float32), n, simulate=True)
    return out.tolist()


# There are 2^40 paths from this row's value to its load.
squares = "\n".join(f"%v{k + 1} = arith.mulf %v{k}, %v{k} : f32" for k in range(40))
SQUARES = f"""atomicx.scatter add (%i, %j) in (%c4, %c4) into %out : memref<4xf32> {{
  %v0 = memref.load %in[%i, %j] : memref<4x4xf32>
  {squares}
  atomicx.contribute %v40 at [%j] : f32
}}"""
assert call(compile_function(SQUARES)) == [4] * 4

LOOP = """atomicx.scatter add (%i) in (%c4) into %out : memref<4xf32> {
  scf.for %j = %c0 to %n step %c1 {
    %v = affine.load %in[%i, %i floordiv 2] : memref<4x4xf32>
    %w = memref.load %in[%i, %j] : memref<4x4xf32>
    %sum = arith.addf %v, %w : f32
    atomicx.contribute %sum at [%i] : f32
  }
}"""
for target in ["cpu", "sm_90"]:
    program = compile_function(LOOP, target)
    assert call(program, 3) == [6] * 4
    with raises(IndexError, "index 4 .* size 4 in an input"):
        call(program, 2**50)

VIEW = """%row = memref.subview %in[0, 0][1, %n][1, 1]
    : memref<4x4xf32> to memref<?xf32, strided<[1]>>
atomicx.scatter add (%i) in (%n) into DEST {
  %v = memref.load SOURCE
  atomicx.contribute %v at [%c0] : f32
}"""
reads_view = VIEW.replace("DEST", "%out : memref<4xf32>")
program = compile_function(reads_view.replace("SOURCE", "%row[%i] : memref<?xf32, strided<[1]>>"))
assert call(program, 3) == [3, 0, 0, 0]
with raises(atomicx.LaunchError, "subview runs out-of-bounds"):
    call(program, 2**27)
writes_view = VIEW.replace("DEST", "%row : memref<?xf32, strided<[1]>>")
with raises(CompileError, "reads the destination"):
    compile_function(writes_view.replace("SOURCE", "%in[%c0, %i] : memref<4x4xf32>"))

# Each step adds an element's old value to its neighbour.
STEPS = """%one = arith.constant 1.0 : f32
%ones = tensor.splat %one : tensor<4xf32>
%result = scf.for %step = %c0 to %n step %c1 iter_args(%old = %ones) -> tensor<4xf32> {
  %new = atomicx.scatter add (%i) in (%c4) into %old {drop} : tensor<4xf32> {
    %v = tensor.extract %old[%i] : tensor<4xf32>
    %next = arith.addi %i, %c1 : index
    atomicx.contribute %v at [%next] : f32
  }
  scf.yield %new : tensor<4xf32>
}
bufferization.materialize_in_destination %result in writable %out
    : (tensor<4xf32>, memref<4xf32>) -> ()"""
assert call(compile_function(STEPS), 2) == [1, 3, 4, 4]


def count():
    return scatter(np.zeros(2, np.float16), np.zeros((3, 1), np.int8), 1).tolist()


# The child must not inherit a lock from a thread that is compiling the same scatter.
compiling = threading.Thread(target=count)
compiling.start()
time.sleep(0.02)
if (child := os.fork()) == 0:
    os._exit(count() != [3, 0])
assert os.waitpid(child, 0)[1] == 0
compiling.join()

DAEMON = """
import threading, numpy as np, atomicx
started = threading.Event()
def work():
    while True:
        atomicx.scatter(np.zeros(9), np.zeros(1 << 18, int), 1.0)
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
assert subprocess.run([sys.executable, "-c", DAEMON]).returncode == 0
