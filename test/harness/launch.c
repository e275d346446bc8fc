//===- launch.c - Run one host kernel on standard input -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TEST_HARNESS_LAUNCH_C
#define ATOMICX_TEST_HARNESS_LAUNCH_C

// Each parameter is three 64-bit words: the index of its buffer or -1, a value,
// and the size of the bytes that follow if it brings a new buffer. The buffers
// go to the standard output afterwards.

#include "atomicx/Runtime/HostLaunch.h"

#include <stdio.h>
#include <stdlib.h>

enum { MaxParameters = 256 };

void entry(void **parameters);

int main(int argc, char **argv) {
  static uint64_t values[MaxParameters], sizes[MaxParameters];
  static void *parameters[MaxParameters], *buffers[MaxParameters];
  int64_t record[3];
  for (int count = 0; fread(record, sizeof(record), 1, stdin) == 1; ++count) {
    int64_t buffer = record[0];
    values[count] = record[1];
    parameters[count] =
        buffer < 0 ? (void *)&values[count] : (void *)&buffers[buffer];
    if (buffer < 0 || buffers[buffer])
      continue;
    sizes[buffer] = record[2];
    buffers[buffer] = aligned_alloc(256, sizes[buffer] / 256 * 256 + 256);
    if (fread(buffers[buffer], 1, sizes[buffer], stdin) != sizes[buffer])
      return EXIT_FAILURE;
  }

  uint32_t grid[3] = {strtoul(argv[1], NULL, 10), 1, 1};
  uint32_t block[3] = {strtoul(argv[2], NULL, 10), 1, 1};
  if (atomicxLaunch(entry, parameters, grid, block) != 0)
    return EXIT_FAILURE;
  for (int buffer = 0; buffers[buffer]; ++buffer)
    fwrite(buffers[buffer], 1, sizes[buffer], stdout);
  return EXIT_SUCCESS;
}

#endif // ATOMICX_TEST_HARNESS_LAUNCH_C
