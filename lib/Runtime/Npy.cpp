//===- Npy.cpp - NumPy's array files --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::atomicx;
using llvm::createStringError;

llvm::Expected<NpyArray> NpyArray::read(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  NpyArray array;
  array.file = (*buffer)->getBuffer();
  if (llvm::Error error = array.parse())
    return llvm::createFileError(path, std::move(error));
  return array;
}

/// The groups of `pattern` in the value of `key` in the header's dictionary.
static SmallVector<StringRef> findEntry(StringRef header, StringRef key,
                                        StringRef pattern) {
  SmallVector<StringRef> groups;
  llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
      .match(header, &groups);
  return groups;
}

llvm::Error NpyArray::parse() {
  llvm::DataExtractor reader(file, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  llvm::DataExtractor::Cursor cursor(0);
  StringRef magic = reader.getBytes(cursor, 6);
  uint8_t version = reader.getU8(cursor);
  reader.skip(cursor, 1);
  StringRef header =
      reader.getBytes(cursor, reader.getUnsigned(cursor, version == 1 ? 2 : 4));
  dataOffset = cursor.tell();
  bool isCutShort = errorToBool(cursor.takeError());
  if (magic != "\x93NUMPY")
    return createStringError("not a .npy file; write one with numpy.save");
  if (version < 1 || version > 3)
    return createStringError("unknown .npy version " + Twine(int(version)));

  auto order = findEntry(header, "fortran_order", "(True|False)");
  auto sizes = findEntry(header, "shape", "\\(([0-9, ]*)\\)");
  if (isCutShort || order.empty() || sizes.empty())
    return createStringError("the .npy header is damaged");
  auto type =
      findEntry(header, "descr", "['\"]([<>|=])([biufcV])([1-9][0-9]?)['\"]");
  if (type.empty())
    return createStringError("the array does not hold plain numbers");
  isBigEndian = type[1] == ">";
  kind = type[2].front();
  type[3].getAsInteger(10, itemSize);
  isFortranOrder = order[1] == "True";

  SmallVector<StringRef> texts;
  llvm::SplitString(sizes[1], texts, ", ");
  uint64_t needed = itemSize;
  for (StringRef text : texts) {
    if (text.getAsInteger(10, shape.emplace_back()))
      return createStringError("the .npy header is damaged");
    needed = llvm::SaturatingMultiply<uint64_t>(needed, shape.back());
  }
  if (file.size() - dataOffset != needed)
    return createStringError("the header promises " + Twine(needed) +
                             " bytes of data, but there are " +
                             Twine(file.size() - dataOffset));
  return llvm::Error::success();
}

std::string NpyArray::getTypeName() const {
  static constexpr std::pair<char, StringLiteral> names[] = {{'i', "int"},
                                                             {'u', "uint"},
                                                             {'f', "float"},
                                                             {'c', "complex"},
                                                             {'V', "void"}};
  for (auto [letter, name] : names)
    if (letter == kind)
      return (name + Twine(itemSize * 8)).str();
  return "bool";
}

void NpyArray::forEachElement(ArrayRef<int64_t> strides,
                              function_ref<void(char *, int64_t)> visit) {
  SmallVector<size_t> fastestFirst = llvm::to_vector(llvm::seq(shape.size()));
  if (!isFortranOrder)
    std::reverse(fastestFirst.begin(), fastestFirst.end());
  SmallVector<int64_t> indices(shape.size());
  int64_t position = 0;
  for (size_t offset = dataOffset; offset < file.size(); offset += itemSize) {
    visit(&file[offset], position * itemSize);
    for (size_t dim : fastestFirst) {
      position += strides[dim];
      if (++indices[dim] < shape[dim])
        break;
      position -= strides[dim] * std::exchange(indices[dim], 0);
    }
  }
}

void NpyArray::swapBytes(char *element) const {
  if (!isBigEndian)
    return;
  int64_t partSize = kind == 'c' ? itemSize / 2 : itemSize;
  for (char *part = element; part < element + itemSize; part += partSize)
    std::reverse(part, part + partSize);
}

void NpyArray::copyTo(char *memory, ArrayRef<int64_t> strides) {
  forEachElement(strides, [&](char *element, int64_t offset) {
    std::memcpy(memory + offset, element, itemSize);
    swapBytes(memory + offset);
  });
}

void NpyArray::copyFrom(const char *memory, ArrayRef<int64_t> strides) {
  forEachElement(strides, [&](char *element, int64_t offset) {
    std::memcpy(element, memory + offset, itemSize);
    swapBytes(element);
  });
}
