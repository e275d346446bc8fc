# RUN: %python %s
"""Functions with scatters of other shapes, on tensors, and among other ops."""

import os
from functools import partial

import numpy as np

import atomicx
from harness import scatters
from harness.examples import EXAMPLES
from harness.raises import raises
from harness.sampling import sample

rng = np.random.default_rng(0)
INDEX_ADD = (EXAMPLES / "index-add.mlir").read_text()
CHECKS = {}


def checks(source):
    return lambda function: CHECKS.update({function.__name__: (function, source)})


@checks(INDEX_ADD)
def rows(call):
    for width in [*range(1, 19), 31, 32, 33, 64, 70]:
        out, index = np.ones((6, width + width % 3), np.float32), rng.integers(0, 6, 19)
        expected, values = out.copy(), np.float32(rng.integers(-8, 8, (19, width)))
        np.add.at(expected[:, :width], index, values)
        call(out, index, values)
        scatters.assert_same(out, expected, width)

    out, ones = np.zeros((2, 3), np.float32), np.ones((2, 4), np.float32)
    with raises(IndexError, "line 11: index -1 .* size 2 in the destination"):
        call(out, np.int64([0, -1]), ones[:, :3].copy())
    with raises(IndexError, "line 11: index 3 .* size 3 in the destination"):
        call(out, np.int64([0, 1]), ones)
    with raises(IndexError, "line 8: index 1 .* size 1 in an input"):
        call(out, np.int64([0]), ones[:, :3].copy())
    with raises(IndexError, "index 0 .* size 0 in the destination"):
        call(out[:0], np.int64([0, 0]), ones[:, :3].copy())
    assert call.keywords["simulate"] or not out.any()
    with raises(atomicx.ArgumentError, "destination of a scatter, so it may not overlap arg.* 2"):
        call(ones, np.int64([0]), ones[1:])


@checks(INDEX_ADD.replace("into %out", "into %out {drop}"))
def dropped_rows(call):
    out = np.zeros((2, 3), np.float32)
    call(out, np.int64([-1, 1, 2, 2**32, 1]), np.ones((5, 20), np.float32))
    assert out.tolist() == [[0, 0, 0], [2, 2, 2]], out


@checks("""
func.func @f(%out: memref<i64>, %n: index, %x: i64) {
  atomicx.scatter add () in () into %out : memref<i64> {
    atomicx.contribute %x at [] : i64
  }
  atomicx.scatter sub (%i) in (%n) into %out : memref<i64> {
    %v = arith.index_cast %i : index to i64
    atomicx.contribute %v at [] : i64
  }
  return
}""")
def rank_zero(call):
    for size, expected in [(1000, 12 - 499_500), (0, 12), (-3, 12)]:
        out = np.array(5)
        call(out, size, 7)
        assert out == expected, out


@checks("""
func.func @f(%out: memref<8xindex>, %in: memref<5x7x9xi32>) {
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %odd = memref.subview %out[1] [4] [2]
      : memref<8xindex> to memref<4xindex, strided<[2], offset: 1>>
  atomicx.scatter maxu (%i, %j, %l) in (%c5, %c7, %c9) into %odd
      : memref<4xindex, strided<[2], offset: 1>> {
    %k = memref.load %in[%i, %j, %l] : memref<5x7x9xi32>
    %at = arith.index_castui %k : i32 to index
    %ij = arith.muli %i, %j : index
    %v = arith.addi %ij, %l : index
    atomicx.contribute %v at [%at] : index
  }
  return
}""")
def static_view(call):
    out, keys = np.zeros(8, np.uint64), rng.integers(0, 4, (5, 7, 9), np.int32)
    expected, (i, j, last) = out.copy(), np.indices(keys.shape, np.uint64)
    np.maximum.at(expected[1::2], keys, i * j + last)
    call(out, keys)
    scatters.assert_same(out, expected)


@checks("""
func.func @f(%out: memref<2xcomplex<f16>>, %n: index) {
  %c1 = arith.constant 1 : index
  %v = complex.constant [1.0 : f16, -2.0 : f16] : complex<f16>
  atomicx.scatter add (%i) in (%n) into %out : memref<2xcomplex<f16>> {
    atomicx.contribute %v at [%c1] : complex<f16>
  }
  return
}""")
def complex_halves(call):
    out = np.float16([3, -0.0, 0, 0])
    call(out.view(np.uint32), 4096)
    scatters.assert_same(out, np.float16([3, -0.0, 4096, -8192]))


TENSOR = """
func.func @f(%out: memref<?xf32>, %index: tensor<?xi64>) {{
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %t = bufferization.to_tensor %out restrict writable : memref<?xf32> to tensor<?xf32>
  %n = tensor.dim %index, %c0 : tensor<?xi64>
  %r = atomicx.scatter add (%i) in (%n) into %t : tensor<?xf32> {{
    %k = tensor.extract %index[%i] : tensor<?xi64>
    %at = arith.index_cast %k : i64 to index
    %v = {value}
    atomicx.contribute %v at [%at] : f32
  }}
  bufferization.materialize_in_destination %r in writable %out
      : (tensor<?xf32>, memref<?xf32>) -> ()
  return
}}"""


@checks(TENSOR.format(value="arith.negf %one : f32"))
def tensor_in_place(call):
    out = np.ones(3, np.float32)
    call(out, np.int64([1, 1, 2]))
    assert out.tolist() == [1, -1, 0], out


@checks(TENSOR.format(value="tensor.extract %t[%i] : tensor<?xf32>"))
def tensor_reads_itself(call):
    out = np.ones(3, np.float32)
    call(out, np.int64([1, 1, 1]))
    assert out.tolist() == [1, 4, 1], out


@checks("""
func.func private @step(%to: memref<4xi32>, %from: memref<4xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  atomicx.scatter add (%i) in (%c4) into %to {drop} : memref<4xi32> {
    %v = memref.load %from[%i] : memref<4xi32>
    %next = arith.addi %i, %c1 : index
    atomicx.contribute %v at [%next] : i32
  }
  return
}
func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %round = %c0 to %rounds step %c1 {
    func.call @step(%b, %a) : (memref<4xi32>, memref<4xi32>) -> ()
    func.call @step(%a, %b) : (memref<4xi32>, memref<4xi32>) -> ()
  }
  return
}""")
def scatters_in_a_loop(call):
    a, b = np.int32([1, 2, 3, 4]), np.zeros(4, np.int32)
    expected = np.stack([a, b])
    for step in range(10):
        expected[1 - step % 2, 1:] += expected[step % 2, :-1]
    call(a, b, 5)
    scatters.assert_same(np.stack([a, b]), expected)
    with raises(atomicx.ArgumentError, "may not overlap"):
        call(a, a, 1)


def check(case):
    name, target, os.environ["ATOMICX_SCHEDULE"] = case
    function, source = CHECKS[name]
    program = atomicx.compile(source, target)
    (entry,) = program.functions
    function(partial(program.call, entry, simulate=target != "cpu"))


scatters.use_threads(3)
cases = [(name, "sm_90", "auto") for name in CHECKS]
for number, name in enumerate(CHECKS):
    cases += [(name, "cpu", each) for each in sample(["auto", *scatters.SCHEDULES], number, 3)]
scatters.check_each(cases, check)
