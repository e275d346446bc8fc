//===- Builder.cpp - Build and verify one op ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"
#include "atomicx-c/Dialect.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir/Bindings/Python/IRCore.h"

#include <nanobind/stl/string_view.h>

namespace nb = nanobind;
using namespace mlir::python::MLIR_BINDINGS_PYTHON_DOMAIN;

/// Takes an op for its one result, as upstream's builders do.
static PyValue toValue(nb::handle operand) {
  nb::object value = nb::isinstance<PyOperationBase>(operand)
                         ? operand.attr("result")
                         : nb::borrow(operand);
  if (!nb::isinstance<PyValue>(value))
    throw nb::type_error(nb::str("an operand must be an ir.Value, but got {!r}")
                             .format(operand)
                             .c_str());
  auto &result = nb::cast<PyValue &>(value);
  result.checkValid();
  return result;
}

/// Where the builder that calls us was called.
static MlirLocation getCallerLocation(MlirContext context) {
  nb::object frame = nb::steal(
      reinterpret_cast<PyObject *>(PyFrame_GetBack(PyEval_GetFrame())));
  if (!frame.is_valid())
    return mlirLocationUnknownGet(context);
  auto *caller = reinterpret_cast<PyFrameObject *>(frame.ptr());
  PyCodeObject *code = PyFrame_GetCode(caller);
  nb::object owner = nb::steal(reinterpret_cast<PyObject *>(code));
  std::string_view file;
  nb::try_cast(nb::handle(code->co_filename), file);
  return mlirLocationFileLineColGet(context, toMlirStringRef(file),
                                    PyFrame_GetLineNumber(caller), 1);
}

static MlirAttribute toAttribute(MlirContext context, std::string_view name,
                                 nb::handle value) {
  if (name == "weak" || name == "drop" || name == "device_local")
    return nb::bool_(value) ? mlirUnitAttrGet(context) : MlirAttribute();
  if (name == "alignment")
    return value.is_none() ? MlirAttribute()
                           : mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64),
                                                int64_t(nb::int_(value)));
  // An enum prints as its keyword.
  nb::str keyword(value);
  auto *get = name == "kind"    ? atomicxKindAttrGet
              : name == "scope" ? atomicxScopeAttrGet
                                : atomicxOrderAttrGet;
  MlirAttribute attr =
      get(context, toMlirStringRef(nb::cast<std::string_view>(keyword)));
  if (attr.ptr)
    return attr;
  nb::list choices;
  for (nb::handle each :
       nb::module_::import_("atomicx.dialects.atomicx")
           .attr(name == "kind" ? "Kind"
                                : (name == "scope" ? "Scope" : "Order")))
    choices.append(nb::str(each));
  throw nb::value_error(
      nb::str("unknown {} {!r}; use one of {}")
          .format(name, value, nb::str(", ").attr("join")(choices))
          .c_str());
}

static PyLocation chooseLocation(PyLocation *stated,
                                 llvm::MutableArrayRef<PyValue> operands) {
  if (stated)
    return *stated;
  PyLocation *current = PyThreadContextEntry::getDefaultLocation();
  PyMlirContextRef context =
      operands.empty() ? DefaultingPyMlirContext::resolve().getRef()
                       : operands.front().getParentOperation()->getContext();
  if (current &&
      !mlirLocationEqual(*current, mlirLocationUnknownGet(context->get())))
    return *current;
  return {context, getCallerLocation(context->get())};
}

/// Leaves the result types to the op if `type` is null. An op with a region, or
/// that needs one around it, is left to verify later.
static nb::object create(std::string_view name, PyType *type,
                         const nb::tuple &operands, const nb::handle &indices,
                         const nb::handle &mask, PyLocation *stated,
                         PyInsertionPoint *place,
                         const nb::kwargs &attributes) {
  llvm::SmallVector<PyValue, 6> values;
  for (nb::handle operand : operands)
    values.push_back(toValue(operand));
  for (nb::handle index : indices)
    values.push_back(toValue(index));
  auto indexCount = int32_t(values.size() - operands.size());
  if (!mask.is_none())
    values.push_back(toValue(mask));

  PyLocation location = chooseLocation(stated, values);
  PyMlirContextRef owner = location.getContext();
  MlirContext context = owner->get();
  place = place ? place : PyThreadContextEntry::getDefaultInsertionPoint();
  auto check = [&](MlirContext other) {
    if (!mlirContextEqual(context, other))
      throw nb::value_error("the parts of an op must be of one Context");
  };
  llvm::SmallVector<MlirValue> inputs(values.begin(), values.end());
  for (MlirValue input : inputs)
    check(mlirValueGetContext(input));
  if (type)
    check(mlirTypeGetContext(*type));
  if (place)
    check(place->getBlock().getParentOperation()->getContext()->get());
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__atomicx__(), context);

  llvm::SmallVector<MlirNamedAttribute> named;
  auto add = [&](std::string_view key, MlirAttribute attr) {
    if (attr.ptr)
      named.push_back({mlirIdentifierGet(context, toMlirStringRef(key)), attr});
  };
  for (auto [key, value] : attributes) {
    auto text = nb::cast<std::string_view>(key);
    add(text, toAttribute(context, text, value));
  }
  std::array<int32_t, 4> segments = {1, 1, indexCount, !mask.is_none()};
  if (name == "atomicx.rmw" || name == "atomicx.accumulate")
    add("operandSegmentSizes",
        mlirDenseI32ArrayGet(context, segments.size(), segments.data()));

  MlirOperationState state =
      mlirOperationStateGet(toMlirStringRef(name), location);
  mlirOperationStateAddOperands(&state, intptr_t(inputs.size()), inputs.data());
  mlirOperationStateAddAttributes(&state, intptr_t(named.size()), named.data());
  if (MlirType result = type ? type->get() : MlirType(); result.ptr)
    mlirOperationStateAddResults(&state, 1, &result);
  else if (name == "atomicx.rmw" || name == "atomicx.cmpxchg")
    mlirOperationStateEnableResultTypeInference(&state);
  bool hasRegion = name == "atomicx.update" || name == "atomicx.scatter";
  bool verifiesAlone = !hasRegion && name != "atomicx.contribute";
  if (MlirRegion region = hasRegion ? mlirRegionCreate() : MlirRegion();
      hasRegion)
    mlirOperationStateAddOwnedRegions(&state, 1, &region);

  PyMlirContext::ErrorCapture errors(owner);
  MlirOperation op = mlirOperationCreate(&state);
  if (!op.ptr || (verifiesAlone && !mlirOperationVerify(op))) {
    if (op.ptr)
      mlirOperationDestroy(op);
    throw MLIRError("Invalid op", errors.take());
  }
  PyOperationRef created = PyOperation::createDetached(owner, op);
  if (place)
    place->insert(*created.get());
  if (mlirOperationGetNumResults(op) == 1 && !hasRegion)
    return PyValue(created, mlirOperationGetResult(op, 0)).maybeDownCast();
  return created->createOpView();
}

void mlir::atomicx::python::bindBuilder(nb::module_ &module) {
  module.def("create", create, nb::arg("name"), nb::arg("type").none(),
             nb::arg("operands"), nb::arg("indices"), nb::arg("mask").none(),
             nb::arg("loc").none(), nb::arg("ip").none(),
             nb::arg("attributes"));
}
