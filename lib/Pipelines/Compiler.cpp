//===- Compiler.cpp - From atomicx to a binary ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Compiler.h"

#include "ExternalTool.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::atomicx;

FailureOr<gpu::GPUModuleOp> atomicx::findKernels(ModuleOp module) {
  PassManager passes(module.getContext());
  buildOutliningPipeline(passes);
  if (failed(passes.run(module)))
    return failure();
  auto modules = module.getOps<gpu::GPUModuleOp>();
  if (llvm::hasSingleElement(modules))
    return *modules.begin();
  return emitError(modules.empty() ? module.getLoc()
                                   : (*std::next(modules.begin())).getLoc())
         << "expected one gpu.module or gpu.launch, but found "
         << llvm::range_size(modules);
}

static std::unique_ptr<llvm::TargetMachine>
createMachine(NVVM::NVVMTargetAttr attr) {
  static llvm::once_flag initialized;
  llvm::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  llvm::Triple triple(attr.getTriple());
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  assert(backend && "NVPTX was registered above");
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, attr.getChip(), attr.getFeatures(), {}, std::nullopt,
      std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

CompiledModule::CompiledModule(const Target &target)
    : target(target), context(std::make_unique<llvm::LLVMContext>()) {}
CompiledModule::CompiledModule(CompiledModule &&) noexcept = default;
CompiledModule::~CompiledModule() = default;

FailureOr<CompiledModule>
CompiledModule::compile(ModuleOp module, const PipelineOptions &options) {
  FailureOr<gpu::GPUModuleOp> found = findKernels(module);
  if (failed(found))
    return failure();
  gpu::GPUModuleOp kernels = *found;
  PassManager passes(module.getContext());
  buildPipeline(passes, options);
  if (failed(applyPassManagerCLOptions(passes)) || failed(passes.run(module)))
    return failure();

  CompiledModule result(*Target::resolve(kernels));
  auto attrs = kernels.getTargetsAttr().getAsRange<NVVM::NVVMTargetAttr>();
  result.machine = createMachine(*llvm::find_if(attrs, [&](auto attr) {
    return attr.getChip().starts_with(result.target.name);
  }));
  result.module = translateModuleToLLVMIR(kernels, *result.context);
  if (!result.module)
    return failure();
  result.module->setTargetTriple(result.machine->getTargetTriple());
  result.module->setDataLayout(result.machine->createDataLayout());
  llvm::cantFail(
      makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                result.machine.get())(result.module.get()));
  return result;
}

llvm::Expected<std::string> CompiledModule::emitAssembly() const {
  SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                   llvm::CodeGenFileType::AssemblyFile))
    return llvm::createStringError("LLVM cannot emit assembly for " +
                                   target.name);
  // The code generator changes the IR that it is given.
  passes.run(*llvm::CloneModule(*module));
  return std::string(text);
}

llvm::Expected<std::string> CompiledModule::emitBinary() const {
  llvm::Expected<std::string> ptx = emitAssembly();
  if (!ptx)
    return ptx.takeError();
  ExternalTool ptxas = {
      "ptxas", "ATOMICX_PTXAS",
      "install it with 'pip install nvidia-cuda-nvcc', or use "
      "--emit=asm for PTX"};
  return ptxas.run({"--gpu-name", machine->getTargetCPU()}, *ptx);
}
