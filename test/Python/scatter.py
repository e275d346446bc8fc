# RUN: %python %s
"""The operands that `atomicx.scatter` takes and refuses, and inputs that break other scatters."""

import os

import ml_dtypes
import numpy as np

import atomicx
from atomicx import scatter
from harness import scatters
from harness.raises import raises

# What happens to the operands is the same for every schedule, and this one compiles fastest.
if not scatters.IS_FULL:
    os.environ["ATOMICX_SCHEDULE"] = "serial"
f32, i32 = np.float32, np.int32


def expect(out, expected):
    scatters.assert_same(out, np.array(expected, out.dtype))


for how in [{}, {"target": "sm_90", "simulate": True}]:
    expect(scatter(np.zeros(3, f32), [-1, -1, 0], f32([1, 2, 4]), **how), [4, 0, 3])
    wild, powers = [-1, 0, 2, 1, 2**40, 2**32], f32([1, 2, 4, 8, 16, 32])
    expect(scatter(np.zeros(2, f32), wild, powers, bounds="drop", **how), [2, 8])
    out, past = np.zeros((2, 3), f32), ([0, 1], [3, 2])
    expect(scatter(out, past, 1, bounds="drop", **how), [[0, 0, 0], [0, 0, 1]])
    with raises(IndexError, "^index 3 is out of bounds for an axis of size 3 in the destination"):
        scatter(out, past, 1, **how)
    expect(scatter(f32([5, 6]), [], [], **how), [5, 6])
    ones = np.ones(3, f32)
    expect(scatter(ones, [1, 1, 1], ones, **how), [1, 4, 1])
    for dtype, count in [(np.float16, 10_000), (ml_dtypes.bfloat16, 2048)]:
        expect(scatter(np.zeros(2, dtype), np.zeros(count, int), 1, **how), [count, 0])
    # Rounding the sum of the updates first would leave a tie, which goes to 2048.
    expect(scatter(np.float16([2048, 0]), [0, 0], f32([1, 2**-12]), **how), [2050, 0])

hot = scatter(np.zeros(40_000, f32), np.full(100_000, 77), np.ones(100_000, f32))
assert hot[77] == hot.sum() == 100_000
expect(scatter(np.zeros(2, f32), [1, 1], f32([2**-149, 2**-148])), [0, 3 * 2**-149])

# Indices.
two = f32([1, 2])
expect(scatter(np.zeros(3, f32), np.array([True, False, True]), two), [1, 0, 2])
expect(scatter(np.zeros((2, 2), f32), np.eye(2, dtype=bool), two), [[1, 0], [0, 2]])
expect(scatter(np.zeros(3, f32), -1, 2.5), [0, 0, 2.5])
expect(scatter(np.zeros(3, f32), np.array([2, 0], ">i8"), two.astype(">f4")), [2, 0, 1])
expect(scatter(np.zeros(3, f32), np.broadcast_to(1, 2), two), [0, 3, 0])
keys = np.array([1, 0, 1])
expect(scatter(keys, keys, np.array([1, 1, 1])), [2, 2, 1])
out = np.zeros(3, f32)
for index, options, words in [
    ([0, -4], {}, "index -4 .* size 3"),
    ([0, -1], {"bounds": "strict"}, "index -1 .* size 3"),
    (np.uint64([0, 2**64 - 1]), {}, f"index {2**64 - 1} .* size 3"),
    ([0, 1], {"gather": [0, 2], "bounds": "drop"}, "index 2 .* size 2 in an input"),
]:
    with raises(atomicx.BoundsError, words):
        scatter(out, index, two, **options)
expect(out, [0, 0, 0])

# Destinations that DLPack cannot describe.
swapped, packed = np.ones(3, ">f4"), np.zeros(3, [("flag", "u1"), ("total", "f4")])
expect(scatter(swapped, [2, 2], two), [1, 1, 4])
scatter(packed["total"], [2, 2], two)
assert packed.tolist() == [(0, 0), (0, 0), (0, 3)]

# Values.
expect(scatter(np.zeros(2, np.uint8), [0, 1], [300, -1]), [44, 255])
expect(scatter(np.zeros(2, np.complex64), [1, 1], two), [0, 3])
expect(scatter(i32([-1, 1]), [0, 1], i32([2, -2]), "maxu"), [-1, -2])
small = np.int8([1, 2])
with raises(OverflowError, "does not fit in (int8|i8)"):
    scatter(small, [0, 1], [100, 128], "max")
with raises(OverflowError, "does not fit"):
    scatter(small, [0, 1], 2**70, "min")
expect(small, [1, 2])

frozen = np.zeros(3, f32)
frozen.flags.writeable = False
expanded = np.lib.stride_tricks.as_strided(np.zeros(1, f32), (3,), (0,))
for arguments, options, words in [
    ((expanded, [0], 1), {}, "the elements of out overlap"),
    ((frozen, [0], 1), {}, "out is read-only"),
    (([0.0], [0], 1), {}, "out must be an array"),
    ((small, [0], 0.5), {}, "cannot go into .* without loss"),
    ((out, [0], 1j), {}, "cannot go into .* without loss"),
    ((small, [0], 1), {"weights": [0.5]}, "weights of .* cannot go into"),
    ((out, [0.0], 1), {}, "index must hold integers"),
    ((out, [0], two), {"gather": [0.0]}, "gather must hold integers"),
    ((out, [True, False], 1), {}, "a mask of shape"),
    ((out, [0, 1, 2], two), {}, r"values of shape \(2,\) cannot broadcast to the updates' \(3,\)"),
    ((out, [0, 1, 2], 1), {"weights": two}, "weights of shape"),
    ((out, [0, 1], 1), {"gather": [0, 0]}, "cannot be gathered"),
    ((np.zeros((3, 3)), ([0, 1], [0, 1, 2]), 1), {}, "an index of shape"),
    ((out, ([0], [0]), 1), {}, "there are 2 indices"),
    ((out, [0], 1), {"axis": 1}, "axis 1 is out of bounds"),
    ((out, [0], 1), {"axis": -2}, "axis -2 is out of bounds"),
    ((out, [0], 1, "xchg"), {}, "unknown kind 'xchg'"),
    ((out, [0], 1, "xor"), {}, "no kind 'xor' on"),
    ((out, [], 1, "xor"), {}, "no kind 'xor' on"),
    ((np.zeros(2, bool), [0], True, "sub"), {}, "no kind 'sub' on"),
    ((out, [0], 1), {"bounds": "clip"}, "unknown bounds 'clip'"),
    ((out, [0], 1), {"target": "sm_9"}, "unknown target 'sm_9'"),
    ((out, [0], np.ma.array([1.0])), {}, "masked array"),
]:
    with raises(atomicx.ArgumentError, words):
        scatter(*arguments, **options)
expect(out, [0, 0, 0])
