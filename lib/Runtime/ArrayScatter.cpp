//===- ArrayScatter.cpp - NumPy's rules for a scatter's operands ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/ArrayScatter.h"
#include "Device.h"
#include "Numbers.h"
#include "atomicx/Target/Target.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Types and kinds
//===----------------------------------------------------------------------===//

static bool isInteger(DType type) {
  return type.code == DType::Int || type.code == DType::UInt;
}

/// NumPy's order of promotion: integers and bools, floats, complex numbers.
static int getTypeClass(DType type) {
  if (type.code == DType::Complex)
    return 2;
  return isInteger(type) || type.code == DType::Bool ? 0 : 1;
}

Type atomicx::getElementType(DType type, MLIRContext *context) {
  Builder b(context);
  auto getFloat = [&](int64_t size) -> Type {
    if (size == 2)
      return b.getF16Type();
    return size == 4 ? b.getF32Type() : (size == 8 ? b.getF64Type() : Type());
  };
  switch (type.code) {
  case DType::Int:
  case DType::UInt:
    return llvm::is_contained({1, 2, 4, 8}, type.size)
               ? b.getIntegerType(type.size * 8)
               : Type();
  case DType::Bool:
    return type.size == 1 ? b.getI1Type() : Type();
  case DType::Float:
    return getFloat(type.size);
  case DType::BFloat:
    return type.size == 2 ? b.getBF16Type() : Type();
  case DType::Float8E4M3FN:
    return type.size == 1 ? b.getType<Float8E4M3FNType>() : Type();
  case DType::Float8E5M2:
    return type.size == 1 ? b.getType<Float8E5M2Type>() : Type();
  case DType::Complex:
    return getFloat(type.size / 2) ? ComplexType::get(getFloat(type.size / 2))
                                   : Type();
  default:
    return {};
  }
}

/// What NumPy's ufunc of that name does on `type`.
static std::optional<Kind> readKind(StringRef name, DType type) {
  bool isMax = name == "max";
  if (type.code == DType::Bool && (name == "add" || isMax))
    return Kind::Or;
  if (type.code == DType::Bool && (name == "mul" || name == "min"))
    return Kind::And;
  if (!isMax && name != "min")
    return symbolizeKind(name);
  if (type.code == DType::Int)
    return isMax ? Kind::MaxS : Kind::MinS;
  if (type.code == DType::UInt)
    return isMax ? Kind::MaxU : Kind::MinU;
  return isMax ? Kind::Maximum : Kind::Minimum;
}

static llvm::Expected<Kind> checkTypes(const ArrayScatter &scatter) {
  DType out = scatter.out.type;
  std::optional<Kind> kind = readKind(scatter.kind, out);
  if (!kind || !isAccumulable(*kind))
    return makeError(
        "unknown kind '{0}'; use add, sub, mul, min, max, and, or, "
        "xor, mins, maxs, minu, maxu, minimum, maximum, minnum or "
        "maxnum",
        scatter.kind);

  auto checkIndex = [](const Array &array, StringRef name) -> llvm::Error {
    if (isInteger(array.type))
      return llvm::Error::success();
    return makeError("{0} must hold integers, but holds {1}", name,
                     array.type.getName());
  };
  auto checkValues = [&](const Array &array, StringRef name) -> llvm::Error {
    if (getTypeClass(array.type) <= getTypeClass(out))
      return llvm::Error::success();
    return makeError("{0} of {1} cannot go into {2} without loss; convert them",
                     name, array.type.getName(), out.getName());
  };
  for (const Array &index : scatter.indices)
    if (llvm::Error error = checkIndex(index, "index"))
      return error;
  if (scatter.gather)
    if (llvm::Error error = checkIndex(*scatter.gather, "gather"))
      return error;
  if (scatter.weights)
    if (llvm::Error error = checkValues(*scatter.weights, "weights"))
      return error;
  if (llvm::Error error = checkValues(scatter.values, "values"))
    return error;
  return *kind;
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static std::string print(ArrayRef<int64_t> shape) {
  return llvm::formatv("({0}{1})", llvm::iterator_range(shape),
                       shape.size() == 1 ? "," : "");
}

namespace {
/// The space of a scatter, and how each operand steps along it.
class UpdateSpace {
public:
  UpdateSpace(const ArrayScatter &scatter, size_t axis);

  llvm::Error broadcast();
  void simplify();
  uint64_t countUpdates() const {
    uint64_t updates = 1;
    for (const Axis &axis : axes)
      updates = llvm::SaturatingMultiply<uint64_t>(updates, axis.size);
    return updates;
  }
  llvm::Error describe(ScatterForm &form,
                       SmallVectorImpl<Argument> &arguments) const;

private:
  enum Group : uint8_t { Leading, Indexed, Trailing };
  struct Axis {
    Group group;
    int64_t size;
    /// For each operand; 0 if it does not change along this axis.
    SmallVector<int64_t, 6> strides;
  };

  /// Lays axes [`first`, `last`) of an operand along those of the space that
  /// end before `end`. Fails if they do not broadcast.
  bool align(size_t operand, size_t first, size_t last, size_t begin,
             size_t end);

  const ArrayScatter &scatter;
  /// The first axis of `out` that is indexed.
  size_t indexedAxis;
  /// `out`, and then the inputs in the order of `ScatterForm`.
  SmallVector<const Array *> operands;
  SmallVector<Axis, 4> axes;
};
} // namespace

UpdateSpace::UpdateSpace(const ArrayScatter &scatter, size_t axis)
    : scatter(scatter), indexedAxis(axis), operands({&scatter.out}) {
  llvm::append_range(operands, llvm::make_pointer_range(scatter.indices));
  for (const std::optional<Array> *input : {&scatter.gather, &scatter.weights})
    if (*input)
      operands.push_back(&**input);
  operands.push_back(&scatter.values);
}

bool UpdateSpace::align(size_t operand, size_t first, size_t last, size_t begin,
                        size_t end) {
  const Array &array = *operands[operand];
  for (; last > first; --last) {
    int64_t size = array.shape[last - 1];
    Axis *axis = end > begin ? &axes[--end] : nullptr;
    if (size == 1)
      continue;
    if (!axis || axis->size != size)
      return false;
    axis->strides[operand] = array.strides[last - 1];
  }
  return true;
}

llvm::Error UpdateSpace::broadcast() {
  const Array &out = scatter.out;
  SmallVector<int64_t> indexShape;
  for (const Array &index : scatter.indices) {
    if (index.shape.size() > indexShape.size())
      indexShape.insert(indexShape.begin(),
                        index.shape.size() - indexShape.size(), 1);
    for (auto [common, size] :
         llvm::zip(llvm::reverse(indexShape), llvm::reverse(index.shape)))
      common = common == 1 ? size : common;
  }

  size_t afterIndexed = indexedAxis + scatter.indices.size();
  auto addAxes = [&](Group group, ArrayRef<int64_t> sizes) {
    for (int64_t size : sizes)
      axes.push_back({group, size, SmallVector<int64_t, 6>(operands.size())});
  };
  addAxes(Leading, ArrayRef(out.shape).take_front(indexedAxis));
  addAxes(Indexed, indexShape);
  addAxes(Trailing, ArrayRef(out.shape).drop_front(afterIndexed));
  size_t trailing = indexedAxis + indexShape.size();
  align(0, 0, indexedAxis, 0, indexedAxis);
  align(0, afterIndexed, out.shape.size(), trailing, axes.size());

  size_t values = operands.size() - 1;
  for (size_t operand : llvm::seq<size_t>(1, values)) {
    const Array &array = *operands[operand];
    if (align(operand, 0, array.shape.size(), indexedAxis, trailing))
      continue;
    StringRef name = "an index";
    if (operand > scatter.indices.size())
      name =
          scatter.gather && &array == &*scatter.gather ? "gather" : "weights";
    return makeError("{0} of shape {1} cannot broadcast to the index's {2}",
                     name, print(array.shape), print(indexShape));
  }

  size_t rank = scatter.values.shape.size();
  if (scatter.gather
          ? rank > indexedAxis &&
                align(values, 0, indexedAxis, 0, indexedAxis) &&
                align(values, indexedAxis + 1, rank, trailing, axes.size())
          : align(values, 0, rank, 0, axes.size()))
    return llvm::Error::success();
  if (scatter.gather)
    return makeError("values of shape {0} cannot be gathered along axis {1} "
                     "for a destination of shape {2}",
                     print(scatter.values.shape), indexedAxis,
                     print(out.shape));
  return makeError(
      "values of shape {0} cannot broadcast to the updates' {1}",
      print(scatter.values.shape),
      print(llvm::map_to_vector(axes, [](Axis &axis) { return axis.size; })));
}

void UpdateSpace::simplify() {
  llvm::erase_if(axes, [](const Axis &axis) { return axis.size == 1; });
  for (size_t inner = axes.size(); inner > 1; --inner) {
    Axis &axis = axes[inner - 1];
    Axis &outer = axes[inner - 2];
    auto follows = [&](int64_t outerStride, int64_t stride) {
      return outerStride == stride * axis.size;
    };
    if (outer.group != axis.group ||
        !llvm::equal(outer.strides, axis.strides, follows))
      continue;
    axis.size *= outer.size;
    axes.erase(&outer);
  }
}

llvm::Error UpdateSpace::describe(ScatterForm &form,
                                  SmallVectorImpl<Argument> &arguments) const {
  if (axes.size() > 64 || scatter.indices.size() > 64)
    return makeError("a scatter may have up to 64 axes");
  auto count = [&](Group group) {
    return llvm::count_if(
        axes, [&](const Axis &axis) { return axis.group == group; });
  };
  form.leadingRank = count(Leading);
  form.indexRank = count(Indexed);
  form.trailingRank = count(Trailing);

  for (auto [operand, source] : llvm::enumerate(operands)) {
    Array &array = std::get<Array>(arguments.emplace_back(*source));
    array.shape.clear();
    array.strides.clear();
    uint64_t own = 0;
    for (auto [number, axis] : llvm::enumerate(axes)) {
      // An axis along which nothing changes still needs a size from somewhere.
      bool suppliesSize =
          axis.group == Indexed
              ? operand == 1 && llvm::all_of(axis.strides, std::logical_not<>())
              : operand == 0;
      if (axis.strides[operand] == 0 && !suppliesSize)
        continue;
      own |= uint64_t(1) << number;
      array.shape.push_back(axis.size);
      array.strides.push_back(axis.strides[operand]);
    }

    // The axes that are indexed, or gathered from, follow the leading ones.
    size_t indexed = operand == 0 ? scatter.indices.size()
                                  : source == &scatter.values && scatter.gather;
    int at = llvm::popcount(own &
                            llvm::maskTrailingOnes<uint64_t>(form.leadingRank));
    if (indexed > 0)
      for (auto field : {&Array::shape, &Array::strides}) {
        const int64_t *first = (source->*field).begin() + indexedAxis;
        (array.*field)
            .insert((array.*field).begin() + at, first, first + indexed);
      }

    if (operand == 0)
      form.isOutDense =
          array.isEmpty() || array.strides == array.getDenseStrides();
    else
      form.inputs.push_back(
          {array.type, own, array.shape.empty() && !array.isOnGPU()});
    // Any byte but 0 is true, which an i1 would not read so.
    if (operand > 0 && array.type.code == DType::Bool)
      array.type.code = DType::UInt;
  }
  return llvm::Error::success();
}

llvm::Expected<ScatterForm>
atomicx::describe(const ArrayScatter &scatter,
                  SmallVectorImpl<Argument> &arguments) {
  const Array &out = scatter.out;
  if (out.isReadOnly)
    return makeError("out is read-only");
  if (out.overlapsItself())
    return makeError("the elements of out overlap, as in a broadcast array");
  auto rank = int64_t(out.shape.size());
  if (scatter.axis < -rank ||
      (scatter.axis >= rank && !scatter.indices.empty()))
    return makeError("axis {0} is out of bounds for out, whose rank is {1}",
                     scatter.axis, rank);
  size_t axis = scatter.axis + (scatter.axis < 0 ? rank : 0);
  if (axis + scatter.indices.size() > out.shape.size())
    return makeError("there are {0} indices from axis {1} on, but out has {2} "
                     "axes",
                     scatter.indices.size(), axis, rank);
  llvm::Expected<Kind> kind = checkTypes(scatter);
  if (!kind)
    return kind.takeError();

  ScatterForm form = {*kind, scatter.bounds, out.type};
  form.indexCount = scatter.indices.size();
  form.hasGather = scatter.gather.has_value();
  form.hasWeights = scatter.weights.has_value();
  UpdateSpace space(scatter, axis);
  if (llvm::Error error = space.broadcast())
    return error;
  uint64_t updates = space.countUpdates();
  if (updates > INT64_MAX)
    return makeError("a scatter may have up to 2^63 - 1 updates");
  if (updates == 0) {
    if (llvm::Error error = form.verify(scatter.kind))
      return error;
    return form;
  }
  space.simplify();
  if (llvm::Error error = space.describe(form, arguments))
    return error;
  return form;
}

llvm::Error ScatterForm::verify(StringRef kindName) const {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  SmallVector<DType> types = {outType};
  for (const Input &input : inputs)
    types.push_back(input.type);
  for (DType type : types)
    if (!getElementType(type, &context))
      return makeError("atomicx has no values of {0}", type.getName());
  if (!isKindOf(kind, getElementType(outType, &context)))
    return makeError("there is no kind '{0}' on {1}", kindName,
                     outType.getName());
  return llvm::Error::success();
}

void ScatterForm::serialize(SmallVectorImpl<char> &key) const {
  auto add = [&](auto... fields) { key.append({char(fields)...}); };
  add(kind, bounds, outType.code, outType.size, isOutDense, leadingRank,
      indexRank, trailingRank, indexCount, hasGather, hasWeights);
  for (const Input &input : inputs) {
    add(input.type.code, input.type.size, input.isByValue);
    const auto *axes = reinterpret_cast<const char *>(&input.axes);
    key.append(axes, axes + sizeof(input.axes));
  }
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

InputCopies::~InputCopies() {
  for (auto [gpu, memory] : onGPU)
    consumeError(gpu->free(memory, stream));
}

llvm::Error InputCopies::separate(MutableArrayRef<Argument> arguments) {
  const Array &out = std::get<Array>(arguments.front());
  for (Argument &argument : arguments.drop_front()) {
    auto &input = std::get<Array>(argument);
    if (input.place != out.place || !out.mayOverlap(input))
      continue;
    if (!input.isOnGPU()) {
      size_t bytes = llvm::product_of(input.shape) * input.type.size;
      Array copy = input.movedTo(onHost.emplace_back(new char[bytes]).get(),
                                 input.getDenseStrides());
      input.copyTo(copy);
      input = copy;
      continue;
    }

    llvm::Expected<GPU &> gpu = GPU::get(input.place, input.device);
    if (!gpu)
      return gpu.takeError();
    MutableArrayRef<char> extent = input.getExtent();
    llvm::Expected<void *> memory = gpu->allocate(extent.size(), stream);
    if (!memory)
      return memory.takeError();
    onGPU.emplace_back(&*gpu, *memory);
    if (llvm::Error error =
            gpu->copy(*memory, extent.data(), extent.size(), stream))
      return error;
    input.data = static_cast<char *>(*memory) + (input.data - extent.data());
  }
  return llvm::Error::success();
}

llvm::Expected<const Target &> atomicx::findTargetFor(const Array &array) {
  static const Target &host = cantFail(Target::lookup("cpu"));
  if (!array.isOnGPU())
    return host;
  llvm::Expected<GPU &> gpu = GPU::get(array.place, array.device);
  if (!gpu)
    return gpu.takeError();
  return gpu->findTarget();
}
