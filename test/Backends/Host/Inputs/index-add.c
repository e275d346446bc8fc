//===- index-add.c - Checks an object of examples/index-add.mlir ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// With an argument, the last index is out of bounds.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MATRIX float *, float *, int64_t, int64_t, int64_t, int64_t, int64_t
// NOLINTNEXTLINE(readability-identifier-naming)
void index_add(MATRIX, int64_t *, int64_t *, int64_t, int64_t, int64_t, MATRIX);

static int check(int64_t count, int64_t rows, int64_t width, int isBad) {
  float *out = (float *)calloc(rows * width, sizeof(float));
  float *expected = (float *)calloc(rows * width, sizeof(float));
  float *values = (float *)calloc(count * width, sizeof(float));
  int64_t *index = (int64_t *)calloc(count, sizeof(int64_t));
  uint64_t random = 1;
  for (int64_t i = 0; i < count; ++i) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    index[i] = i % 64 > 40 ? index[i - 1] : (int64_t)(random >> 33) % rows;
    for (int64_t j = 0; j < width; ++j) {
      values[i * width + j] = (float)((i + 3 * j) % 17 - 8);
      expected[index[i] * width + j] += values[i * width + j];
    }
  }
  if (isBad)
    index[count - 1] = rows;

  index_add(out, out, 0, rows, width, width, 1, index, index, 0, count, 1,
            values, values, 0, count, width, width, 1);
  int64_t wrong = 0;
  for (int64_t i = 0; i < rows * width; ++i)
    wrong += out[i] != expected[i];
  if (wrong)
    printf("%ld wrong: %ld x %ld into %ld\n", wrong, count, width, rows);
  free(out);
  free(expected);
  free(values);
  free(index);
  return wrong != 0;
}

int main(int argc, char **argv) {
  int failures = 0;
  for (int64_t width = 1; width <= 70; ++width)
    failures += check(101, 13, width, argc > 1);
  for (int64_t width = 1; width < 1000; width = width * 4 - 1) {
    int64_t count = 120000 / width;
    failures += check(count, 10, width, 0);
    failures += check(count, 2 * count, width, 0);
  }
  return failures;
}
