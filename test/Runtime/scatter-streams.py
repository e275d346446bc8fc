# RUN: %with-mock-gpu %python %s CUDA 2>&1 | FileCheck %s
# RUN: %with-mock-gpu %python %s ROCM 2>&1 | FileCheck %s
"""A scatter on a GPU's arrays never waits, so its errors come later. The driver is a mock."""

import sys

import numpy as np

import atomicx
from harness import mock_gpu
from harness.raises import raises

device = getattr(mock_gpu, sys.argv[1])
host = [np.zeros(6, np.float32), np.zeros(6, np.float16), np.int64([2, 0]), np.float32([1, 2])]
out, halves, index, values = [mock_gpu.DeviceArray(array, device) for array in host]
mock_gpu.take_calls()


def expect(*calls):
    found = mock_gpu.take_calls()
    assert found == list(calls), found


def add(stream, dest=out, updates=values):
    assert atomicx.scatter(dest, index, updates, stream=stream) is dest


def fail(stream, bad):
    mock_gpu.fail_next_scatter(bad, 6)
    add(stream)
    expect(f"scatter_scatter {stream}")


add(7)
add(None, updates=1.5)
expect("scatter_scatter 7", "scatter_scatter 0")
loads = mock_gpu.count_loads()
add(8)
expect("scatter_scatter 8")
assert mock_gpu.count_loads() == loads

# Totals and copies of inputs are in the stream's scratch.
add(7, dest=halves)
expect("allocate 24 7", "scatter_fill 7", "scatter_scatter 7", "scatter_round 7", "free 7")
add(7, dest=values)
expect("allocate 8 7", "copy 8 7", "scatter_scatter 7", "free 7")

# Each error is raised once.
fail(7, -9)
with raises(atomicx.BoundsError, "index -9 is out of bounds for an axis of size 6"):
    atomicx.synchronize()
atomicx.synchronize()
expect("synchronize", "synchronize")

# Only the stream's own next call raises it, and that does no work.
for dest in [out, halves, values]:
    fail(7, 2**40)
    mock_gpu.finish_kernels()
    add(8)
    expect("scatter_scatter 8")
    with raises(atomicx.BoundsError, f"index {2**40} "):
        add(7, dest)
    assert not any(call.startswith("scatter_") for call in mock_gpu.take_calls())
    add(7)
    expect("scatter_scatter 7")

# A call with an array on the host waits, and so raises its own.
mock_gpu.fail_next_scatter(11, 6)
with raises(atomicx.BoundsError, "index 11 "):
    add(7, updates=host[3])
assert "synchronize" in mock_gpu.take_calls()
atomicx.synchronize()
expect("synchronize")

with raises(atomicx.ArgumentError, "device"):
    atomicx.scatter(host[0], index, values)
expect()

#  CHECK-NOT: {{.}}
#      CHECK: the end
# CHECK-NEXT: atomicx: a scatter on a GPU skipped updates: index 12 is out of bounds
# CHECK-SAME: size 6 in the destination
#  CHECK-NOT: {{.}}
fail(9, 12)
print("the end", flush=True)
