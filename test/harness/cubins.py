"""Runs cubins that were compiled elsewhere, for machines without the tools.

One process serves every case, which keeps a whole suite within seconds, and
lets compute-sanitizer watch it.
"""

import ctypes
import hashlib
import re
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p

import numpy as np

from .case import Pointer, array_of
from .tools import ToolError, compile_source


class Store:
    """A folder of binaries, each named by what it was compiled from."""

    def __init__(self, folder, target):
        self.folder, self.target = folder, target

    def path(self, source, flags):
        digest = hashlib.sha256(repr([source, self.target, flags]).encode())
        suffix = "metallib" if self.target.startswith("metal") else "cubin"
        return self.folder / f"{digest.hexdigest()[:24]}.{suffix}"

    def add(self, source, flags):
        cubin, _ = compile_source(source, self.target, *flags)
        self.write(source, flags, cubin)

    def write(self, source, flags, cubin):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path(source, flags).write_bytes(cubin)


def kernel_name(source):
    """The name of the one kernel of `source`."""
    return re.search(r"gpu\.func @(\w+)", source)[1]


def descriptor(address, shape):
    """The parameters that a contiguous memref becomes."""
    strides = [int(np.prod(shape[dim + 1 :])) for dim in range(len(shape))]
    return [np.uint64(number) for number in [address, address, 0, *shape, *strides]]


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(*arguments):
            text = c_char_p()
            self.library.cuGetErrorString(status, byref(text))
            raise ToolError(f"{name}: {text.value}")

    def load(self, cubin, name):
        module, function = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), cubin)
        self.call("cuModuleGetFunction", byref(function), module, name.encode())
        return function

    def bind(self, function, grid, block, parameters):
        """A function that launches on a stream, given NumPy scalars as parameters."""
        arrays = [np.array(parameter) for parameter in parameters]
        pointers = (c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

        def launch(stream=0, _keep_alive=arrays):
            shape = [grid, 1, 1, block, 1, 1]
            self.call("cuLaunchKernel", function, *shape, 0, c_void_p(stream), pointers, None)

        return launch


class CubinRunner:
    def __init__(self, store, flags):
        self.store, self.flags, self.driver = store, flags, Driver()

    def __call__(self, case):
        call = self.driver.call
        parameters, buffers = [], []
        for argument in case.arguments:
            if (array := array_of(argument)) is None:
                parameters.append(argument)
                continue
            array, address = array.copy(), c_uint64()
            call("cuMemAlloc_v2", byref(address), c_size_t(max(4, (array.nbytes + 3) // 4 * 4)))
            call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
            buffers.append((array, address))
            words = descriptor(address.value, array.shape)
            parameters += words[:1] if isinstance(argument, Pointer) else words

        cubin = self.store.path(case.source, self.flags + case.flags).read_bytes()
        function = self.driver.load(cubin, kernel_name(case.source))
        self.driver.bind(function, case.grid, case.block, parameters)()
        call("cuCtxSynchronize")
        for array, address in buffers:
            call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), address, c_size_t(array.nbytes))
            call("cuMemFree_v2", address)
        return [array for array, _ in buffers]
