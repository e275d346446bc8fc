//===- Driver.h - What the compiler and the runner share --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TOOLS_DRIVER_H
#define ATOMICX_TOOLS_DRIVER_H

#include "atomicx/Pipelines/Compiler.h"

#include "llvm/Support/CommandLine.h"

namespace mlir::atomicx {

/// The options that `--help` shows.
llvm::cl::OptionCategory &getToolCategory();

/// Parses the command line and the input, and runs `action` on it. Returns the
/// exit status.
int runTool(int argc, char **argv, StringRef overview,
            function_ref<LogicalResult(ModuleOp, PipelineOptions)> action);

/// Prints `error`, if it is one.
LogicalResult report(llvm::Error error);

/// Writes every file whole or, as far as the file system allows, none of them.
/// The path "-" is the standard output.
llvm::Error writeFiles(ArrayRef<std::pair<std::string, std::string>> files);

} // namespace mlir::atomicx

#endif // ATOMICX_TOOLS_DRIVER_H
