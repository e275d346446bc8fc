//===- Simulator.cpp - Run a target's LLVM IR as fibers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Device.h"
#include "AIR.h"
#include "Instrumenter.h"
#include "Retarget.h"
#include "atomicx/Target/Target.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::sim;

static Instrumenter::CallLowering *getCallLowering(Backend backend) {
  switch (backend) {
  case Backend::NVPTX:
    return lowerNVPTXCall;
  case Backend::AMDGPU:
    return lowerAMDGPUCall;
  case Backend::Metal:
    return lowerAIRCall;
  default:
    return lowerLauncherCall;
  }
}

/// The code to run, in a module that may be changed.
static llvm::Expected<std::unique_ptr<llvm::Module>>
load(const CompiledModule &compiled, StringRef kernel,
     llvm::LLVMContext &context) {

  if (compiled.getTarget().family.backend != Backend::Metal)
    return llvm::CloneModule(cantFail(compiled.getLLVMModule()));
  llvm::Expected<std::string> library = compiled.emitBinary();
  if (!library)
    return library.takeError();
  return loadMetalKernel(*library, kernel, context);
}

/// Leaves only buffers as parameters, the first of which holds the numbers.
static void bindAsMetal(Launch &launch) {
  size_t count = launch.buffers.size();
  launch.buffers.push_back({"the buffer of numbers", launch.getNumbers()});
  launch.parameters = {{"", count}};
  for (size_t buffer : llvm::seq(count))
    launch.parameters.push_back({"", buffer});
}

namespace {
struct Kernel : Simulation {
  explicit Kernel(const Target &target) : target(target) {}

  FailureOr<Statistics> run(Launch &launch,
                            const SimulatorOptions &options) override {
    if (target.family.backend == Backend::Metal)
      bindAsMetal(launch);
    HostBuffers buffers(launch);
    std::vector<Extent> extents = executable.globals;
    for (auto [buffer, address] :
         llvm::zip_equal(launch.buffers, buffers.getAddresses()))
      extents.push_back(
          Extent::padded(buffer.name, address, buffer.bytes.size()));
    auto *running = new (machine) Machine(launch, options, target);
    llvm::scope_exit destroy([&] { running->~Machine(); });
    return running->run(program, extents,
                        [&] { executable.entry(buffers.getParameters()); });
  }

  const Target &target;
  Program program;
  Executable executable = {};
  /// The code has this address built in.
  alignas(Machine) char machine[sizeof(Machine)] = {};
};
} // namespace

std::unique_ptr<Simulation>
atomicx::loadInSimulator(const CompiledModule &compiled, const Launch &launch,
                         MLIRContext *context) {
  auto fail = [&](llvm::Error error) {
    emitError(UnknownLoc::get(context)) << toString(std::move(error));
    return nullptr;
  };
  llvm::LLVMContext ownContext;
  auto module = load(compiled, launch.kernel, ownContext);
  if (!module)
    return fail(module.takeError());
  llvm::Function *function = (*module)->getFunction(launch.kernel);
  isolate(*function);

  const Target &target = compiled.getTarget();
  auto kernel = std::make_unique<Kernel>(target);
  FailureOr<Program> program =
      Instrumenter(**module, kernel->machine, context)
          .run(launch, target, getCallLowering(target.family.backend));
  if (failed(program))
    return nullptr;
  kernel->program = std::move(*program);
  if (llvm::Error error = retarget(*function).moveInto(kernel->executable))
    return fail(std::move(error));
  return kernel;
}
