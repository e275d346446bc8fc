//===- ExternalTool.cpp - Run a vendor's assembler ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExternalTool.h"
#include "atomicx/Pipelines/Compiler.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using mlir::atomicx::ExternalTool;

static std::vector<std::string> &getToolDirectories() {
  static std::vector<std::string> directories;
  return directories;
}

void mlir::atomicx::addToolDirectory(StringRef path) {
  getToolDirectories().push_back(path.str());
}

static Expected<std::string> findProgram(const ExternalTool &tool) {
  if (std::optional<std::string> path = sys::Process::GetEnv(tool.variable)) {
    if (sys::fs::can_execute(*path))
      return *path;
    return createStringError(tool.variable + " names '" + *path +
                             "', which is not a program");
  }
  auto directories = to_vector_of<StringRef>(getToolDirectories());
  directories.push_back(ATOMICX_LLVM_TOOLS);
  if (auto path = sys::findProgramByName(tool.name, directories))
    return *path;
  if (auto path = sys::findProgramByName(tool.name))
    return *path;
  return createStringError("cannot find " + tool.name + " on the PATH or in " +
                           tool.variable + "; " + tool.advice);
}

Expected<std::string> ExternalTool::run(ArrayRef<StringRef> arguments,
                                        StringRef input) const {
  Expected<std::string> program = findProgram(*this);
  if (!program)
    return program.takeError();

  std::array<SmallString<128>, 3> paths;
  std::array<FileRemover, 3> removers;
  for (auto [path, remover] : zip_equal(paths, removers)) {
    if (std::error_code error =
            sys::fs::createTemporaryFile("atomicx", "", path))
      return createStringError("cannot create a temporary file: " +
                               error.message());
    remover.setFile(path);
  }
  auto &[inputPath, outputPath, logPath] = paths;
  if (std::error_code error = sys::writeFileWithEncoding(inputPath, input))
    return createFileError(inputPath, error);

  SmallVector<StringRef> command = {*program};
  append_range(command, arguments);
  append_values(command, inputPath.str(), "-o", outputPath.str());
  std::string problem;
  int status =
      sys::ExecuteAndWait(*program, command, std::nullopt,
                          {"", logPath.str(), logPath.str()}, 0, 0, &problem);

  StringRef resultPath = status == 0 ? outputPath : logPath;
  auto result = MemoryBuffer::getFile(resultPath);
  if (!result)
    return createFileError(resultPath, result.getError());
  if (status != 0)
    return createStringError(name + " failed: " + problem +
                             (*result)->getBuffer().trim());
  return (*result)->getBuffer().str();
}
