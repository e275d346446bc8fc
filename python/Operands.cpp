//===- Operands.cpp - From Python's objects to the C API, and back --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operands.h"

#include <unistd.h>

namespace nb = nanobind;
using namespace mlir::atomicx;
using python::Tensor;
using python::Texts;

AtomicxOutput Texts::getOutput() {
  return {[](MlirStringRef text, void *self) {
            static_cast<Texts *>(self)->all.emplace_back(text.data,
                                                         text.length);
          },
          this};
}

void Texts::raise(const char *type) const {
  nb::object error =
      nb::module_::import_("atomicx._errors")
          .attr(type)(nb::bytes(all.back().data(), all.back().size())
                          .attr("decode")("utf-8", "replace"));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

void Texts::check(AtomicxStatus status) const {
  switch (status) {
  case AtomicxSuccess:
    return;
  case AtomicxBadArgument:
    raise("ArgumentError");
  case AtomicxFailure:
    raise("LaunchError");
  case AtomicxBadIndex:
    raise("BoundsError");
  case AtomicxOverflow:
    raise("RangeError");
  }
}

void python::runReleased(
    llvm::function_ref<AtomicxStatus(AtomicxOutput)> function) {
  Texts error;
  PyThreadState *state = PyEval_SaveThread();
  AtomicxStatus status = function(error.getOutput());
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // At exit, Python before 3.14 unwinds a daemon thread, which nanobind would
    // turn into an abort. Later versions stop it here too.
    for (;;)
      pause();
  }
  error.check(status);
}

AtomicxArgument python::toArgument(nb::handle exported, Tensor &tensor,
                                   size_t index) {
  if (nb::isinstance<nb::str>(exported))
    return {toRef(nb::cast<std::string_view>(exported))};
  nb::ndarray<> writable;
  bool isWritable = !nb::cast<bool>(exported[1]) &&
                    nb::try_cast(exported[0], writable, /*convert=*/false);
  if (isWritable)
    tensor = Tensor(writable);
  else if (!nb::try_cast(exported[0], tensor, /*convert=*/false))
    Texts{{"argument " + std::to_string(index) +
           ": DLPack cannot describe this array"}}
        .raise("ArgumentError");
  nb::dlpack::dtype type = tensor.dtype();
  return {{},
          const_cast<void *>(tensor.data()),
          tensor.device_type(),
          tensor.device_id(),
          exported[2].is_none() ? type.code : nb::cast<uint8_t>(exported[2]),
          uint32_t(type.bits) * type.lanes,
          int32_t(tensor.ndim()),
          tensor.shape_ptr(),
          tensor.stride_ptr(),
          !isWritable};
}
