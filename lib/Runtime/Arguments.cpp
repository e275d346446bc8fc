//===- Arguments.cpp - Bind arrays and numbers ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Arguments.h"

#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

template <typename... Args>
static llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...));
}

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
    return makeError("'{0}' is not a .npy file", text);
  APFloat value(floatType.getFloatSemantics());
  auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (errorToBool(status.takeError()))
    return makeError("'{0}' is not a number", text);
  if (*status & APFloat::opOverflow)
    return makeError("{0} is out of range", text);
  return value.bitcastToAPInt();
}

/// Checks that `array` holds values of `type`, which is not a vector.
static llvm::Error checkElements(const NpyArray &array, Type type) {
  int64_t bits = getByteSize(type) * 8;
  StringRef kinds = "uV";
  std::string wanted = llvm::formatv("the bits as uint{0}", bits);
  if (type.isInteger(1)) {
    kinds = "b";
    wanted = "bool";
  } else if (type.isIntOrIndex()) {
    kinds = "iu";
    wanted = llvm::formatv("int{0} or uint{0}", bits);
  } else if (isa<Float16Type, Float32Type, Float64Type>(type)) {
    kinds = "f";
    wanted = llvm::formatv("float{0}", bits);
  } else if (isa<ComplexType>(type) && bits >= 64) {
    kinds = "c";
    wanted = llvm::formatv("complex{0}", bits);
  } else if (isa<Float8E5M2Type>(type)) {
    // This is the one type that ml_dtypes saves as a float.
    kinds = "uVf";
  }
  if (kinds.contains(array.getKind()) && array.getItemSize() * 8 == bits)
    return llvm::Error::success();
  return makeError("the array holds {0}, but {1} needs {2}",
                   array.getTypeName(), type, wanted);
}

/// Checks `array` against a memref's shape and element type. The lanes of a
/// vector are one more dimension.
static llvm::Error checkArray(const NpyArray &array, ArrayRef<int64_t> sizes,
                              Type element) {
  auto vector = dyn_cast<VectorType>(element);
  if (!isValueType(element) ||
      (vector && (vector.getElementType().isInteger(1) ||
                  !llvm::isPowerOf2_64(vector.getNumElements()))))
    return makeError("no array stands for values of {0}", element);
  if (llvm::Error error = checkElements(array, getElementTypeOrSelf(element)))
    return error;

  SmallVector<int64_t> shape(sizes);
  if (vector)
    shape.push_back(vector.getNumElements());
  if (succeeded(verifyCompatibleShape(array.getShape(), shape)))
    return llvm::Error::success();
  auto print = [](ArrayRef<int64_t> dims) {
    return llvm::join(llvm::map_range(dims,
                                      [](int64_t size) {
                                        return ShapedType::isDynamic(size)
                                                   ? "?"
                                                   : std::to_string(size);
                                      }),
                      ", ");
  };
  return makeError("the array has shape ({0}), but needs ({1})",
                   print(array.getShape()), print(shape));
}

static SmallVector<int64_t> getDenseStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
  return strides;
}

namespace {
class Binder {
public:
  explicit Binder(Launch &launch) : launch(launch) {}

  llvm::Error bind(unsigned argument, Type type, StringRef text);

  std::vector<BoundArray> arrays;

private:
  llvm::Error bindMemRef(unsigned argument, MemRefType type, NpyArray array);
  void addBuffer(BoundArray bound, int64_t size);
  void addValue(std::string bytes) {
    launch.parameters.push_back({std::move(bytes), std::nullopt});
  }

  Launch &launch;
};
} // namespace

void Binder::addBuffer(BoundArray bound, int64_t size) {
  std::string bytes(size, 0);
  bound.array.copyTo(bytes.data() + bound.byteOffset, bound.strides);
  bound.buffer = launch.buffers.size();
  launch.buffers.push_back(
      {"argument " + std::to_string(bound.argument), std::move(bytes)});
  launch.parameters.push_back({"", bound.buffer});
  arrays.push_back(std::move(bound));
}

llvm::Error Binder::bindMemRef(unsigned argument, MemRefType type,
                               NpyArray array) {
  if (llvm::Error error =
          checkArray(array, type.getShape(), type.getElementType()))
    return error;
  SmallVector<int64_t> sizes(array.getShape().take_front(type.getRank()));
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return makeError("the layout is not strided");

  // What the type leaves open is chosen to leave no gaps. `span` is the number
  // of places from the first element to the last.
  constexpr uint64_t maxBytes = uint64_t(1) << 34;
  offset = ShapedType::isDynamic(offset) ? 0 : offset;
  auto dims = llvm::to_vector(llvm::seq(type.getRank()));
  llvm::sort(dims, [&](int64_t lhs, int64_t rhs) {
    return std::pair(uint64_t(strides[lhs]), -lhs) <
           std::pair(uint64_t(strides[rhs]), -rhs);
  });
  uint64_t span = 1;
  for (int64_t dim : dims) {
    if (ShapedType::isDynamic(strides[dim]))
      strides[dim] = int64_t(span);
    if (strides[dim] < 0 || (sizes[dim] > 1 && uint64_t(strides[dim]) < span))
      return makeError("the layout makes elements overlap or run backwards");
    if (sizes[dim] > 0)
      span = llvm::SaturatingMultiplyAdd<uint64_t>(sizes[dim] - 1, strides[dim],
                                                   span);
  }
  int64_t elementSize = getByteSize(type.getElementType());
  uint64_t size = llvm::SaturatingMultiply<uint64_t>(
      llvm::SaturatingAdd<uint64_t>(offset,
                                    llvm::is_contained(sizes, 0) ? 0 : span),
      elementSize);
  if (size > maxBytes)
    return makeError("the layout spans more than {0} bytes", maxBytes);

  SmallVector<int64_t> itemStrides = strides;
  if (auto vector = dyn_cast<VectorType>(type.getElementType())) {
    for (int64_t &stride : itemStrides)
      stride *= vector.getNumElements();
    itemStrides.push_back(1);
  }
  addBuffer({argument, std::move(array), 0, offset * elementSize, itemStrides},
            int64_t(size));

  // The rest of upstream's memref descriptor.
  launch.parameters.push_back(launch.parameters.back());
  addValue(toBytes(APInt(64, offset)));
  for (int64_t number : llvm::concat<int64_t>(sizes, strides))
    addValue(toBytes(APInt(64, number)));
  return llvm::Error::success();
}

llvm::Error Binder::bind(unsigned argument, Type type, StringRef text) {
  if (!isa<MemRefType, LLVM::LLVMPointerType>(type) &&
      !text.ends_with(".npy")) {
    llvm::Expected<APInt> bits = parseNumber(text, type);
    if (bits)
      addValue(toBytes(*bits));
    return bits.takeError();
  }

  llvm::Expected<NpyArray> array = NpyArray::read(text);
  if (!array)
    return array.takeError();
  if (auto memref = dyn_cast<MemRefType>(type))
    return bindMemRef(argument, memref, std::move(*array));

  SmallVector<int64_t> strides = getDenseStrides(array->getShape());
  int64_t size = llvm::product_of(array->getShape()) * array->getItemSize();
  if (isa<LLVM::LLVMPointerType>(type)) {
    addBuffer({argument, std::move(*array), 0, 0, strides}, size);
    return llvm::Error::success();
  }
  if (llvm::Error error = checkArray(*array, {}, type))
    return error;
  std::string bytes(size, 0);
  array->copyTo(bytes.data(), strides);
  addValue(std::move(bytes));
  return llvm::Error::success();
}

void BoundArray::readBack(const Launch &launch) {
  array.copyFrom(launch.buffers[buffer].bytes.data() + byteOffset, strides);
}

/// Finds the kernel called `name`, or the only one if `name` is empty.
static llvm::Expected<FunctionOpInterface> findKernel(Operation *unit,
                                                      StringRef name) {
  SmallVector<FunctionOpInterface> kernels = llvm::filter_to_vector(
      unit->getRegion(0).getOps<FunctionOpInterface>(), isEntryPoint);
  SmallVector<StringRef> names;
  for (FunctionOpInterface kernel : kernels) {
    if (kernel.getName() == name || (name.empty() && kernels.size() == 1))
      return kernel;
    names.push_back(kernel.getName());
  }
  if (names.empty())
    return makeError("the module has no kernel");
  if (name.empty())
    return makeError("pass --kernel with one of {0}", llvm::join(names, ", "));
  return makeError("there is no kernel '{0}'; the kernels are {1}", name,
                   llvm::join(names, ", "));
}

static llvm::Error checkKnownSize(std::optional<ArrayRef<int32_t>> known,
                                  const Dim3 &size, StringRef what) {
  if (!known || llvm::equal(*known, size, [](int64_t lhs, int64_t rhs) {
        return lhs == rhs;
      }))
    return llvm::Error::success();
  return makeError("the kernel's known_{0}_size needs --{0}={1:$[,]}", what,
                   llvm::make_range(known->begin(), known->end()));
}

llvm::Expected<std::vector<BoundArray>>
atomicx::bindArguments(Operation *unit, ArrayRef<std::string> arguments,
                       Launch &launch) {
  llvm::Expected<FunctionOpInterface> kernel = findKernel(unit, launch.kernel);
  if (!kernel)
    return kernel.takeError();
  launch.kernel = kernel->getName();
  if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel->getOperation())) {
    if (llvm::Error error =
            checkKnownSize(function.getKnownBlockSize(), launch.block, "block"))
      return error;
    if (llvm::Error error =
            checkKnownSize(function.getKnownGridSize(), launch.grid, "grid"))
      return error;
  }

  ArrayRef<Type> types = kernel->getArgumentTypes();
  if (types.size() != arguments.size())
    return makeError(
        "kernel '{0}' takes {1} arguments, but got {2}; their types are ({3})",
        launch.kernel, types.size(), arguments.size(),
        llvm::iterator_range(types));
  Binder binder(launch);
  for (auto [index, type, text] : llvm::enumerate(types, arguments))
    if (llvm::Error error = binder.bind(index, type, text))
      return makeError("argument {0} ({1}): {2}", index, type,
                       toString(std::move(error)));
  return std::move(binder.arrays);
}
