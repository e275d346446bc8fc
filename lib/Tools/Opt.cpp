//===- Opt.cpp - Run passes, as mlir-opt does -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "atomicx-c/Tools.h"
#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int atomicxOptMain(int argc, char **argv) {
  mlir::atomicx::useOwnDirectory();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  mlir::atomicx::registerDialects(registry);
  mlir::atomicx::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "atomicx optimizer driver\n", registry));
}
