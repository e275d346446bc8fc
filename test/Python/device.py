# RUN: %with-mock-gpu %python %s
"""An array on the GPU is used where it lies, on the caller's stream. The driver is a mock."""

import numpy as np

import atomicx
from harness import mock_gpu
from harness.examples import EXAMPLES
from harness.mock_gpu import DeviceArray
from harness.raises import raises

for target, device in [("sm_90", mock_gpu.CUDA), ("gfx942", mock_gpu.ROCM)]:
    program = atomicx.compile(EXAMPLES / "scatter-add.mlir", target)
    host = [np.zeros(3, np.float32), np.int32([2, 0, 2]), np.float32([1, 2, 4])]
    out, indices, values = arrays = [DeviceArray(array, device) for array in host]
    loads = mock_gpu.count_loads()

    program.launch("scatter_add", 1, 32, *arrays, stream=77)
    assert out.read().tolist() == [2, 0, 5]
    assert mock_gpu.last_stream() == out.stream == 77

    program.launch("scatter_add", 1, 32, host[0], indices, values)
    assert host[0].tolist() == [2, 0, 5]
    assert mock_gpu.last_stream() is None and values.stream == (device == mock_gpu.CUDA)
    assert mock_gpu.count_loads() == loads + 1

    with raises(atomicx.ArgumentError, "argument 0.*device, where this launch does not run"):
        program.launch("scatter_add", 1, 32, *arrays, simulate=True)
    with raises(atomicx.ArgumentError, "argument 2.*device, where this launch does not run"):
        other = DeviceArray(host[2], mock_gpu.CUDA + mock_gpu.ROCM - device)
        program.launch("scatter_add", 1, 32, out, indices, other)
    with raises(atomicx.ArgumentError, "on device 1, but an earlier one is on device 0"):
        program.launch("scatter_add", 1, 32, out, indices, DeviceArray(host[2], device, 1))
    assert out.read().tolist() == [2, 0, 5]
