//===- Arguments.cpp - Bind arrays and numbers ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "Numbers.h"

#include "atomicx/Target/Target.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

static DType::Code getCode(Type type) {
  if (type.isIntOrIndex())
    return type.isInteger(1) ? DType::Bool : DType::Int;
  return TypeSwitch<Type, DType::Code>(type)
      .Case([](BFloat16Type) { return DType::BFloat; })
      .Case([](ComplexType) { return DType::Complex; })
      .Case([](Float8E4M3FNType) { return DType::Float8E4M3FN; })
      .Case([](Float8E5M2Type) { return DType::Float8E5M2; })
      .Default(DType::Float);
}

DType atomicx::getDType(Type type) {
  return {getCode(type), getByteSize(type)};
}

/// Checks that `array` holds values of `type`, which is not a vector.
static llvm::Error checkElements(const Array &array, Type type) {
  DType own = getDType(type);
  DType bits = {DType::UInt, own.size};
  bool isInNumPy = own.code == DType::Complex
                       ? own.size >= 8
                       : llvm::is_contained(
                             {DType::Bool, DType::Int, DType::Float}, own.code);
  if (array.type == own ||
      (array.type == bits && (own.code == DType::Int || !isInNumPy)) ||
      (array.type == DType{DType::Opaque, own.size} && !isInNumPy))
    return llvm::Error::success();
  std::string wanted = own.getName();
  if (!isInNumPy)
    wanted = "the bits as " + bits.getName() + ", or " + wanted;
  else if (own.code == DType::Int)
    wanted += " or " + bits.getName();
  return makeError("the array holds {0}, but {1} needs {2}",
                   array.type.getName(), type, wanted);
}

/// Checks `array` against a memref's shape and element type. The lanes of a
/// vector are one more dimension.
static llvm::Error checkArray(const Array &array, ArrayRef<int64_t> sizes,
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
  if (succeeded(verifyCompatibleShape(ArrayRef(array.shape), shape)))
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
                   print(ArrayRef(array.shape)), print(shape));
}

/// Fills in what a type leaves open so as to leave no gaps. Returns the number
/// of places from the first element to the last.
static llvm::Expected<uint64_t>
chooseStrides(ArrayRef<int64_t> sizes, MutableArrayRef<int64_t> strides) {
  auto dims = llvm::to_vector(llvm::seq(int64_t(sizes.size())));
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
  return llvm::is_contained(sizes, 0) ? 0 : span;
}

/// The strides of `array` in elements of `lanes`, if they are the `stated`
/// ones. Unless it `mayReverse`, none is negative.
static std::optional<SmallVector<int64_t>>
matchStrides(const Array &array, ArrayRef<int64_t> stated, int64_t lanes,
             bool isDense, bool mayReverse = false) {
  if (lanes > 1 && array.strides.back() != 1)
    return std::nullopt;
  SmallVector<int64_t> dense = array.getDenseStrides();
  SmallVector<int64_t> strides;
  for (auto [own, size, packed, wanted] :
       llvm::zip(array.strides, array.shape, dense, stated)) {
    int64_t needed = isDense ? packed / lanes : wanted;
    // The stride of a single element is never used.
    bool isFree = size <= 1 || array.isEmpty();
    if (!isFree && ((own < 0 && !mayReverse) || own % lanes != 0 ||
                    (ShapedType::isStatic(needed) && needed != own / lanes)))
      return std::nullopt;
    strides.push_back(ShapedType::isStatic(needed)
                          ? needed
                          : (isFree ? std::abs(own) : own) / lanes);
  }
  return strides;
}

namespace {
class Binder {
public:
  Binder(Launch &launch, std::optional<Array::Place> direct)
      : launch(launch), direct(direct) {}

  /// Returns whether the kernel gets a copy.
  llvm::Expected<bool> bind(unsigned index, const Formal &formal,
                            const Argument &argument);

  SmallVector<Staged, 0> staged;

private:
  llvm::Error checkPlace(const Formal &formal, const Array &array);
  llvm::Error bindMemRef(unsigned index, const Formal &formal,
                         const Array &array);
  llvm::Error checkMayCopy(const Formal &formal, const Array &array) const;
  void stage(unsigned index, const Formal &formal, const Array &array,
             int64_t size, int64_t offset, ArrayRef<int64_t> strides);
  void addValue(std::string bytes) {
    launch.parameters.emplace_back().bytes = std::move(bytes);
  }
  void addWord(int64_t word) {
    launch.parameters.emplace_back().bytes.assign(
        reinterpret_cast<const char *>(&word), sizeof(word));
  }

  Launch &launch;
  std::optional<Array::Place> direct;
  bool hasDevice = false;
};
} // namespace

llvm::Error Binder::checkPlace(const Formal &formal, const Array &array) {
  if (formal.isWritten && array.isReadOnly)
    return makeError("the kernel writes it, but the array is read-only");
  if (formal.isWritten && array.overlapsItself())
    return makeError("the kernel writes it, but the array's elements overlap");
  if (array.isOnGPU() && array.place != direct)
    return makeError(
        "the array is on a {0} device, where this launch does not run",
        array.place == Array::Place::CUDA ? "CUDA" : "ROCm");
  if (array.isOnGPU()) {
    if (std::exchange(hasDevice, true) && launch.device != array.device)
      return makeError(
          "the array is on device {0}, but an earlier one is on device {1}",
          array.device, launch.device);
    launch.device = array.device;
  }
  // A copy gets whatever more than its elements' own alignment the kernel
  // needs.
  int64_t alignment =
      array.type.code == DType::Opaque
          ? 1
          : array.type.size / (array.type.code == DType::Complex ? 2 : 1);
  if (array.place == direct) {
    alignment = std::max(alignment, formal.alignment);
    if (Type element = getElementTypeOrSelf(formal.type);
        isa<VectorType>(element))
      alignment = std::max(alignment, getByteSize(element));
  }
  if (array.place != Array::Place::File && !array.isEmpty() &&
      reinterpret_cast<uint64_t>(array.data) % alignment != 0)
    return makeError(
        "the kernel needs it aligned to {0} bytes, but the array is at {1}",
        alignment, static_cast<void *>(array.data));
  return llvm::Error::success();
}

/// Updates of a copy would not be atomic with those of other launches.
llvm::Error Binder::checkMayCopy(const Formal &formal,
                                 const Array &array) const {
  if (array.place != direct || (!formal.isWritten && !array.isOnGPU()))
    return llvm::Error::success();
  return makeError(
      "the array has strides ({0}), which the type does not allow; make it "
      "contiguous, or give the memref a layout such as strided<[?]>",
      llvm::iterator_range(array.strides));
}

void Binder::stage(unsigned index, const Formal &formal, const Array &array,
                   int64_t size, int64_t offset, ArrayRef<int64_t> strides) {
  std::string bytes(size, 0);
  array.copyTo(array.movedTo(bytes.data() + offset, strides));
  if (formal.isWritten)
    staged.push_back(
        {&array, launch.buffers.size(), offset, SmallVector<int64_t>(strides)});
  launch.parameters.push_back({"", launch.buffers.size()});
  launch.buffers.push_back(
      {"argument " + std::to_string(index), std::move(bytes)});
}

llvm::Error Binder::bindMemRef(unsigned index, const Formal &formal,
                               const Array &array) {
  auto type = cast<MemRefType>(formal.type);
  ArrayRef<int64_t> sizes = ArrayRef(array.shape).take_front(type.getRank());
  if (!formal.strides)
    return makeError("the layout is not strided");
  SmallVector<int64_t> strides = *formal.strides;
  int64_t offset = ShapedType::isDynamic(formal.offset) ? 0 : formal.offset;

  int64_t elementSize = getByteSize(type.getElementType());
  int64_t lanes = getLaneCount(type.getElementType());

  if (auto own = matchStrides(array, strides, lanes, formal.isDense,
                              formal.mayReverse);
      own && array.place == direct) {
    strides = *own;
    if (formal.mayReverse)
      offset = (array.data - array.getExtent().data()) / elementSize;
    addWord(reinterpret_cast<int64_t>(array.data) - offset * elementSize);
  } else {
    if (llvm::Error error = checkMayCopy(formal, array))
      return error;
    llvm::Expected<uint64_t> span = chooseStrides(sizes, strides);
    if (!span)
      return span.takeError();
    constexpr uint64_t maxBytes = uint64_t(1) << 34;
    auto size = llvm::SaturatingMultiply<uint64_t>(
        llvm::SaturatingAdd<uint64_t>(offset, *span), elementSize);
    if (size > maxBytes)
      return makeError("the layout spans more than {0} bytes", maxBytes);
    SmallVector<int64_t> itemStrides = strides;
    for (int64_t &stride : itemStrides)
      stride *= lanes;
    itemStrides.resize(array.shape.size(), 1);
    stage(index, formal, array, int64_t(size), offset * elementSize,
          itemStrides);
  }

  // The rest of upstream's memref descriptor.
  launch.parameters.push_back(launch.parameters.back());
  addWord(offset);
  for (int64_t number : llvm::concat<const int64_t>(sizes, strides))
    addWord(number);
  return llvm::Error::success();
}

llvm::Expected<bool> Binder::bind(unsigned index, const Formal &formal,
                                  const Argument &argument) {
  if (formal.isByValue)
    return makeError("a launch cannot pass a struct by value; pass a pointer");
  const auto *array = std::get_if<Array>(&argument);
  if (!array) {
    llvm::Expected<std::string> bytes =
        parseValue(formal.type, std::get<StringRef>(argument));
    if (!bytes)
      return bytes.takeError();
    addValue(std::move(*bytes));
    return false;
  }

  size_t buffers = launch.buffers.size();
  auto memref = dyn_cast<MemRefType>(formal.type);
  bool isPointer = isa<LLVM::LLVMPointerType>(formal.type);
  if (!isPointer)
    if (llvm::Error error = memref ? checkArray(*array, memref.getShape(),
                                                memref.getElementType())
                                   : checkArray(*array, {}, formal.type))
      return error;
  if (llvm::Error error = checkPlace(formal, *array))
    return error;
  if (memref) {
    if (llvm::Error error = bindMemRef(index, formal, *array))
      return error;
    return launch.buffers.size() > buffers;
  }

  SmallVector<int64_t> strides = array->getDenseStrides();
  int64_t size = llvm::product_of(array->shape) * array->type.size;
  if (!isPointer) {
    if (array->isOnGPU())
      return makeError("a value must be on the host");
    std::string bytes(size, 0);
    array->copyTo(array->movedTo(bytes.data(), strides));
    addValue(std::move(bytes));
  } else if (array->place == direct &&
             matchStrides(*array, strides, 1, /*isDense=*/true)) {
    addWord(reinterpret_cast<int64_t>(array->data));
  } else if (llvm::Error error = checkMayCopy(formal, *array)) {
    return error;
  } else {
    stage(index, formal, *array, size, 0, strides);
  }
  return launch.buffers.size() > buffers;
}

/// `isCopied` has an entry for each argument.
static llvm::Error checkOverlaps(ArrayRef<Formal> formals,
                                 ArrayRef<Argument> arguments,
                                 ArrayRef<bool> isCopied) {
  for (auto [index, formal, argument] : llvm::enumerate(formals, arguments)) {
    if (!formal.isWritten)
      continue;
    const Array &array = std::get<Array>(argument);
    for (auto [other, otherFormal, otherArgument] :
         llvm::enumerate(formals, arguments)) {
      if (other == index ||
          !isa<MemRefType, LLVM::LLVMPointerType>(otherFormal.type) ||
          !array.mayOverlap(std::get<Array>(otherArgument)))
        continue;
      if (formal.isAccumulated || formal.isScattered)
        return makeError(
            "argument {0} is the destination of {1}, so "
            "it may not overlap argument {2}",
            index, formal.isScattered ? "a scatter" : "an accumulate", other);
      if (isCopied[index] || isCopied[other])
        return makeError("argument {0} is written and overlaps argument {1}, "
                         "but this launch works on copies",
                         index, other);
    }
  }
  return llvm::Error::success();
}

llvm::Expected<SmallVector<Staged, 0>>
atomicx::bindArguments(const Signature &signature, ArrayRef<Argument> arguments,
                       std::optional<Array::Place> direct, Launch &launch) {
  ArrayRef<Formal> formals = signature.formals;
  if (formals.size() != arguments.size())
    return makeError(
        "{0} '{1}' takes {2} arguments, but got {3}; their types are ({4})",
        signature.isCalled ? "function" : "kernel",
        SymbolTable::getSymbolName(signature.kernel).getValue(), formals.size(),
        arguments.size(), llvm::map_range(formals, [](const Formal &formal) {
          return formal.type;
        }));
  Binder binder(launch, direct);
  SmallVector<bool> isCopied(formals.size());
  launch.parameters.reserve(8 * formals.size());
  for (auto [index, formal, argument] : llvm::enumerate(formals, arguments))
    if (llvm::Error error =
            binder.bind(index, formal, argument).moveInto(isCopied[index]))
      return makeError("argument {0} ({1}): {2}", index, formal.type,
                       toString(std::move(error)));
  if (llvm::Error error = checkOverlaps(formals, arguments, isCopied))
    return error;
  return std::move(binder.staged);
}
