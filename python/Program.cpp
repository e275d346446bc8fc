//===- Program.cpp - Compile, and launch on arrays ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Program.h"
#include "Bindings.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>

namespace nb = nanobind;

static MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

namespace {
/// Collects what the C API gives.
struct Texts {
  AtomicxOutput getOutput() {
    return {[](MlirStringRef text, void *self) {
              static_cast<Texts *>(self)->all.emplace_back(text.data,
                                                           text.length);
            },
            this};
  }

  /// Raises one of the package's exceptions, with the last text.
  [[noreturn]] void raise(const char *type) const {
    nb::object error =
        nb::module_::import_("atomicx._errors")
            .attr(type)(nb::bytes(all.back().data(), all.back().size())
                            .attr("decode")("utf-8", "replace"));
    PyErr_SetObject(error.type().ptr(), error.ptr());
    throw nb::python_error();
  }

  std::vector<std::string> all;
};

struct Program {
  std::unique_ptr<AtomicxProgram, decltype(&atomicxProgramDestroy)> handle;
};

using Tensor = nb::ndarray<nb::ro>;
} // namespace

static Program compile(const nb::bytes &source, std::string_view name,
                       std::string_view target, bool optimize, bool lineInfo,
                       bool assumeDeviceLocal, std::string_view importAs,
                       std::optional<uint32_t> workgroupBudget,
                       std::array<int32_t, 3> block) {
  AtomicxCompileOptions options = {toRef(target),
                                   !optimize,
                                   lineInfo,
                                   assumeDeviceLocal,
                                   toRef(importAs),
                                   workgroupBudget ? &*workgroupBudget
                                                   : nullptr,
                                   {block[0], block[1], block[2]}};
  MlirStringRef contents = {source.c_str(), source.size()};
  Texts error;
  AtomicxProgram *program = nullptr;
  {
    nb::gil_scoped_release release;
    program =
        atomicxCompile(contents, toRef(name), &options, error.getOutput());
  }
  if (!program)
    error.raise("CompileError");
  return {{program, atomicxProgramDestroy}};
}

static std::vector<nb::bytes> get(Program &program, AtomicxProduct product) {
  Texts texts;
  AtomicxStatus status = AtomicxSuccess;
  {
    nb::gil_scoped_release release;
    status =
        atomicxProgramGet(program.handle.get(), product, texts.getOutput());
  }
  if (status != AtomicxSuccess)
    texts.raise("CompileError");
  std::vector<nb::bytes> results;
  results.reserve(texts.all.size());
  for (const std::string &text : texts.all)
    results.emplace_back(text.data(), text.size());
  return results;
}

/// `exported` is what `_arrays.export` gives: a text, or else a capsule or an
/// array, whether that is read-only, and a type code that overrides its own.
static AtomicxArgument toArgument(nb::handle exported, Tensor &tensor,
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

static void launch(Program &program, std::string_view kernel,
                   std::array<uint32_t, 3> grid, std::array<uint32_t, 3> block,
                   const nb::list &exported, uintptr_t stream,
                   uint32_t dynamicWorkgroupMemory, bool simulate,
                   uint64_t seed, uint64_t maxSteps, bool check) {
  llvm::SmallVector<Tensor, 8> tensors(exported.size());
  llvm::SmallVector<AtomicxArgument, 8> arguments;
  for (Tensor &tensor : tensors)
    arguments.push_back(
        toArgument(exported[arguments.size()], tensor, arguments.size()));
  AtomicxLaunch request = {toRef(kernel),
                           {grid[0], grid[1], grid[2]},
                           {block[0], block[1], block[2]},
                           dynamicWorkgroupMemory,
                           llvm::bit_cast<void *>(stream),
                           simulate,
                           seed,
                           maxSteps,
                           !check};
  Texts error;
  AtomicxStatus status = AtomicxSuccess;
  {
    nb::gil_scoped_release release;
    status = atomicxProgramLaunch(program.handle.get(), &request,
                                  intptr_t(arguments.size()), arguments.data(),
                                  error.getOutput());
  }
  if (status != AtomicxSuccess)
    error.raise(status == AtomicxBadArgument ? "ArgumentError" : "LaunchError");
}

void mlir::atomicx::python::bindProgram(nb::module_ &module) {
  nb::enum_<AtomicxProduct>(module, "Product")
      .value("binary", AtomicxBinary)
      .value("asm", AtomicxAssembly)
      .value("remarks", AtomicxRemarks)
      .value("kernels", AtomicxKernelNames);
  nb::class_<Program>(module, "Program").def("get", get).def("launch", launch);
  module.def("compile", compile, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("add_tool_directory", [](std::string_view path) {
    atomicxAddToolDirectory(toRef(path));
  });
}
