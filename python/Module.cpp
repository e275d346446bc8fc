//===- Module.cpp - The extension module ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"
#include "atomicx-c/Dialect.h"

#include "mlir-c/RegisterEverything.h"
#include "mlir/Bindings/Python/IRCore.h"

using namespace mlir::python::MLIR_BINDINGS_PYTHON_DOMAIN;

NB_MODULE(_atomicx, module) {
  mlirRegisterAllPasses();
  atomicxRegisterPasses();
  module.def("register_dialects", [](PyDialectRegistry &registry) {
    atomicxRegisterDialects(registry);
  });
  mlir::atomicx::python::bindBuilder(module);
  mlir::atomicx::python::bindProgram(module);
  mlir::atomicx::python::bindScatter(module);
}
