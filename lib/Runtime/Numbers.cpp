//===- Numbers.cpp - A value of a kernel from its text --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"
#include "atomicx/Dialect/AtomicX.h"

using namespace mlir;
using namespace mlir::atomicx;

static std::string toBytes(const APInt &bits) {
  std::string bytes(llvm::divideCeil(bits.getBitWidth(), 8), 0);
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(bytes.data()),
                         bytes.size());
  return bytes;
}

static llvm::Expected<APInt> parseInteger(StringRef text, unsigned width) {
  if (width == 1 && (text == "true" || text == "false"))
    return APInt(1, text == "true");
  StringRef digits = text;
  bool isNegative = digits.consume_front("-");
  unsigned radix = digits.consume_front("0x") ? 16 : 10;
  APInt value;
  if (digits.getAsInteger(radix, value))
    return makeError("'{0}' is not an integer", text);
  value = value.zext(std::max(value.getBitWidth(), width) + 1);
  if (isNegative)
    value.negate();
  if (!value.isIntN(width) && !value.isSignedIntN(width))
    return makeError("{0} does not fit in {1} bits", text, width);
  return value.trunc(width);
}

static llvm::Expected<APInt> parseNumber(StringRef text, Type type) {
  if (type.isIntOrIndex())
    return parseInteger(text,
                        type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType)
    return makeError("it needs an array, but got '{0}'", text);
  APFloat value(floatType.getFloatSemantics());
  auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (errorToBool(status.takeError()))
    return makeError("'{0}' is not a number", text);
  if (*status & APFloat::opOverflow)
    return makeError("{0} is out of range", text);
  return value.bitcastToAPInt();
}

llvm::Expected<std::string> atomicx::parseValue(Type type, StringRef text) {
  SmallVector<StringRef> parts = {text};
  if (isa<ComplexType, VectorType>(type)) {
    parts = llvm::to_vector(llvm::split(text, ','));
    int64_t count = isa<ComplexType>(type) ? 2 : getLaneCount(type);
    if (parts.size() == 1 && isa<ComplexType>(type))
      parts.push_back("0");
    if (!isValueType(type) || getScalarType(type).isInteger(1) ||
        int64_t(parts.size()) != count)
      return makeError("it needs {0} numbers, or an array", count);
    type = getScalarType(type);
  }
  std::string bytes;
  for (StringRef part : parts) {
    llvm::Expected<APInt> bits = parseNumber(part, type);
    if (!bits)
      return bits.takeError();
    bytes += toBytes(*bits);
  }
  return bytes;
}
