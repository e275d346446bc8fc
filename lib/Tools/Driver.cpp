//===- Driver.cpp - What the compiler and the runner share ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "atomicx/Pipelines/Source.h"
#include "atomicx/Target/Target.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::atomicx;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

Driver::Driver()
    : inputPath(cl::Positional, cl::Required, cl::desc("<input.mlir>"),
                category),
      targetName("target", cl::value_desc("chip"),
                 cl::desc("The chip, such as sm_90, if not the one that the "
                          "gpu.module names"),
                 category),
      unoptimized("O0", cl::desc("Legalize each op by itself; combine nothing"),
                  category),
      explain("explain", cl::desc("Say what each op became and why"), category),
      assumeDeviceLocal(
          "assume-device-local",
          cl::desc("Promise that every atomic is on the device's own memory"),
          category),
      verifyEach("verify-each", cl::desc("Verify the IR after each pass"),
                 cl::Hidden),
      importAs("import-as", cl::desc("What upstream's atomics need"),
               cl::init(ImportAs::Written), getImportAsValues(), category),
      workgroupBudget(
          "workgroup-budget", cl::value_desc("bytes"),
          cl::desc("The workgroup memory that partial totals may take"),
          category),
      schedule("schedule", cl::desc("The host's only schedule of scatters"),
               cl::init(HostSchedule::Auto), getHostScheduleValues(),
               category) {}

void atomicx::useOwnDirectory() {
  addToolDirectory(
      llvm::sys::path::parent_path(fs::getMainExecutable(nullptr, nullptr)));
}

void atomicx::printVersion(raw_ostream &os) {
  os << "atomicx version " ATOMICX_VERSION "\n";
}

LogicalResult atomicx::report(llvm::Error error) {
  if (!error)
    return success();
  if (std::string text = toString(std::move(error)); !text.empty())
    llvm::WithColor::error() << text << '\n';
  return failure();
}

std::unique_ptr<llvm::MemoryBuffer> atomicx::openInput(StringRef path) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &problem);
  if (!file)
    llvm::WithColor::error() << problem << '\n';
  return file;
}

int Driver::main(int argc, char **argv, StringRef overview) {
  llvm::InitLLVM init(argc, argv);
  // The back end gives up this way on code that it cannot compile.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    llvm::WithColor::error() << "LLVM cannot go on: " << reason << '\n';
    std::_Exit(EXIT_FAILURE);
  });
  useOwnDirectory();
  registerPassManagerCLOptions();
  cl::AddExtraVersionPrinter(printVersion);
  cl::HideUnrelatedOptions(shown);
  cl::ParseCommandLineOptions(argc, argv, overview);
  if (!targetName.empty() &&
      failed(report(Target::lookup(targetName).takeError())))
    return EXIT_FAILURE;

  std::unique_ptr<llvm::MemoryBuffer> file = openInput(inputPath);
  if (!file)
    return EXIT_FAILURE;

  Source source(file->getBuffer(), file->getBufferIdentifier());
  SourceMgrDiagnosticHandler handler(source.files, &source.context);
  OwningOpRef<ModuleOp> module = source.parse();
  if (!module)
    return EXIT_FAILURE;

  PipelineOptions options;
  options.target = targetName;
  options.optimize = !unoptimized;
  options.explain = explain;
  options.verifyEach = verifyEach;
  options.importAs = importAs;
  options.schedule = schedule;
  options.assumeDeviceLocal = assumeDeviceLocal;
  if (workgroupBudget.getNumOccurrences() > 0)
    options.workgroupBudget = workgroupBudget;
  return failed(act(std::move(module), options)) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static llvm::Error writeTo(llvm::raw_fd_ostream &stream, StringRef path,
                           StringRef contents) {
  stream << contents;
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

llvm::Error
atomicx::writeFiles(ArrayRef<std::pair<std::string, std::string>> files,
                    StringRef inputPath) {
  SmallVector<std::pair<fs::TempFile, std::string>> staged;
  llvm::scope_exit discard([&] {
    for (auto &[file, path] : staged)
      consumeError(file.discard());
  });

  for (const auto &[path, contents] : files) {
    // A pipe or a device cannot be replaced, only written to.
    if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
      std::error_code error;
      llvm::raw_fd_ostream stream(path, error);
      if (error)
        return llvm::createFileError(path, error);
      if (llvm::Error problem = writeTo(stream, path, contents))
        return problem;
      continue;
    }
    if (fs::equivalent(path, inputPath))
      return llvm::createStringError("the output '" + path +
                                     "' would overwrite the input");
    SmallString<128> resolved;
    if (fs::real_path(path, resolved)) {
      resolved = path;
      if (std::error_code error = fs::make_absolute(resolved))
        return llvm::createFileError(path, error);
      llvm::sys::path::remove_dots(resolved);
    }
    if (llvm::is_contained(llvm::make_second_range(staged), resolved))
      return llvm::createStringError("two outputs would go to '" + path + "'");
    SmallString<128> model = llvm::sys::path::parent_path(resolved);
    llvm::sys::path::append(model, ".atomicx-%%%%%%%%");
    llvm::Expected<fs::TempFile> file = fs::TempFile::create(model);
    if (!file)
      return llvm::createFileError(path, file.takeError());
    llvm::raw_fd_ostream stream(file->FD, /*shouldClose=*/false);
    staged.emplace_back(std::move(*file), resolved);
    if (llvm::Error problem = writeTo(stream, path, contents))
      return problem;
  }

  while (!staged.empty()) {
    auto [file, path] = staged.pop_back_val();
    if (llvm::Error error = file.keep(path))
      return llvm::createFileError(path, std::move(error));
  }
  return llvm::Error::success();
}
