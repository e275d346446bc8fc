//===- Simulator.cpp - Run a target's LLVM IR as fibers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AIR.h"
#include "Instrumenter.h"
#include "Retarget.h"
#include "atomicx/Target/Target.h"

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
  llvm::Expected<const llvm::Module &> original = compiled.getLLVMModule();
  if (!original)
    return llvm::createStringError(toString(original.takeError()) +
                                   "; lavapipe and PoCL run SPIR-V on the CPU");
  if (compiled.getTarget().family.backend != Backend::Metal)
    return llvm::CloneModule(*original);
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

FailureOr<Statistics> atomicx::simulate(const CompiledModule &compiled,
                                        Launch &launch,
                                        const SimulatorOptions &options,
                                        MLIRContext *context) {
  llvm::LLVMContext ownContext;
  auto loaded = load(compiled, launch.kernel, ownContext);
  if (!loaded)
    return emitError(UnknownLoc::get(context)) << toString(loaded.takeError());
  llvm::Module *module = loaded->get();
  if (compiled.getTarget().family.backend == Backend::Metal)
    bindAsMetal(launch);
  llvm::Function *kernel = module->getFunction(launch.kernel);
  assert(kernel && kernel->arg_size() == launch.parameters.size());
  isolate(*kernel);

  const Target &target = compiled.getTarget();
  Machine machine(launch, options, target);
  FailureOr<Program> program =
      Instrumenter(*module, machine, context)
          .run(launch, target, getCallLowering(target.family.backend));
  if (failed(program))
    return failure();
  llvm::Expected<Executable> executable = retarget(*kernel);
  if (!executable)
    return emitError(UnknownLoc::get(context))
           << toString(executable.takeError());

  HostBuffers buffers(launch);
  std::vector<Extent> extents = executable->globals;
  for (auto [buffer, address] :
       llvm::zip_equal(launch.buffers, buffers.getAddresses()))
    extents.push_back(
        Extent::padded(buffer.name, address, buffer.bytes.size()));
  return machine.run(*program, extents,
                     [&] { executable->entry(buffers.getParameters()); });
}
