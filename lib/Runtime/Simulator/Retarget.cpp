//===- Retarget.cpp - Any target's kernel as host code --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Retarget.h"

#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;
using namespace mlir::atomicx::sim;

void mlir::atomicx::sim::isolate(Function &kernel) {
  Module &module = *kernel.getParent();
  for (GlobalValue &global : module.global_values())
    if (&global != &kernel && !global.isDeclaration())
      global.setLinkage(GlobalValue::InternalLinkage);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  passes.addPass(GlobalDCEPass());
  passes.addPass(
      createModuleToFunctionPassAdaptor(ScalarizeMaskedMemIntrinPass()));
  passes.run(module, modules);
}

/// Removes all that ties `module` to its target. Its names get a prefix, so
/// that none is mistaken for the host library's.
static void detach(Module &module, const TargetMachine &host) {
  StripDebugInfo(module);
  if (NamedMDNode *flags = module.getModuleFlagsMetadata())
    flags->eraseFromParent();
  module.setTargetTriple(host.getTargetTriple());
  module.setDataLayout(host.createDataLayout());
  for (Function &function : make_early_inc_range(module)) {
    if (function.isDeclaration()) {
      if (function.use_empty())
        function.eraseFromParent();
      continue;
    }
    function.setName("device." + function.getName());
    function.setCallingConv(CallingConv::C);
    function.setAttributes({});
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        call->setCallingConv(CallingConv::C);
  }
  for (GlobalVariable &global : module.globals()) {
    global.setName("device." + global.getName());
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setConstant(false);
  }
}

Expected<Executable> mlir::atomicx::sim::retarget(Function &kernel) {
  initializeBackends();
  // The baseline CPU gives the same results everywhere; newer ones flush bf16.
  orc::JITTargetMachineBuilder builder((Triple(sys::getProcessTriple())));
  builder.setCodeGenOptLevel(CodeGenOptLevel::None)
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(CodeModel::Small);
  std::unique_ptr<TargetMachine> host = cantFail(builder.createTargetMachine());

  Module &module = *kernel.getParent();
  detach(module, *host);
  Function *entry = addEntry(kernel);
  addBFloatConversions(module);
  assert(!verifyModule(module, &errs()) && "instrumenting broke the module");
  auto bytes = orc::SimpleCompiler(*host)(module);
  if (!bytes)
    return bytes.takeError();
  Expected<LoadedObject> object = LoadedObject::load((*bytes)->getBuffer());
  if (!object)
    return object.takeError();

  Expected<uint64_t> start = object->lookup(entry->getName());
  if (!start)
    return start.takeError();
  Executable executable = {*object, bit_cast<Entry>(*start), {}};
  for (GlobalVariable &global : module.globals())
    executable.globals.push_back(Extent::padded(
        "@" + global.getName().split('.').second.str(),
        cantFail(object->lookup(global.getName())),
        module.getDataLayout().getTypeAllocSize(global.getValueType())));
  return executable;
}
