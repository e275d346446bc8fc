//===- Program.h - Compile and launch, from C -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_C_PROGRAM_H
#define ATOMICX_C_PROGRAM_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A compiled module. It may be used from several threads at once.
typedef struct AtomicxProgram AtomicxProgram;

typedef enum {
  AtomicxSuccess,
  /// A launch or a call was refused before it started.
  AtomicxBadArgument,
  AtomicxFailure,
  /// A scatter met an index that is out of bounds.
  AtomicxBadIndex,
  /// `atomicxScatter` got an integer that its destination cannot hold.
  AtomicxOverflow,
} AtomicxStatus;

/// Gets a function's text: its result or, if it fails, the error.
typedef struct {
  MlirStringCallback callback;
  void *userData;
} AtomicxOutput;

/// All zeros is the default of each.
typedef struct {
  MlirStringRef target;
  bool unoptimized;
  bool lineInfo;
  bool assumeDeviceLocal;
  /// "written", "relaxed" or "accumulate".
  MlirStringRef importAs;
  const uint32_t *workgroupBudget;
  /// For kernels that state none.
  int32_t block[3];
} AtomicxCompileOptions;

/// Compiles MLIR text or bytecode, which errors call `name`. Null on failure.
MLIR_CAPI_EXPORTED AtomicxProgram *
atomicxCompile(MlirStringRef source, MlirStringRef name,
               const AtomicxCompileOptions *options, AtomicxOutput error);

MLIR_CAPI_EXPORTED void atomicxProgramDestroy(AtomicxProgram *program);

typedef enum {
  AtomicxBinary,
  AtomicxAssembly,
  // These call the output once for each.
  AtomicxRemarks,
  AtomicxKernelNames,
  AtomicxFunctionNames,
} AtomicxProduct;

MLIR_CAPI_EXPORTED AtomicxStatus atomicxProgramGet(AtomicxProgram *program,
                                                   AtomicxProduct product,
                                                   AtomicxOutput output);

/// A number if it has a text, and otherwise an array, with DLPack's fields.
typedef struct {
  MlirStringRef text;
  void *data;
  int32_t deviceType, deviceId;
  uint8_t typeCode;
  uint32_t typeBits;
  int32_t rank;
  /// The strides are in elements, or null for row-major order.
  const int64_t *shape, *strides;
  bool isReadOnly;
} AtomicxArgument;

typedef struct {
  MlirStringRef kernel;
  uint32_t grid[3], block[3];
  uint32_t dynamicWorkgroupMemory;
  /// A `CUstream` or a `hipStream_t`.
  void *stream;
  bool simulate;
  uint64_t seed;
  /// The simulator's limit, if it is not zero.
  uint64_t maxSteps;
  /// Leaves out the tests of indices and divisors that a host's kernel gets.
  bool unchecked;
} AtomicxLaunch;

/// Arrays in the device's memory are used where they lie. Those on the host are
/// copied to any other device and back, and then the call waits for the kernel.
MLIR_CAPI_EXPORTED AtomicxStatus atomicxProgramLaunch(
    AtomicxProgram *program, const AtomicxLaunch *launch, intptr_t count,
    const AtomicxArgument *arguments, AtomicxOutput error);

typedef struct {
  /// It may be empty if the module has only one.
  MlirStringRef function;
  // These are as in `AtomicxLaunch`.
  void *stream;
  bool simulate;
  uint64_t seed;
  uint64_t maxSteps;
  /// A scatter is tested even so.
  bool unchecked;
} AtomicxCall;

/// Runs a host function, such as one with scatters, once. Arrays are passed as
/// for a launch. If all are on a GPU the call does not wait, so a bad index is
/// reported by the stream's next call, or by `atomicxSynchronize`.
MLIR_CAPI_EXPORTED AtomicxStatus atomicxProgramCall(
    AtomicxProgram *program, const AtomicxCall *call, intptr_t count,
    const AtomicxArgument *arguments, AtomicxOutput error);

/// Waits for the GPUs that calls have used, and reports the first error that a
/// scatter has left.
MLIR_CAPI_EXPORTED AtomicxStatus atomicxSynchronize(AtomicxOutput error);

/// Adds a place to look for `ptxas`, `ld.lld` and `llvm-as-14` before the
/// `PATH`. Call it before any compilation.
MLIR_CAPI_EXPORTED void atomicxAddToolDirectory(MlirStringRef path);

#ifdef __cplusplus
}
#endif

#endif // ATOMICX_C_PROGRAM_H
