//===- Plugin.cpp - atomicx inside a stock mlir-opt -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "atomicx", ATOMICX_VERSION,
          [](DialectRegistry *registry) {
            atomicx::registerDialects(*registry);
            atomicx::registerPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "atomicx", ATOMICX_VERSION,
          atomicx::registerPasses};
}
