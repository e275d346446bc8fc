//===- Driver.h - What the compiler and the runner share --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TOOLS_DRIVER_H
#define ATOMICX_LIB_TOOLS_DRIVER_H

#include "atomicx/Pipelines/Compiler.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::atomicx {

/// Options are members, since both tools are in one library.
class Driver {
public:
  Driver();
  virtual ~Driver() = default;

  /// Parses the command line and the input, and acts on them. Returns the exit
  /// status.
  int main(int argc, char **argv, StringRef overview);

protected:
  virtual LogicalResult act(OwningOpRef<ModuleOp> module,
                            PipelineOptions options) = 0;

  /// The options that `--help` shows.
  llvm::cl::OptionCategory shown{"atomicx options"};
  llvm::cl::cat category{shown};
  llvm::cl::opt<std::string> inputPath;

private:
  llvm::cl::opt<std::string> targetName;
  llvm::cl::opt<bool> unoptimized, explain, assumeDeviceLocal, verifyEach;
  llvm::cl::opt<ImportAs> importAs;
  llvm::cl::opt<uint32_t> workgroupBudget;
  llvm::cl::opt<HostSchedule> schedule;
};

/// Has the compiler look for its assemblers beside this program first.
void useOwnDirectory();

void printVersion(raw_ostream &os);

/// Null after printing an error.
std::unique_ptr<llvm::MemoryBuffer> openInput(StringRef path);

/// Writes every file whole or, as far as the file system allows, none of them.
/// The path "-" is the standard output. None may be `inputPath`.
llvm::Error writeFiles(ArrayRef<std::pair<std::string, std::string>> files,
                       StringRef inputPath = {});

/// Prints `error`, if it is one and has a message.
LogicalResult report(llvm::Error error);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TOOLS_DRIVER_H
