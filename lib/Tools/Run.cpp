//===- Run.cpp - Run a kernel on arrays -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "Npy.h"
#include "atomicx-c/Tools.h"
#include "atomicx/Runtime/Program.h"
#include "atomicx/Target/Target.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::atomicx;
namespace cl = llvm::cl;

namespace {
struct Runner : Driver {
  LogicalResult act(OwningOpRef<ModuleOp> module,
                    PipelineOptions options) override;
  llvm::Expected<Launch> parseLaunch();

  cl::opt<std::string> kernelName{"kernel", cl::value_desc("name"),
                                  cl::desc("The kernel, if there are several"),
                                  category};
  cl::opt<std::string> functionName{
      "function", cl::value_desc("name"),
      cl::desc("A host function to call, in place of a kernel"), category};
  cl::opt<std::string> grid{"grid", cl::value_desc("X[,Y,Z]"),
                            cl::desc("The number of blocks"), category};
  cl::opt<std::string> block{"block", cl::value_desc("X[,Y,Z]"),
                             cl::desc("The threads in a block"), category};
  cl::opt<uint32_t> dynamicMemory{
      "dynamic-workgroup-memory", cl::value_desc("bytes"),
      cl::desc("The size of gpu.dynamic_shared_memory"), category};
  cl::list<std::string> arguments{"arg", cl::value_desc("file.npy|number"),
                                  cl::desc("The next argument"), category};
  cl::opt<std::string> outputDirectory{
      "out-dir", cl::value_desc("directory"),
      cl::desc("Where array argument N goes, as argN.npy"), category};
  cl::opt<bool> simulated{
      "simulate", cl::desc("Run the lowered code on the CPU"), category};
  cl::opt<uint64_t> seed{"seed", cl::value_desc("N"),
                         cl::desc("The simulator's schedule"), category};
  cl::opt<uint64_t> maxSteps{
      "max-steps", cl::value_desc("N"),
      cl::desc("The simulator's limit on accesses and iterations"),
      cl::init(SimulatorOptions().maxSteps), category};
  cl::opt<std::string> statisticsPath{
      "stats", cl::value_desc("file"),
      cl::desc("Where the simulator writes its counts, as JSON"), category};
};
} // namespace

static llvm::Error parseSize(const cl::opt<std::string> &option, Dim3 &size) {
  SmallVector<StringRef> texts;
  StringRef(option).split(texts, ',');
  bool isValid = texts.size() <= size.size();
  for (auto [text, number] : llvm::zip(texts, size))
    isValid &= !text.trim().getAsInteger(10, number) && number > 0;
  if (isValid)
    return llvm::Error::success();
  return llvm::createStringError("--" + option.ArgStr +
                                 " takes one to three positive numbers, as in "
                                 "64 or 8,8, but got '" +
                                 option + "'");
}

llvm::Expected<Launch> Runner::parseLaunch() {
  for (const cl::Option *option :
       std::initializer_list<cl::Option *>{&seed, &maxSteps, &statisticsPath})
    if (option->getNumOccurrences() > 0 && !simulated)
      return llvm::createStringError("--" + option->ArgStr +
                                     " needs --simulate");
  bool isCall = functionName.getNumOccurrences() > 0;
  for (const cl::Option *option : std::initializer_list<cl::Option *>{
           &kernelName, &grid, &block, &dynamicMemory})
    if (option->getNumOccurrences() > 0 && isCall)
      return llvm::createStringError(
          "--" + option->ArgStr + " is for a kernel, and not for --function");
  if (isCall)
    return Launch();
  if (grid.getNumOccurrences() == 0 || block.getNumOccurrences() == 0)
    return llvm::createStringError(
        "pass --grid and --block for a kernel, or --function=NAME");

  Launch launch;
  launch.kernel = kernelName;
  launch.waits = true;
  launch.dynamicWorkgroupMemory = dynamicMemory;
  if (llvm::Error error = parseSize(grid, launch.grid))
    return error;
  if (llvm::Error error = parseSize(block, launch.block))
    return error;
  return launch;
}

static std::string toJSON(const Statistics &statistics) {
  llvm::json::Value json =
      llvm::json::Object{{"global_atomics", statistics.globalAtomics},
                         {"workgroup_atomics", statistics.workgroupAtomics},
                         {"hottest_address", statistics.hottestAddress},
                         {"cas_retries", statistics.casRetries}};
  return llvm::formatv("{0:2}\n", json);
}

LogicalResult Runner::act(OwningOpRef<ModuleOp> module,
                          PipelineOptions options) {
  llvm::Expected<Launch> launch = parseLaunch();
  if (!launch)
    return report(launch.takeError());
  // The diagnostics have been printed.
  auto guard = [](function_ref<LogicalResult()> step) {
    return failed(step()) ? llvm::createStringError("")
                          : llvm::Error::success();
  };
  auto program = Program::create(std::move(module), std::move(options), guard);
  if (!program)
    return report(program.takeError());

  std::optional<Call> call;
  if (functionName.getNumOccurrences() > 0)
    call = {functionName};
  auto takesArray = [&](size_t index) {
    return call ? (*program)->takesArray(*call, index)
                : (*program)->takesArray(launch->kernel, index);
  };

  std::map<size_t, NpyArray> arrays;
  SmallVector<Argument> values;
  for (auto [index, text] : llvm::enumerate(arguments)) {
    if (!StringRef(text).ends_with(".npy") &&
        !(takesArray(index) && llvm::sys::fs::exists(text))) {
      values.emplace_back(text);
      continue;
    }
    if (llvm::Error error = NpyArray::read(text).moveInto(arrays[index]))
      return report(llvm::createStringError("argument " + Twine(index) + ": " +
                                            toString(std::move(error))));
    values.emplace_back(arrays[index].getArray());
  }

  LaunchOptions how;
  how.checksOnHost = call.has_value();
  if (simulated)
    how.simulator = {seed, maxSteps, !statisticsPath.empty()};

  llvm::Expected<Statistics> statistics =
      call ? (*program)->call(*call, values, how)
           : (*program)->launch(*launch, values, how);
  if (!statistics)
    return report(statistics.takeError());

  std::vector<std::pair<std::string, std::string>> files;
  if (!statisticsPath.empty())
    files.emplace_back(statisticsPath, toJSON(*statistics));
  if (!outputDirectory.empty()) {
    if (std::error_code error =
            llvm::sys::fs::create_directories(outputDirectory))
      return report(llvm::createFileError(outputDirectory, error));
    for (auto &[index, array] : arrays)
      if (takesArray(index))
        files.emplace_back(
            llvm::formatv("{0}/arg{1}.npy", outputDirectory.getValue(), index),
            array.takeFile());
  }
  return report(writeFiles(files, inputPath));
}

int atomicxRunMain(int argc, char **argv) {
  // LLVM has an option of this name, which a release build cannot use.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("stats"))
    taken->removeArgument();
  return Runner().main(
      argc, argv,
      "Runs a kernel or a function, on its device or in the simulator\n");
}
