"""Runs metallibs that were compiled elsewhere on a Mac's GPU, through PyObjC."""

import numpy as np

from .case import array_of
from .cubins import descriptor, kernel_name
from .tools import ToolError


def bindings(arguments):
    """The contents of each buffer, as docs/metal.md lays them out."""
    numbers, buffers = b"", []
    for argument in arguments:
        if (array := array_of(argument)) is None:
            numbers += argument.tobytes().ljust(8, b"\0")
        else:
            numbers += np.array(descriptor(0, array.shape)[2:]).tobytes()
            buffers.append(array.tobytes())
    return [data + bytes(8 - len(data) % 8) for data in [numbers, *buffers]]


def _checked(result, error):
    if result is None:
        raise ToolError(str(error))
    return result


class MacRunner:
    def __init__(self, store, flags):
        import Foundation

        import Metal

        self.store, self.flags = store, flags
        self.to_url = Foundation.NSURL.fileURLWithPath_
        self.device = Metal.MTLCreateSystemDefaultDevice()
        self.queue = self.device.newCommandQueue()

    def __call__(self, case):
        device = self.device
        url = self.to_url(str(self.store.path(case.source, self.flags + case.flags)))
        library = _checked(*device.newLibraryWithURL_error_(url, None))
        function = library.newFunctionWithName_(kernel_name(case.source))
        pipeline = _checked(*device.newComputePipelineStateWithFunction_error_(function, None))

        commands = self.queue.commandBuffer()
        encoder = commands.computeCommandEncoder()
        encoder.setComputePipelineState_(pipeline)
        buffers = [
            device.newBufferWithBytes_length_options_(data, len(data), 0)
            for data in bindings(case.arguments)
        ]
        for index, buffer in enumerate(buffers):
            encoder.setBuffer_offset_atIndex_(buffer, 0, index)
        encoder.dispatchThreadgroups_threadsPerThreadgroup_((case.grid, 1, 1), (case.block, 1, 1))
        encoder.endEncoding()
        commands.commit()
        commands.waitUntilCompleted()
        if commands.error():
            raise ToolError(str(commands.error()))

        arrays = [array for array in map(array_of, case.arguments) if array is not None]
        return [
            np.frombuffer(buffer.contents().as_buffer(buffer.length()), array.dtype, array.size)
            .reshape(array.shape)
            .copy()
            for buffer, array in zip(buffers[1:], arrays, strict=True)
        ]
