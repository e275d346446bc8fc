//===- Simulator.cpp - Run a GPU's LLVM IR on the host --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "Instrumenter.h"
#include "atomicx/Target/Target.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::sim;

FailureOr<Statistics> atomicx::simulate(const CompiledModule &compiled,
                                        Launch &launch,
                                        const SimulatorOptions &options,
                                        MLIRContext *context) {
  std::unique_ptr<llvm::Module> module =
      llvm::CloneModule(compiled.getLLVMModule());
  llvm::Function *kernel = module->getFunction(launch.kernel);
  assert(kernel && kernel->arg_size() == launch.parameters.size());
  Executable::isolate(*kernel);

  const Target &target = compiled.getTarget();
  Machine machine(launch, options, target.family.subgroupSize);
  FailureOr<Program> program = Instrumenter(*module, machine, context)
                                   .run(launch, target, lowerNVPTXCall);
  if (failed(program))
    return failure();
  llvm::Expected<Executable> executable =
      Executable::link(std::move(module), *kernel);
  if (!executable)
    return emitError(UnknownLoc::get(context))
           << "the simulator cannot compile the kernel: "
           << toString(executable.takeError());

  std::vector<Extent> extents = executable->globals;
  std::vector<Allocation> allocations;
  std::vector<uint64_t> addresses;
  for (const Buffer &buffer : launch.buffers) {
    size_t size = buffer.bytes.size();
    Allocation &memory = allocations.emplace_back(size);
    llvm::copy(buffer.bytes, memory.data());
    // A pattern that most stray updates change.
    std::fill_n(memory.data() + size, wordSize, 0x5a);
    addresses.push_back(memory.address());
    extents.push_back(Extent::padded(buffer.name, memory.address(), size));
  }

  std::vector<void *> parameters = launch.getParameterPointers(addresses);
  FailureOr<Statistics> statistics = machine.run(
      *program, extents, [&] { executable->entry(parameters.data()); });
  for (auto [buffer, memory] : llvm::zip_equal(launch.buffers, allocations))
    buffer.bytes.assign(memory.data(), buffer.bytes.size());
  return statistics;
}
