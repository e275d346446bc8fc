"""Arrays in the memory of Runner/MockGPU.cpp, which speak DLPack."""

import ctypes
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p, py_object

import numpy as np

CUDA, ROCM = 2, 10
_driver = ctypes.CDLL("libcuda.so.1")
_driver.mockTakeCalls.restype = c_char_p
_get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
_get_pointer.argtypes, _get_pointer.restype = [py_object, c_char_p], c_void_p


class _TensorHead(ctypes.Structure):
    _fields_ = (("data", c_uint64), ("device_type", c_int), ("device_id", c_int))


def last_stream():
    return c_void_p.in_dll(_driver, "lastStream").value


def count_loads():
    return c_int.in_dll(_driver, "loads").value


def take_calls():
    """The driver's calls since the last time. Those on a stream end with its number."""
    return _driver.mockTakeCalls().decode().splitlines()


def fail_next_scatter(index, size):
    """Its kernel reports that index once it has finished."""
    _driver.mockFailNextScatter(c_int64(index), c_int64(size))


def finish_kernels():
    _driver.mockFinishKernels()


class DeviceArray:
    def __init__(self, array, device_type, device_id=0):
        self.like, self.device, self.address = array, (device_type, device_id), c_uint64()
        _driver.cuMemAlloc_v2(ctypes.byref(self.address), c_size_t(array.nbytes))
        _driver.cuMemcpyHtoD_v2(self.address, c_void_p(array.ctypes.data), c_size_t(array.nbytes))

    def read(self):
        copy = np.empty_like(self.like)
        _driver.cuMemcpyDtoH_v2(c_void_p(copy.ctypes.data), self.address, c_size_t(copy.nbytes))
        return copy

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream):
        self.stream, capsule = stream, self.like.__dlpack__()
        head = _TensorHead.from_address(_get_pointer(capsule, b"dltensor"))
        head.data, head.device_type, head.device_id = self.address.value, *self.device
        return capsule
