//===- Npy.cpp - NumPy's array files --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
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
  type[3].getAsInteger(10, layout.type.size);
  layout.type.code =
      llvm::StringSwitch<DType::Code>(type[2])
          .Case("b", DType::Bool)
          .Case("i", DType::Int)
          .Case("u", DType::UInt)
          .Case("c", DType::Complex)
          .Case("V", DType::Opaque)
          // This is the one type that ml_dtypes saves as a float.
          .Default(layout.type.size == 1 ? DType::Float8E5M2 : DType::Float);
  SmallVector<int64_t> &shape = layout.shape;

  SmallVector<StringRef> texts;
  llvm::SplitString(sizes[1], texts, ", ");
  uint64_t needed = layout.type.size;
  for (StringRef text : texts) {
    if (text.getAsInteger(10, shape.emplace_back()))
      return createStringError("the .npy header is damaged");
    needed = llvm::SaturatingMultiply<uint64_t>(needed, shape.back());
  }
  if (file.size() - dataOffset != needed)
    return createStringError("the header promises " + Twine(needed) +
                             " bytes of data, but there are " +
                             Twine(file.size() - dataOffset));

  layout.strides = layout.getDenseStrides();
  if (order[1] == "True")
    std::exclusive_scan(shape.begin(), shape.end(), layout.strides.begin(),
                        int64_t(1), std::multiplies());
  swapBytes();
  return llvm::Error::success();
}

void NpyArray::swapBytes() {
  int64_t size =
      layout.type.size / (layout.type.code == DType::Complex ? 2 : 1);
  for (size_t at = dataOffset;
       isBigEndian && size > 1 && at + size <= file.size(); at += size)
    std::reverse(&file[at], &file[at + size]);
}
