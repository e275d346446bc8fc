//===- Compile.cpp - Compile kernels for a chip ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "atomicx-c/Tools.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::atomicx;
namespace cl = llvm::cl;

namespace {
enum class Output : uint8_t { Binary, Assembly, LLVM, HostCode };

struct Compiler : Driver {
  LogicalResult act(OwningOpRef<ModuleOp> module,
                    PipelineOptions options) override;
  LogicalResult emitHostCode(ModuleOp module, const PipelineOptions &options);

  cl::opt<std::string> outputPath{"o", cl::value_desc("file"),
                                  cl::desc("The output file"), cl::init("-"),
                                  category};
  cl::opt<Output> output{
      "emit", cl::desc("What to write"), cl::init(Output::Binary),
      cl::values(
          clEnumValN(Output::Binary, "binary",
                     "What the device loads (default)"),
          clEnumValN(Output::Assembly, "asm", "The same as text"),
          clEnumValN(Output::LLVM, "llvm", "Optimized LLVM IR"),
          clEnumValN(Output::HostCode, "host",
                     "The MLIR that launches the kernels of the scatters")),
      category};
  cl::opt<bool> lineInfo{
      "line-info", cl::desc("Keep source locations in the output"), category};
  cl::opt<std::string> cpu{
      "cpu", cl::value_desc("name"),
      cl::desc("The processor for a host's scatters, if not this machine's"),
      category};
  cl::list<int32_t> blockSize{
      "block", cl::CommaSeparated, cl::value_desc("X[,Y,Z]"),
      cl::desc("The size of a block, for kernels that state none"), category};
};
} // namespace

static llvm::Expected<std::string> emit(const CompiledModule &compiled,
                                        Output output) {
  if (output == Output::Binary)
    return compiled.emitBinary();
  if (output == Output::Assembly)
    return compiled.emitAssembly();
  llvm::Expected<const llvm::Module &> module = compiled.getLLVMModule();
  if (!module)
    return module.takeError();
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

LogicalResult Compiler::emitHostCode(ModuleOp module,
                                     const PipelineOptions &options) {
  OwningOpRef<ModuleOp> hostCode;
  if (failed(findUnit(module, options, &hostCode)))
    return failure();
  if (!hostCode)
    return report(llvm::createStringError(
        "--emit=host needs a scatter, and a target that is not a host"));
  std::string text;
  llvm::raw_string_ostream(text) << *hostCode << '\n';
  return report(writeFiles({{outputPath, std::move(text)}}, inputPath));
}

LogicalResult Compiler::act(OwningOpRef<ModuleOp> module,
                            PipelineOptions options) {
  if (output == Output::Binary && outputPath == "-" &&
      llvm::sys::Process::StandardOutIsDisplayed())
    return report(llvm::createStringError(
        "not writing a binary to a terminal; pass -o FILE or --emit=asm"));

  if (output == Output::HostCode)
    return emitHostCode(*module, options);
  options.cpu = cpu;
  options.lineInfo = lineInfo;
  options.blockSize.assign(blockSize.begin(), blockSize.end());
  FailureOr<CompiledModule> compiled =
      CompiledModule::compile(*module, options);
  if (failed(compiled))
    return failure();
  llvm::Expected<std::string> contents = emit(*compiled, output);
  if (!contents)
    return report(contents.takeError());
  return report(writeFiles({{outputPath, std::move(*contents)}}, inputPath));
}

int atomicxCompileMain(int argc, char **argv) {
  return Compiler().main(argc, argv, "Compiles kernels, or host functions\n");
}
