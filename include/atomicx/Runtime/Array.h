//===- Array.h - A caller's strided array -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_ARRAY_H
#define ATOMICX_RUNTIME_ARRAY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <string>

namespace mlir::atomicx {

/// An element type, numbered as in DLPack.
struct DType {
  enum Code : uint8_t {
    Int = 0,
    UInt = 1,
    Float = 2,
    Opaque = 3,
    BFloat = 4,
    Complex = 5,
    Bool = 6,
    Float8E4M3FN = 10,
    Float8E5M2 = 12,
  };

  bool operator==(DType other) const {
    return code == other.code && size == other.size;
  }
  /// Such as "float32".
  std::string getName() const;

  Code code;
  /// In bytes.
  int64_t size;
};

struct Array {
  /// The same elements at `otherData`, with `otherStrides`.
  Array movedTo(char *otherData, ArrayRef<int64_t> otherStrides) const {
    return {otherData, type, shape, SmallVector<int64_t>(otherStrides)};
  }
  SmallVector<int64_t> getDenseStrides() const;
  bool isEmpty() const;
  bool isOnGPU() const { return place == Place::CUDA || place == Place::ROCm; }
  /// Its lowest address, and the bytes from there to the end of its highest.
  MutableArrayRef<char> getExtent() const;
  /// Whether two of its indices may give one element.
  bool overlapsItself() const;
  /// Tells apart what lies side by side, or interleaved, in a larger array.
  bool mayOverlap(const Array &other) const;
  void copyTo(const Array &other) const;

  /// The element whose indices are all zero.
  char *data;
  DType type;
  SmallVector<int64_t> shape;
  /// In elements.
  SmallVector<int64_t> strides;
  bool isReadOnly = false;

  enum class Place : uint8_t {
    Host,
    /// In the host's memory only to be passed, so its address does not matter.
    File,
    CUDA,
    ROCm,
  };
  Place place = Place::Host;
  int device = 0;
};

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_ARRAY_H
