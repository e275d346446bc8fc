//===- Program.h - What the C API's files share -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CAPI_PROGRAM_H
#define ATOMICX_LIB_CAPI_PROGRAM_H

#include "atomicx-c/Program.h"
#include "atomicx/Pipelines/Source.h"
#include "atomicx/Runtime/Program.h"

struct AtomicxProgram {
  /// Makes an error of the diagnostics of a `step` that fails.
  llvm::Error guard(llvm::function_ref<llvm::LogicalResult()> step);
  /// Makes `program` of a module in the context of `source`.
  llvm::Error adopt(mlir::OwningOpRef<mlir::ModuleOp> module,
                    mlir::atomicx::PipelineOptions options);
  llvm::Error compile(const AtomicxCompileOptions &options);

  mlir::atomicx::Source source;
  std::unique_ptr<mlir::atomicx::Program> program = nullptr;
};

namespace mlir::atomicx {

/// The variable that forces a host schedule, for tests and experiments.
constexpr char scheduleVariable[] = "ATOMICX_SCHEDULE";

/// Gives `output` the message of `error`, if it is one.
AtomicxStatus finish(llvm::Error error, AtomicxOutput output);

/// Fills in `array`, or says why `argument` cannot be one.
const char *toArray(const AtomicxArgument &argument, Array &array);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CAPI_PROGRAM_H
