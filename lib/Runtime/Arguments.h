//===- Arguments.h - Bind arrays and numbers to a kernel --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_ARGUMENTS_H
#define ATOMICX_LIB_RUNTIME_ARGUMENTS_H

#include "Signature.h"
#include "atomicx/Runtime/Program.h"

namespace mlir::atomicx {

/// An array that the kernel writes a copy of.
struct Staged {
  void readBack(Launch &launch) const {
    array->movedTo(launch.buffers[buffer].bytes.data() + offset, strides)
        .copyTo(*array);
  }

  const Array *array;
  /// Its index in `Launch::buffers`, and its place there.
  size_t buffer;
  int64_t offset;
  SmallVector<int64_t> strides;
};

/// The memory that the target's kernels reach without a copy.
std::optional<Array::Place> getOwnPlace(const Target &target);

/// The element type of an array of `type`, a scalar or a complex number.
DType getDType(Type type);

/// Marks `error` as one that came before anything ran.
inline llvm::Error refuse(llvm::Error error) {
  return llvm::createStringError(std::errc::invalid_argument, "%s",
                                 toString(std::move(error)).c_str());
}

/// Checks `arguments`, and fills in the parameters, buffers and device of
/// `launch`. An array in the place `direct` is passed where it lies, and one on
/// the host is copied.
llvm::Expected<SmallVector<Staged, 0>>
bindArguments(const Signature &signature, ArrayRef<Argument> arguments,
              std::optional<Array::Place> direct, Launch &launch);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_ARGUMENTS_H
