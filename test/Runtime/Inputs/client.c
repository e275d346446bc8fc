//===- client.c - Scatters through the C API ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The argument is examples/index-add.mlir.

#include "atomicx-c/Scatter.h"

#include <stdio.h>
#include <string.h>

enum { Host = 1, Int = 0, Float = 2 };

static MlirStringRef text(const char *string) {
  return mlirStringRefCreate(string, strlen(string));
}

static void print(MlirStringRef line, void *unused) {
  printf("%.*s\n", (int)line.length, line.data);
}

static AtomicxArgument array(void *data, uint8_t code, uint32_t bits,
                             int32_t rank, const int64_t *shape) {
  return (AtomicxArgument){.data = data,
                           .deviceType = Host,
                           .typeCode = code,
                           .typeBits = bits,
                           .rank = rank,
                           .shape = shape};
}

static float out[2][2], rows[3][2] = {{1, 2}, {4, 8}, {16, 32}};
static int64_t keys[3] = {1, 0, 1};

static void show(AtomicxStatus status) {
  const char *names[] = {[AtomicxSuccess] = "success",
                         [AtomicxBadArgument] = "bad argument",
                         [AtomicxFailure] = "failure",
                         [AtomicxBadIndex] = "bad index",
                         [AtomicxOverflow] = "overflow"};
  printf("%s: %g %g %g %g\n", names[status], out[0][0], out[0][1], out[1][0],
         out[1][1]);
  memset(out, 0, sizeof(out));
}

int main(int argc, char **argv) {
  static char source[4096];
  FILE *file = fopen(argv[1], "r");
  if (!file || !fread(source, 1, sizeof(source) - 1, file) || fclose(file))
    return 1;
  AtomicxOutput output = {print, NULL};
  const int64_t outShape[] = {2, 2}, rowsShape[] = {3, 2};
  AtomicxArgument arguments[] = {array(out, Float, 32, 2, outShape),
                                 array(keys, Int, 64, 1, rowsShape),
                                 array(rows, Float, 32, 2, rowsShape)};

  AtomicxCompileOptions options = {.target = text("sm_90")};
  AtomicxProgram *program =
      atomicxCompile(text(source), text("example"), &options, output);
  // CHECK: index_add
  atomicxProgramGet(program, AtomicxFunctionNames, output);
  AtomicxCall call = {.simulate = true};
  // CHECK-NEXT: success: 4 8 17 34
  show(atomicxProgramCall(program, &call, 3, arguments, output));
  // CHECK-NEXT: takes 3 arguments
  // CHECK-NEXT: bad argument: 0 0 0 0
  show(atomicxProgramCall(program, &call, 2, arguments, output));
  // CHECK-NEXT: line 11: index -1 is out of bounds for an axis of size 2
  // CHECK-NEXT: bad index: 4 8 1 2
  keys[2] = -1;
  show(atomicxProgramCall(program, &call, 3, arguments, output));
  // CHECK-NEXT: there is no function 'other'; the functions are index_add
  // CHECK-NEXT: bad argument: 0 0 0 0
  call.function = text("other");
  show(atomicxProgramCall(program, &call, 3, arguments, output));
  atomicxProgramDestroy(program);

  AtomicxScatter scatter = {&arguments[0], &arguments[1], 1, &arguments[2]};
  // CHECK-NEXT: success: 4 8 17 34
  show(atomicxScatter(&scatter, output));
  // CHECK-NEXT: index -1 is out of bounds for an axis of size 2
  // CHECK-NEXT: bad index: 0 0 0 0
  scatter.bounds = text("strict");
  show(atomicxScatter(&scatter, output));
  // CHECK-NEXT: unknown kind 'mean'
  // CHECK-NEXT: bad argument: 0 0 0 0
  scatter.kind = text("mean");
  show(atomicxScatter(&scatter, output));

  int64_t large = INT64_MAX;
  AtomicxArgument integers = array(out, Int, 32, 1, outShape);
  AtomicxArgument number = array(&large, Int, 64, 0, NULL);
  scatter = (AtomicxScatter){&integers, &arguments[1], 1, &number,
                             .kind = text("max")};
  // CHECK-NEXT: a value does not fit
  // CHECK-NEXT: overflow: 0 0 0 0
  show(atomicxScatter(&scatter, output));
  // CHECK-NEXT: success
  show(atomicxSynchronize(output));
  return 0;
}
