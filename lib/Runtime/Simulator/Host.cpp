//===- Host.cpp - A kernel as host code -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;
using namespace mlir::atomicx::sim;

static constexpr StringLiteral entryName = "atomicx.entry";

/// Adds a function that calls `kernel` with an array of parameter pointers.
static void addEntry(Function &kernel) {
  IRBuilder<> b(kernel.getContext());
  Function *entry = Function::Create(
      FunctionType::get(b.getVoidTy(), b.getPtrTy(), /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, entryName, kernel.getParent());
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
  SmallVector<Value *> arguments;
  for (Argument &argument : kernel.args()) {
    Value *slot = b.CreateConstGEP1_32(b.getPtrTy(), entry->getArg(0),
                                       argument.getArgNo());
    arguments.push_back(b.CreateAlignedLoad(
        argument.getType(), b.CreateLoad(b.getPtrTy(), slot), Align(1)));
  }
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
}

void Executable::isolate(Function &kernel) {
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

static uint64_t convertFloat(uint64_t bits, uint64_t from, uint64_t to) {
  // The host moves bf16 values as f32, which must not quiet a NaN.
  if (from == APFloat::S_IEEEsingle && to == APFloat::S_BFloat &&
      uint16_t(bits) == 0)
    return bits >> 16;
  const fltSemantics &source =
      APFloat::EnumToSemantics(APFloat::Semantics(from));
  APFloat value(source, APInt(APFloat::getSizeInBits(source), bits));
  bool losesInfo = false;
  value.convert(APFloat::EnumToSemantics(APFloat::Semantics(to)),
                APFloat::rmNearestTiesToEven, &losesInfo);
  return value.bitcastToAPInt().getZExtValue();
}

/// Defines the conversions of 16-bit floats that the host's code generator
/// calls, and that its run-time library may lack.
static void addConversions(Module &module) {
  IRBuilder<> b(module.getContext());
  auto define = [&](StringRef name, Type *from, Type *to) {
    Function *function =
        Function::Create(FunctionType::get(to, from, /*isVarArg=*/false),
                         GlobalValue::ExternalLinkage, name, module);
    b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
    Type *i64 = b.getInt64Ty();
    auto getBitsType = [&](Type *type) {
      return b.getIntNTy(type->getScalarSizeInBits());
    };
    auto getFormat = [&](Type *type) {
      return b.getInt64(APFloat::SemanticsToEnum(type->getFltSemantics()));
    };
    Value *bits = b.CreateCall(
        FunctionType::get(i64, {i64, i64, i64}, /*isVarArg=*/false),
        b.CreateIntToPtr(b.getInt64(reinterpret_cast<uint64_t>(&convertFloat)),
                         b.getPtrTy()),
        {b.CreateZExt(b.CreateBitCast(function->getArg(0), getBitsType(from)),
                      i64),
         getFormat(from), getFormat(to)});
    b.CreateRet(b.CreateBitCast(b.CreateTrunc(bits, getBitsType(to)), to));
  };
  define("__extendhfsf2", b.getHalfTy(), b.getFloatTy());
  define("__truncsfhf2", b.getFloatTy(), b.getHalfTy());
  define("__truncdfhf2", b.getDoubleTy(), b.getHalfTy());
  define("__truncsfbf2", b.getFloatTy(), b.getBFloatTy());
  define("__truncdfbf2", b.getDoubleTy(), b.getBFloatTy());
}

/// Removes all that ties `module` to the GPU. Its names get a prefix, so that
/// none is mistaken for the host library's.
static void retarget(Module &module, const orc::LLJIT &jit) {
  StripDebugInfo(module);
  module.setTargetTriple(jit.getTargetTriple());
  module.setDataLayout(jit.getDataLayout());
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

Expected<Executable> Executable::link(std::unique_ptr<Module> module,
                                      Function &kernel) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  // The baseline CPU gives the same results everywhere; newer ones flush bf16.
  orc::JITTargetMachineBuilder host((Triple(sys::getProcessTriple())));
  host.setCodeGenOptLevel(CodeGenOptLevel::None);
  auto created = orc::LLJITBuilder().setJITTargetMachineBuilder(host).create();
  if (!created)
    return created.takeError();
  Executable executable;
  executable.jit = std::move(*created);
  orc::LLJIT &jit = *executable.jit;

  retarget(*module, jit);
  addEntry(kernel);
  addConversions(*module);
  assert(!verifyModule(*module, &errs()) && "instrumenting broke the module");
  auto object =
      orc::SimpleCompiler(*cantFail(host.createTargetMachine()))(*module);
  if (!object)
    return object.takeError();
  if (Error error = jit.addObjectFile(std::move(*object)))
    return error;

  Expected<orc::ExecutorAddr> entry = jit.lookup(entryName);
  if (!entry)
    return entry.takeError();
  executable.entry = entry->toPtr<void(void **)>();
  for (GlobalVariable &global : module->globals()) {
    Expected<orc::ExecutorAddr> address = jit.lookup(global.getName());
    if (!address)
      return address.takeError();
    executable.globals.push_back(Extent::padded(
        "@" + global.getName().split('.').second.str(), address->getValue(),
        module->getDataLayout().getTypeAllocSize(global.getValueType())));
  }
  return executable;
}
