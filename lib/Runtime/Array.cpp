//===- Array.cpp - A caller's strided array -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Array.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::atomicx;

std::string DType::getName() const {
  static constexpr StringLiteral sized[] = {"int",  "uint",   "float",
                                            "void", "bfloat", "complex"};
  if (code < std::size(sized))
    return (sized[code] + Twine(size * 8)).str();
  if (code == Float8E4M3FN || code == Float8E5M2)
    return code == Float8E5M2 ? "float8_e5m2" : "float8_e4m3fn";
  return code == Bool ? "bool" : "DLPack's type " + std::to_string(code);
}

SmallVector<int64_t> Array::getDenseStrides() const {
  SmallVector<int64_t> dense(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    dense[dim - 2] = dense[dim - 1] * shape[dim - 1];
  return dense;
}

bool Array::isEmpty() const { return llvm::is_contained(shape, 0); }

bool Array::overlapsItself() const {
  SmallVector<std::pair<int64_t, int64_t>> dims;
  for (auto [stride, size] : llvm::zip_equal(strides, shape))
    if (size > 1)
      dims.emplace_back(std::abs(stride), size);
  llvm::sort(dims);
  int64_t span = 1;
  for (auto [stride, size] : dims) {
    if (stride < span)
      return !isEmpty();
    span += stride * (size - 1);
  }
  return false;
}

/// The first byte of `array` and their number, without the dimensions that
/// step by a multiple of `period`, unless that is zero.
static std::pair<int64_t, int64_t> getSpan(const Array &array, int64_t period) {
  auto first = reinterpret_cast<int64_t>(array.data);
  int64_t bytes = array.type.size;
  for (auto [stride, size] : llvm::zip_equal(array.strides, array.shape)) {
    int64_t step = stride * array.type.size;
    if (period != 0 && step % period == 0)
      continue;
    first += std::min<int64_t>(step * (size - 1), 0);
    bytes += std::abs(step) * (size - 1);
  }
  return {first, bytes};
}

MutableArrayRef<char> Array::getExtent() const {
  if (isEmpty())
    return {data, size_t(0)};
  auto [first, bytes] = getSpan(*this, 0);
  return {data + (first - reinterpret_cast<int64_t>(data)), size_t(bytes)};
}

bool Array::mayOverlap(const Array &other) const {
  auto meetModulo = [&](int64_t period) {
    auto [first, bytes] = getSpan(*this, period);
    auto [otherFirst, otherBytes] = getSpan(other, period);
    if (period == 0)
      return first < otherFirst + otherBytes && otherFirst < first + bytes;
    int64_t distance = llvm::mod(otherFirst - first, period);
    return distance < bytes || period - distance < otherBytes;
  };
  return !isEmpty() && !other.isEmpty() && meetModulo(0) &&
         llvm::all_of(strides, [&](int64_t stride) {
           return meetModulo(std::abs(stride) * type.size);
         });
}

static void copy(const Array &from, const Array &to, size_t dim,
                 const char *source, char *destination) {
  int64_t size = from.type.size;
  if (dim + 1 == from.shape.size() && from.strides[dim] == 1 &&
      to.strides[dim] == 1)
    size *= from.shape[dim++];
  if (dim == from.shape.size()) {
    std::memcpy(destination, source, size);
    return;
  }
  for (int64_t index = 0; index < from.shape[dim]; ++index)
    copy(from, to, dim + 1, source + index * from.strides[dim] * size,
         destination + index * to.strides[dim] * size);
}

void Array::copyTo(const Array &other) const {
  if (!isEmpty())
    copy(*this, other, 0, data, other.data);
}
