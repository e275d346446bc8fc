// Compiles a kernel for the host through the C API, and launches it.

#include "atomicx-c/Program.h"

#include <stdio.h>

static const char source[] =
    "gpu.module @kernels {\n"
    "  gpu.func @count(%total: memref<i32>, %step: i32) kernel {\n"
    "    atomicx.accumulate add %step, %total[] scope(device) : i32, "
    "memref<i32>\n"
    "    gpu.return\n"
    "  }\n"
    "}\n";

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef line, void *file) {
  fprintf(file, "%.*s\n", (int)line.length, line.data);
}

int main(void) {
  AtomicxOutput errors = {print, stderr};
  AtomicxCompileOptions options = {.target = text("cpu")};
  AtomicxProgram *program =
      atomicxCompile(text(source), text("count.mlir"), &options, errors);
  if (!program)
    return 1;
  atomicxProgramGet(program, AtomicxRemarks, (AtomicxOutput){print, stdout});

  // DLPack numbers the host 1, and signed integers 0.
  int32_t total = 0;
  AtomicxArgument arguments[] = {
      {.data = &total, .deviceType = 1, .typeCode = 0, .typeBits = 32},
      {.text = text("3")}};
  AtomicxLaunch launch = {.grid = {10, 1, 1}, .block = {64, 1, 1}};
  AtomicxStatus status =
      atomicxProgramLaunch(program, &launch, 2, arguments, errors);
  atomicxProgramDestroy(program);
  printf("total: %d\n", total);
  return status;
}
