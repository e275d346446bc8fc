// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cub/device/device_histogram.cuh>

// Without scratch memory, this only sets `size` to the bytes that it needs.
extern "C" int histogram(void *scratch, size_t *size, int *counts, int bins,
                         const int *samples, int count) {
  return cub::DeviceHistogram::HistogramEven(scratch, *size, samples, counts,
                                             bins + 1, 0, bins, count);
}
