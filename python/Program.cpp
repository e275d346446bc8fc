//===- Program.cpp - Compile, and launch on arrays ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"
#include "Operands.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>

namespace nb = nanobind;

using namespace mlir::atomicx::python;

namespace {
struct Program {
  std::unique_ptr<AtomicxProgram, decltype(&atomicxProgramDestroy)> handle;
};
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

namespace {
struct Arguments {
  explicit Arguments(const nb::list &exported) : tensors(exported.size()) {
    for (Tensor &tensor : tensors)
      all.push_back(toArgument(exported[all.size()], tensor, all.size()));
  }

  llvm::SmallVector<Tensor, 8> tensors;
  llvm::SmallVector<AtomicxArgument, 8> all;
};
} // namespace

static void launch(Program &program, std::string_view kernel,
                   std::array<uint32_t, 3> grid, std::array<uint32_t, 3> block,
                   const nb::list &exported, uintptr_t stream,
                   uint32_t dynamicWorkgroupMemory, bool simulate,
                   uint64_t seed, uint64_t maxSteps, bool check) {
  Arguments arguments(exported);
  AtomicxLaunch request = {toRef(kernel),
                           {grid[0], grid[1], grid[2]},
                           {block[0], block[1], block[2]},
                           dynamicWorkgroupMemory,
                           llvm::bit_cast<void *>(stream),
                           simulate,
                           seed,
                           maxSteps,
                           !check};
  runReleased([&](AtomicxOutput error) {
    return atomicxProgramLaunch(program.handle.get(), &request,
                                intptr_t(arguments.all.size()),
                                arguments.all.data(), error);
  });
}

static void call(Program &program, std::string_view function,
                 const nb::list &exported, uintptr_t stream, bool simulate,
                 uint64_t seed, uint64_t maxSteps, bool check) {
  Arguments arguments(exported);
  AtomicxCall request = {toRef(function), llvm::bit_cast<void *>(stream),
                         simulate,        seed,
                         maxSteps,        !check};
  runReleased([&](AtomicxOutput error) {
    return atomicxProgramCall(program.handle.get(), &request,
                              intptr_t(arguments.all.size()),
                              arguments.all.data(), error);
  });
}

void mlir::atomicx::python::bindProgram(nb::module_ &module) {
  nb::enum_<AtomicxProduct>(module, "Product")
      .value("binary", AtomicxBinary)
      .value("asm", AtomicxAssembly)
      .value("remarks", AtomicxRemarks)
      .value("kernels", AtomicxKernelNames)
      .value("functions", AtomicxFunctionNames);
  nb::class_<Program>(module, "Program")
      .def("get", get)
      .def("launch", launch)
      .def("call", call);
  module.def(
      "synchronize", [] { runReleased(atomicxSynchronize); },
      "Waits for the GPUs, and raises the first error that a scatter has left "
      "on one.");
  module.def("compile", compile, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("add_tool_directory", [](std::string_view path) {
    atomicxAddToolDirectory(toRef(path));
  });
}
