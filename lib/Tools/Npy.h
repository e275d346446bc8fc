//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TOOLS_NPY_H
#define ATOMICX_LIB_TOOLS_NPY_H

#include "atomicx/Runtime/Array.h"
#include "llvm/Support/Error.h"

namespace mlir::atomicx {

/// A `.npy` file, held whole so that it is written back in the same layout.
class NpyArray {
public:
  static llvm::Expected<NpyArray> read(StringRef path);

  /// Its elements, in this machine's byte order.
  Array getArray() {
    Array array = layout;
    array.data = file.data() + dataOffset;
    array.place = Array::Place::File;
    return array;
  }

  /// The file with the elements as they are now.
  std::string takeFile() {
    swapBytes();
    return std::move(file);
  }

private:
  llvm::Error parse();
  void swapBytes();

  std::string file;
  size_t dataOffset = 0;
  Array layout = {};
  bool isBigEndian = false;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TOOLS_NPY_H
