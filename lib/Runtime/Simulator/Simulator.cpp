//===- Simulator.cpp - Run a target's LLVM IR as fibers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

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
  default:
    return lowerLauncherCall;
  }
}

FailureOr<Statistics> atomicx::simulate(const CompiledModule &compiled,
                                        Launch &launch,
                                        const SimulatorOptions &options,
                                        MLIRContext *context) {
  llvm::Expected<const llvm::Module &> original = compiled.getLLVMModule();
  if (!original)
    return emitError(UnknownLoc::get(context))
           << toString(original.takeError())
           << "; lavapipe and PoCL run SPIR-V on the CPU";
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(*original);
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
