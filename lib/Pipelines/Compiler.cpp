//===- Compiler.cpp - From atomicx to a binary ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Compiler.h"

#include "ExternalTool.h"
#include "Metal/AIRText.h"
#include "SPIRVBinary.h"
#include "atomicx/Pipelines/Metallib.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::atomicx;

// Naming them keeps the other back ends out of a static link.
#define INITIALIZE(Name)                                                       \
  LLVMInitialize##Name##TargetInfo();                                          \
  LLVMInitialize##Name##Target();                                              \
  LLVMInitialize##Name##TargetMC();                                            \
  LLVMInitialize##Name##AsmPrinter()

void atomicx::initializeBackends() {
  static llvm::once_flag initialized;
  llvm::call_once(initialized, [] {
    INITIALIZE(AArch64);
    INITIALIZE(AMDGPU);
    INITIALIZE(NVPTX);
    INITIALIZE(X86);
    // An object file with inline assembly, even empty, needs these.
    LLVMInitializeAArch64AsmParser();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeX86AsmParser();
  });
}

/// What a host's scatters are compiled for, after the target's own `features`.
static void chooseProcessor(StringRef wanted, const Target &target,
                            StringRef &cpu, std::string &features) {
  cpu = wanted == "native" ? llvm::sys::getHostCPUName() : wanted;
  if (wanted == "native")
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features += ((feature.second ? ",+" : ",-") + feature.first()).str();
  // Their rounding to bf16 flushes subnormals.
  if (llvm::Triple(target.triple).isX86())
    features += ",-avx512bf16,-avxneconvert";
}

/// Configures the back end as the unit's own attribute says, if it has one.
static std::unique_ptr<llvm::TargetMachine>
createMachine(Operation *unit, const Target &target, llvm::Module &module) {
  StringRef cpu = target.cpu;
  std::string features = target.features.str();
  if (auto wanted = unit->getAttrOfType<StringAttr>(cpuAttrName);
      wanted && !wanted.empty() && target.isHost())
    chooseProcessor(wanted, target, cpu, features);
  if (auto kernels = dyn_cast<gpu::GPUModuleOp>(unit)) {
    Attribute attr =
        *llvm::find_if(kernels.getTargetsAttr(), [&](Attribute each) {
          return Target::fromAttr(each) == &target;
        });
    if (auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(attr)) {
      cpu = nvvm.getChip();
      features = nvvm.getFeatures();
    } else {
      features = cast<ROCDL::ROCDLTargetAttr>(attr).getFeatures();
      module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                           500);
    }
  }

  initializeBackends();
  llvm::Triple triple(target.triple);
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  assert(backend && "every target's back end is registered");
  if (target.isHost() && !std::unique_ptr<llvm::MCSubtargetInfo>(
                              backend->createMCSubtargetInfo(triple, "", ""))
                              ->isCPUStringValid(cpu)) {
    emitError(unit->getLoc())
        << "LLVM knows no processor '" << cpu << "' for " << target.name;
    return nullptr;
  }
  std::unique_ptr<llvm::TargetMachine> machine(backend->createTargetMachine(
      triple, cpu, features, {}, llvm::Reloc::PIC_, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  return machine;
}

CompiledModule::CompiledModule(const Target &target)
    : target(target), context(std::make_unique<llvm::LLVMContext>()) {}
CompiledModule::CompiledModule(CompiledModule &&) noexcept = default;
CompiledModule::~CompiledModule() = default;

FailureOr<Operation *> CompiledModule::lower(ModuleOp module,
                                             PipelineOptions options) {
  FailureOr<Operation *> unit = findUnit(module, options);
  if (failed(unit))
    return failure();
  if (namesHost(options.target))
    unit = module.getOperation();

  PassManager passes(module.getContext());
  options.reconverges = true;
  buildPipeline(passes, options);
  passes.enableVerifier(options.verifyEach);
  // This fails where no tool has registered the options.
  std::ignore = applyPassManagerCLOptions(passes);
  if (failed(passes.run(module)) || failed(verify(module)))
    return failure();
  return unit;
}

FailureOr<CompiledModule>
CompiledModule::compile(ModuleOp module, const PipelineOptions &options) {
  FailureOr<Operation *> unit = lower(module, options);
  if (failed(unit))
    return failure();
  return translate(*unit, options.target, options.lineInfo);
}

FailureOr<CompiledModule> CompiledModule::translate(Operation *unit,
                                                    StringRef targetName,
                                                    bool lineInfo) {
  const Target *target = Target::resolve(unit, targetName);
  if (!target)
    return failure();
  CompiledModule result(*target);
  if (result.target.isSPIRV()) {
    auto spirvModule = *unit->getRegion(0).getOps<spirv::ModuleOp>().begin();
    llvm::raw_string_ostream(result.spirvText) << *spirvModule << '\n';
    FailureOr<std::string> binary = serializeSPIRV(spirvModule, lineInfo);
    if (failed(binary))
      return failure();
    result.spirvBinary = *binary;
    return result;
  }
  result.module = translateModuleToLLVMIR(unit, *result.context);
  if (!result.module)
    return emitError(unit->getLoc())
           << "this does not translate to valid LLVM IR";
  if (target->family.backend == Backend::Metal) {
    prepareAIR(*result.module, *target);
    return result;
  }
  result.machine = createMachine(unit, result.target, *result.module);
  if (!result.machine)
    return failure();
  llvm::cantFail(
      makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                result.machine.get())(result.module.get()));
  for (auto function : unit->getRegion(0).getOps<LLVM::LLVMFuncOp>()) {
    if (!target->isHost() || !isEntryPoint(function))
      continue;
    std::string name = (function.getName() + "_entry").str();
    if (addEntry(*result.module->getFunction(function.getName()))->getName() !=
        name)
      return emitError(function.getLoc())
             << "this function is launched by the name '" << name
             << "', which is taken";
  }
  return result;
}

namespace {
/// LLVM's straight-line strength reduction takes time and memory with the
/// square of a function's addresses, so a module with too many goes without.
struct SizeGate : llvm::OptPassGate {
  explicit SizeGate(const llvm::Module &module)
      : isLarge(llvm::any_of(module, [](const llvm::Function &function) {
          return llvm::count_if(llvm::instructions(function),
                                llvm::IsaPred<llvm::GetElementPtrInst>) > 128;
        })) {}

  bool isEnabled() const override { return isLarge; }
  bool shouldRunPass(StringRef name, StringRef) const override {
    return name != "slsr";
  }

  bool isLarge;
};
} // namespace

llvm::Expected<std::string>
CompiledModule::emit(llvm::CodeGenFileType type) const {
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    return llvm::createStringError("LLVM cannot emit code for " + target.name);

  // The code generator changes the IR that it is given.
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(*module);
  if (target.isHost())
    addBFloatConversions(*copy);
  std::string problem;
  context->setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *text) {
        llvm::raw_string_ostream os(*static_cast<std::string *>(text));
        llvm::DiagnosticPrinterRawOStream printer(os);
        if (info->getSeverity() == llvm::DS_Error && os.str().empty())
          info->print(printer);
      },
      &problem);
  llvm::OptPassGate &usual = context->getOptPassGate();
  SizeGate gate(*copy);
  context->setOptPassGate(gate);
  passes.run(*copy);
  context->setOptPassGate(usual);
  context->setDiagnosticHandlerCallBack(nullptr);
  if (!problem.empty())
    return llvm::createStringError(problem);
  return std::string(bytes);
}

llvm::Expected<const llvm::Module &> CompiledModule::getLLVMModule() const {
  if (module)
    return *module;
  return llvm::createStringError(
      target.name +
      " does not go through LLVM IR, which --emit=llvm and --simulate need");
}

static SmallVector<const llvm::Function *>
getDefinitions(const llvm::Module &module) {
  return llvm::to_vector(llvm::make_pointer_range(module.getFunctionDefs()));
}

llvm::Expected<std::string> CompiledModule::emitAssembly() const {
  if (target.family.backend == Backend::Metal)
    return printAIR(getDefinitions(*module), target);
  if (target.isSPIRV())
    return spirvText;
  return emit(llvm::CodeGenFileType::AssemblyFile);
}

llvm::Expected<std::string> CompiledModule::emitBinary() const {
  if (target.family.backend == Backend::Metal)
    return writeMetallib(getDefinitions(*module), target);
  if (target.isSPIRV())
    return spirvBinary;
  bool isPTX = target.family.backend == Backend::NVPTX;
  llvm::Expected<std::string> code =
      isPTX ? emitAssembly() : emit(llvm::CodeGenFileType::ObjectFile);
  if (!code || target.isHost())
    return code;
  if (isPTX) {
    ExternalTool ptxas = {"ptxas", "ATOMICX_PTXAS",
                          "install it with 'pip install nvidia-cuda-nvcc', or "
                          "use --emit=asm for PTX"};
    return ptxas.run({"--gpu-name", machine->getTargetCPU()}, *code);
  }
  ExternalTool lld = {"ld.lld", "ATOMICX_LLD",
                      "install LLVM's lld, or use --emit=asm"};
  return lld.run({"--shared", "--no-undefined"}, *code);
}
