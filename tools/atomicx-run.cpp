//===- atomicx-run.cpp - Run a kernel on arrays ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "atomicx/Runtime/Arguments.h"
#include "atomicx/Target/Target.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::atomicx;
namespace cl = llvm::cl;

static const cl::cat category(getToolCategory());
static cl::opt<std::string>
    kernelName("kernel", cl::value_desc("name"),
               cl::desc("The kernel, if there are several"), category);
static cl::opt<std::string> grid("grid", cl::Required,
                                 cl::value_desc("X[,Y,Z]"),
                                 cl::desc("The number of blocks"), category);
static cl::opt<std::string> block("block", cl::Required,
                                  cl::value_desc("X[,Y,Z]"),
                                  cl::desc("The threads in a block"), category);
static cl::opt<uint32_t>
    dynamicMemory("dynamic-workgroup-memory", cl::value_desc("bytes"),
                  cl::desc("The size of gpu.dynamic_shared_memory"), category);
static cl::list<std::string> arguments("arg", cl::value_desc("file.npy|number"),
                                       cl::desc("The kernel's next argument"),
                                       category);
static cl::opt<std::string>
    outputDirectory("out-dir", cl::value_desc("directory"),
                    cl::desc("Where array argument N goes, as argN.npy"),
                    category);
static cl::opt<bool> simulated("simulate",
                               cl::desc("Run the lowered code on the CPU"),
                               category);
static cl::opt<uint64_t> seed("seed", cl::value_desc("N"),
                              cl::desc("The simulator's schedule"), category);
static cl::opt<uint64_t>
    maxSteps("max-steps", cl::value_desc("N"),
             cl::desc("The simulator's limit on accesses and iterations"),
             cl::init(SimulatorOptions().maxSteps), category);
static cl::opt<std::string>
    statisticsPath("simulator-stats", cl::value_desc("file"),
                   cl::desc("Where the simulator writes its counts, as JSON"),
                   category);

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

static llvm::Expected<Launch> parseLaunch() {
  for (const cl::Option *option :
       std::initializer_list<cl::Option *>{&seed, &maxSteps, &statisticsPath})
    if (option->getNumOccurrences() > 0 && !simulated)
      return llvm::createStringError("--" + option->ArgStr +
                                     " needs --simulate");
  Launch launch;
  launch.kernel = kernelName;
  launch.dynamicWorkgroupMemory =
      llvm::alignTo(uint64_t(dynamicMemory), wordSize);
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

static LogicalResult run(ModuleOp module, PipelineOptions options) {
  llvm::Expected<Launch> launch = parseLaunch();
  if (!launch)
    return report(launch.takeError());
  FailureOr<Operation *> unit = findUnit(module, options.target);
  if (failed(unit))
    return failure();
  auto arrays = bindArguments(*unit, arguments, *launch);
  if (!arrays)
    return report(arrays.takeError());

  if (!simulated && !options.target.empty()) {
    llvm::Expected<const Target &> target = findDeviceTarget(options.target);
    if (!target)
      return report(target.takeError());
    options.target = target->name;
  }
  // Elsewhere, the code that runs is to be the code that atomicx-compile makes.
  const Target *own = Target::around(*unit);
  if (options.target.empty()
          ? own && own->isSPIRV()
          : cantFail(Target::lookup(options.target)).isSPIRV())
    options.blockSize.assign(launch->block.begin(), launch->block.end());
  options.lineInfo = true;
  FailureOr<CompiledModule> compiled = CompiledModule::compile(module, options);
  if (failed(compiled) ||
      failed(report(checkLaunch(*launch, compiled->getTarget()))))
    return failure();

  std::vector<std::pair<std::string, std::string>> files;
  if (simulated) {
    FailureOr<Statistics> statistics =
        simulate(*compiled, *launch, {seed, maxSteps, !statisticsPath.empty()},
                 module.getContext());
    if (failed(statistics))
      return failure();
    if (!statisticsPath.empty())
      files.emplace_back(statisticsPath, toJSON(*statistics));
  } else if (failed(report(runOnDevice(*compiled, *launch)))) {
    return failure();
  }

  if (!outputDirectory.empty()) {
    if (std::error_code error =
            llvm::sys::fs::create_directories(outputDirectory))
      return report(llvm::createFileError(outputDirectory, error));
    for (BoundArray &bound : *arrays) {
      bound.readBack(*launch);
      files.emplace_back(llvm::formatv("{0}/arg{1}.npy",
                                       outputDirectory.getValue(),
                                       bound.argument),
                         bound.array.getFile());
    }
  }
  return report(writeFiles(files));
}

int main(int argc, char **argv) {
  // LLVM has an option of this name, which a release build cannot use.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("stats"))
    taken->removeArgument();
  statisticsPath.setArgStr("stats");
  return runTool(argc, argv,
                 "Runs a kernel on its device, or in the simulator\n", run);
}
