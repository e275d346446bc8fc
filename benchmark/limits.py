"""What the card itself can do, to judge the timings by."""

import statistics
from collections.abc import Callable

import numpy as np

from .contenders.cuda import Cuda
from .device import Device
from .tuning import sample


def measure_limits(device: Device, cuda: Cuda) -> dict[str, float]:
    def seconds(launch: Callable[[], object]) -> float:
        launch()
        return statistics.median(sample(lambda: device.seconds(launch), 25, 0.1))

    source, destination = device.zeros(1 << 28).normal_(), device.zeros(1 << 28)
    function = cuda.function("atomic_rate")

    def atomics(blocks: int, step: int) -> float:
        parameters = [np.uint64(destination.data_ptr()), np.uint32(step)]
        return seconds(device.driver.bind(function, blocks, 1024, parameters))

    def rate(blocks: int, step: int) -> float:
        return blocks * 1024 / atomics(blocks, step) / 1e9

    copy = seconds(lambda: destination.copy_(source))
    return {
        "copy, GB/s read and written": 2 * source.nbytes / copy / 1e9,
        "f32 atomics a nanosecond, one address": rate(1 << 12, 0),
        "f32 atomics a nanosecond, consecutive addresses": rate(1 << 16, 1),
        "f32 atomics a nanosecond, scattered addresses": rate(1 << 16, 0x9E3779B1),
        "a one-block launch, microseconds": atomics(1, 1) * 1e6,
    }
