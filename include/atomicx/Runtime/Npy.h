//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_NPY_H
#define ATOMICX_RUNTIME_NPY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::atomicx {

/// A `.npy` file, held whole so that it is written back in the same layout.
class NpyArray {
public:
  static llvm::Expected<NpyArray> read(StringRef path);

  ArrayRef<int64_t> getShape() const { return shape; }
  /// NumPy's letter for the kind of element: one of "biufcV".
  char getKind() const { return kind; }
  int64_t getItemSize() const { return itemSize; }
  /// Such as "float32".
  std::string getTypeName() const;
  const std::string &getFile() const { return file; }

  /// Copies each element to or from `memory`, where the element at some indices
  /// lies at their product with `strides`, in elements and little-endian.
  void copyTo(char *memory, ArrayRef<int64_t> strides);
  void copyFrom(const char *memory, ArrayRef<int64_t> strides);

private:
  llvm::Error parse();
  void forEachElement(ArrayRef<int64_t> strides,
                      function_ref<void(char *, int64_t)> visit);
  void swapBytes(char *element) const;

  std::string file;
  size_t dataOffset = 0;
  SmallVector<int64_t> shape;
  char kind = 0;
  int64_t itemSize = 0;
  bool isBigEndian = false;
  bool isFortranOrder = false;
};

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_NPY_H
