//===- Bindings.h - The parts of the extension module -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PYTHON_BINDINGS_H
#define ATOMICX_PYTHON_BINDINGS_H

#include "mlir/Bindings/Python/Nanobind.h"

namespace mlir::atomicx::python {

void bindBuilder(nanobind::module_ &module);
void bindProgram(nanobind::module_ &module);
void bindScatter(nanobind::module_ &module);

} // namespace mlir::atomicx::python

#endif // ATOMICX_PYTHON_BINDINGS_H
