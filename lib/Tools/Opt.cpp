//===- Opt.cpp - Run passes, as mlir-opt does -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "atomicx-c/Tools.h"
#include "atomicx/Pipelines/Source.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::atomicx;

int atomicxOptMain(int argc, char **argv) {
  useOwnDirectory();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  registerDialects(registry);
  atomicx::registerPasses();
  llvm::cl::AddExtraVersionPrinter(printVersion);
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "atomicx optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  // Upstream's own main refuses a byte order mark, and deletes the old output
  // when it fails.
  llvm::InitLLVM init(argc, argv);
  std::unique_ptr<llvm::MemoryBuffer> file = openInput(inputPath);
  if (!file)
    return EXIT_FAILURE;
  std::string text;
  llvm::raw_string_ostream buffered(text);
  if (failed(MlirOptMain(
          outputPath == "-" ? static_cast<raw_ostream &>(llvm::outs())
                            : buffered,
          copyText(file->getBuffer(), file->getBufferIdentifier()), registry,
          config)))
    return EXIT_FAILURE;
  return asMainReturnCode(report(writeFiles({{outputPath, std::move(text)}})));
}
