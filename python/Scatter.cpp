//===- Scatter.cpp - atomicx.scatter --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Numbers, and ordinary arrays of NumPy and PyTorch on the host, go straight to
// the C API. Anything else first goes through `_scatter.prepare`, which makes
// DLPack arrays of it.

#include "atomicx-c/Scatter.h"
#include "Bindings.h"
#include "Operands.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <nanobind/stl/optional.h>

namespace nb = nanobind;
using namespace mlir::atomicx::python;
using namespace nb::literals;

static nb::object intern(const char *text) {
  return nb::steal(PyUnicode_InternFromString(text));
}

namespace {
/// NumPy's `PyArrayInterface`, which `__array_struct__` gives. Unlike a buffer,
/// it takes the types of ml_dtypes, and unlike DLPack it needs no call.
struct ArrayInterface {
  static constexpr int aligned = 0x100, writable = 0x400;

  int two, rank;
  char typeKind;
  int itemSize, flags;
  Py_intptr_t *shape, *strides;
  void *data;
};

/// DLPack's `DLPackExchangeAPI`, which PyTorch has from 2.10 on. It describes a
/// tensor with no allocation and no call of Python.
struct ExchangeAPI {
  uint32_t majorVersion, minorVersion;
  void *unused[4];
  int (*describe)(void *object, nb::dlpack::dltensor *description);
};

/// An argument, and what it points to.
struct Operand {
  bool readNumber(nb::handle number);
  bool readNumPy(nb::handle array);
  bool readTorch(nb::handle object);

  AtomicxArgument argument = {};
  nb::object interface;
  Tensor tensor;
  llvm::SmallVector<int64_t> strides;
  int64_t bits = 0;
};

/// What is looked up once. It is never freed, as Python may be gone by then.
struct Names {
  nb::object module = nb::module_::import_("atomicx._scatter");
  nb::object ndarray = nb::module_::import_("numpy").attr("ndarray");
  /// From a dtype to its DLPack code, or to None if it needs preparing.
  nb::object typeCodes = module.attr("TYPE_CODES");
  nb::object dtype = intern("dtype"), interface = intern("__array_struct__"),
             exchange = intern("__dlpack_c_exchange_api__"),
             requiresGrad = intern("requires_grad"),
             isOnHost = intern("is_cpu"), isNegated = intern("is_neg"),
             isConjugated = intern("is_conj");
  nb::object markChanged = module.attr("mark_changed");
};
} // namespace

static const Names &getNames() {
  // A static's own lock could deadlock with the GIL, which imports release.
  static const Names *names = nullptr;
  if (!names)
    names = new Names;
  return *names;
}

bool Operand::readNumber(nb::handle number) {
  using Code = nb::dlpack::dtype_code;
  Code code = Code::Int;
  if (PyFloat_CheckExact(number.ptr())) {
    code = Code::Float;
    bits = llvm::bit_cast<int64_t>(PyFloat_AS_DOUBLE(number.ptr()));
  } else if (!PyLong_CheckExact(number.ptr()) || !nb::try_cast(number, bits)) {
    return false;
  }
  argument = {{}, &bits, nb::device::cpu::value, 0, uint8_t(code), 64};
  argument.isReadOnly = true;
  return true;
}

bool Operand::readNumPy(nb::handle array) {
  const Names &names = getNames();
  if (!array.type().is(names.ndarray))
    return false;
  nb::object code = names.typeCodes[array.attr(names.dtype)];
  if (code.is_none())
    return false;
  interface = array.attr(names.interface);
  const auto &fields = *static_cast<ArrayInterface *>(
      PyCapsule_GetPointer(interface.ptr(), nullptr));
  if (!(fields.flags & ArrayInterface::aligned) || fields.itemSize == 0)
    return false;
  for (int64_t bytes :
       llvm::ArrayRef<Py_intptr_t>(fields.strides, fields.rank)) {
    if (bytes % fields.itemSize != 0)
      return false;
    strides.push_back(bytes / fields.itemSize);
  }
  argument = {{},
              fields.data,
              nb::device::cpu::value,
              0,
              nb::cast<uint8_t>(code),
              uint32_t(fields.itemSize) * 8,
              fields.rank,
              fields.shape,
              strides.data(),
              !(fields.flags & ArrayInterface::writable)};
  return true;
}

/// A subclass may have no memory, or a meaning of its own.
static bool isPlainTensor(nb::handle object) {
  return std::string_view(Py_TYPE(object.ptr())->tp_name) == "Tensor" &&
         nb::hasattr(object.type(), getNames().exchange);
}

bool Operand::readTorch(nb::handle object) {
  const Names &names = getNames();
  auto holds = [](nb::handle flag) { return flag.is(Py_True); };
  if (!isPlainTensor(object) ||
      !holds(nb::getattr(object, names.isOnHost, nb::none())) ||
      holds(object.attr(names.requiresGrad)) ||
      holds(object.attr(names.isNegated)()))
    return false;
  const auto *api = static_cast<ExchangeAPI *>(PyCapsule_GetPointer(
      object.type().attr(names.exchange).ptr(), "dlpack_exchange_api"));
  nb::dlpack::dltensor fields;
  if (!api || api->majorVersion != 1 || !api->describe ||
      api->describe(object.ptr(), &fields) != 0) {
    PyErr_Clear();
    return false;
  }
  bool isComplex =
      fields.dtype.code == uint8_t(nb::dlpack::dtype_code::Complex);
  if (!fields.data || (isComplex && holds(object.attr(names.isConjugated)())))
    return false;
  argument = {{},
              static_cast<char *>(fields.data) + fields.byte_offset,
              fields.device.device_type,
              fields.device.device_id,
              fields.dtype.code,
              uint32_t(fields.dtype.bits) * fields.dtype.lanes,
              fields.ndim,
              fields.shape,
              fields.strides};
  return true;
}

/// Runs the scatter, unless `read` fails on one of the arrays.
template <typename Read>
static bool run(AtomicxScatter request, nb::handle out, nb::handle index,
                nb::handle values, nb::handle gather, nb::handle weights,
                Read read) {
  bool isTuple = PyTuple_CheckExact(index.ptr());
  request.indexCount = isTuple ? PyTuple_GET_SIZE(index.ptr()) : 1;
  llvm::SmallVector<Operand, 6> operands;
  operands.reserve(request.indexCount + 4);
  auto take = [&](nb::handle object, const AtomicxArgument *&argument) {
    Operand &operand = operands.emplace_back();
    argument = &operand.argument;
    return read(operand, object, operands.size() - 1);
  };

  if (!take(out, request.out))
    return false;
  llvm::SmallVector<AtomicxArgument, 4> indices;
  for (intptr_t at = 0; at < request.indexCount; ++at) {
    if (!take(isTuple ? PyTuple_GET_ITEM(index.ptr(), at) : index,
              request.indices) ||
        request.indices->typeCode == uint8_t(nb::dlpack::dtype_code::Bool))
      return false;
    indices.push_back(*request.indices);
  }
  request.indices = indices.data();
  if (!take(values, request.values) ||
      (!gather.is_none() && !take(gather, request.gather)) ||
      (!weights.is_none() && !take(weights, request.weights)))
    return false;
  runReleased(
      [&](AtomicxOutput error) { return atomicxScatter(&request, error); });
  return true;
}

static nb::object scatter(nb::object out, nb::handle index, nb::handle values,
                          nb::handle kind, int64_t axis, nb::handle gather,
                          nb::handle weights, std::string_view bounds,
                          bool reproducible,
                          std::optional<std::string_view> target, bool simulate,
                          nb::handle stream) {
  // An enum prints as its keyword.
  nb::str keyword(kind);
  AtomicxScatter request = {};
  request.kind = toRef(nb::cast<std::string_view>(keyword));
  request.bounds = toRef(bounds);
  request.target = toRef(target.value_or(""));
  request.axis = axis;
  request.reproducible = reproducible;
  request.simulate = simulate;

  auto readPlain = [](Operand &operand, nb::handle object, size_t position) {
    return operand.readNumPy(object) ||
           (position > 0 && operand.readNumber(object)) ||
           operand.readTorch(object);
  };
  if (stream.is_none() && target.value_or("cpu") == "cpu" &&
      run(request, out, index, values, gather, weights, readPlain)) {
    if (!out.type().is(getNames().ndarray))
      getNames().markChanged(out);
    return out;
  }

  auto runExported = [&](uintptr_t handle, nb::handle dest, nb::handle indices,
                         nb::handle updates, nb::handle sources,
                         nb::handle factors) {
    request.stream = llvm::bit_cast<void *>(handle);
    return run(request, dest, indices, updates, sources, factors,
               [](Operand &operand, nb::handle exported, size_t position) {
                 operand.argument =
                     toArgument(exported, operand.tensor, position);
                 return true;
               });
  };
  getNames().module.attr("prepare")(
      nb::cpp_function(runExported, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                       nb::arg().none(), nb::arg().none()),
      out, index, values, gather, weights, keyword, axis, bounds, target,
      stream);
  return out;
}

void mlir::atomicx::python::bindScatter(nb::module_ &module) {
  module.def(
      "scatter", scatter, "out"_a, "index"_a, "values"_a, "kind"_a = "add",
      nb::kw_only(), "axis"_a = 0, "gather"_a = nb::none(),
      "weights"_a = nb::none(), "bounds"_a = "raise", "reproducible"_a = false,
      "target"_a = nb::none(), "simulate"_a = false, "stream"_a = nb::none(),
      R"(Folds `values` into `out` at `index`, in place, and returns `out`.

This is `numpy.add.at(out, (slice(None),) * axis + index, values)` on any DLPack
arrays, or the same for the `kind` sub, mul, min, max, and, or or xor. `index` is
an integer array, or a tuple of them for consecutive axes. With `gather` and
`weights`, update `i` is `values[gather[i]] * weights[i]`.

A bad index is an `IndexError`. With `bounds="strict"` a negative one is bad too,
and `bounds="drop"` skips the updates that either would raise for. `target` is by
default that of the device that holds `out`.)");
}
