//===- Operands.h - Python objects for the C API ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PYTHON_OPERANDS_H
#define ATOMICX_PYTHON_OPERANDS_H

#include "atomicx-c/Program.h"

#include "mlir/Bindings/Python/Nanobind.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <nanobind/stl/string_view.h>

namespace mlir::atomicx::python {

inline MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

/// Collects what the C API gives.
struct Texts {
  AtomicxOutput getOutput();
  /// Raises one of the package's exceptions, with the last text.
  [[noreturn]] void raise(const char *type) const;
  /// Raises the exception for `status`, if it is that of an error.
  void check(AtomicxStatus status) const;

  std::vector<std::string> all;
};

/// Calls the C API without the GIL, and raises any error. `function` takes
/// where that goes.
void runReleased(llvm::function_ref<AtomicxStatus(AtomicxOutput)> function);

using Tensor = nanobind::ndarray<nanobind::ro>;

/// `exported` is what `_arrays.export` gives: a text, or else a capsule or an
/// array, whether that is read-only, and a type code that overrides its own.
/// The result points into it, and into `tensor`.
AtomicxArgument toArgument(nanobind::handle exported, Tensor &tensor,
                           size_t index);

} // namespace mlir::atomicx::python

#endif // ATOMICX_PYTHON_OPERANDS_H
