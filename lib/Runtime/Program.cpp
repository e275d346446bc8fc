//===- Program.cpp - Compile once, launch often ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Program.h"

#include "Arguments.h"
#include "Device.h"
#include "Function.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;
using llvm::createStringError;

llvm::Expected<std::unique_ptr<Program>>
Program::create(OwningOpRef<ModuleOp> module, PipelineOptions options,
                Guard guard) {
  OwningOpRef<ModuleOp> kernels, hostCode;
  FailureOr<Operation *> unit;
  const Target *target = nullptr;
  if (llvm::Error error = guard([&] {
        PassManager passes(module->getContext());
        buildBufferizationPipeline(passes);
        if (failed(passes.run(*module)))
          return failure();
        // The remarks come when the module is compiled.
        PipelineOptions quiet = options;
        quiet.explain = false;
        kernels = module->clone();
        unit = findUnit(*kernels, quiet, &hostCode);
        if (succeeded(unit))
          target = Target::resolve(*unit, options.target);
        return success(target);
      }))
    return error;
  return std::unique_ptr<Program>(
      new Program(std::move(module), std::move(kernels), std::move(hostCode),
                  *unit, *target, std::move(options), std::move(guard)));
}

Program::Program(OwningOpRef<ModuleOp> module, OwningOpRef<ModuleOp> kernels,
                 OwningOpRef<ModuleOp> hostCode, Operation *unit,
                 const Target &target, PipelineOptions options, Guard guard)
    : module(std::move(module)), kernels(std::move(kernels)),
      hostCode(std::move(hostCode)), target(target),
      options(std::move(options)), guard(std::move(guard)) {
  for (auto function : unit->getRegion(0).getOps<FunctionOpInterface>())
    if (isEntryPoint(function) && !function.isExternal() &&
        !reachesScatter(function))
      signatures.emplace_back(function, this->options.importAs);
  findFunctions();
}

Program::~Program() = default;

SmallVector<StringRef> Program::getKernelNames() const {
  return llvm::map_to_vector(signatures, [](const Signature &signature) {
    return SymbolTable::getSymbolName(signature.kernel).getValue();
  });
}

llvm::Expected<const CompiledModule &>
Program::compile(const PipelineOptions &variant) {
  std::tuple key(variant.target, variant.blockSize, variant.lineInfo,
                 variant.insertChecks);
  if (variants.count(key) == 0)
    if (llvm::Error error = guard([&] {
          OwningOpRef<ModuleOp> copy = module->clone();
          FailureOr<CompiledModule> compiled =
              CompiledModule::compile(*copy, variant);
          if (succeeded(compiled))
            variants.emplace(key, std::move(*compiled));
          return LogicalResult(compiled);
        }))
      return error;
  return variants.at(key);
}

llvm::Error Program::runGuarded(function_ref<llvm::Error()> step) {
  llvm::Error result = llvm::Error::success();
  llvm::Error crash = guard([&] {
    result = joinErrors(std::move(result), step());
    return success();
  });
  return joinErrors(std::move(result), std::move(crash));
}

llvm::Error
Program::withCode(function_ref<llvm::Error(const CompiledModule &)> use) {
  std::scoped_lock lock(mutex);
  llvm::Expected<const CompiledModule &> compiled = compile(options);
  if (!compiled)
    return compiled.takeError();
  return runGuarded([&] { return use(*compiled); });
}

llvm::Error Program::explain() {
  std::scoped_lock lock(mutex);
  PipelineOptions explaining = options;
  explaining.explain = true;
  return guard([&] {
    OwningOpRef<ModuleOp> copy = module->clone();
    return LogicalResult(CompiledModule::lower(*copy, explaining));
  });
}

llvm::Expected<Launcher &> Program::load(const Signature &signature,
                                         const Launch &launch, bool checks) {
  std::unique_ptr<Launcher> &launcher =
      launchers[{&signature, launch.device,
                 target.isSPIRV() ? launch.block : Dim3(), checks}];
  if (launcher)
    return *launcher;

  PipelineOptions variant = options;
  variant.insertChecks = checks;
  if (target.isSPIRV())
    variant.blockSize.assign(launch.block.begin(), launch.block.end());
  if (target.isSPIRV() && !options.target.empty()) {
    llvm::Expected<const Target &> own = findDeviceTarget(options.target);
    if (!own)
      return own.takeError();
    variant.target = own->name;
  }
  llvm::Expected<const CompiledModule &> compiled = compile(variant);
  if (!compiled)
    return compiled.takeError();
  if (llvm::Error error = runGuarded([&] {
        return loadOnDevice(*compiled, launch, signature.threadsAreIndependent)
            .moveInto(launcher);
      }))
    return error;
  return *launcher;
}

llvm::Expected<Statistics> Program::simulate(const Signature &signature,
                                             Launch &launch,
                                             const SimulatorOptions &how) {
  PipelineOptions variant = options;
  variant.lineInfo = true;
  if (llvm::SaturatingMultiply(llvm::product_of(launch.grid, uint64_t(1)),
                               llvm::product_of(launch.block, uint64_t(1))) >
      how.maxSteps)
    return createStringError(
        "the launch has more threads than the simulator's " +
        Twine(how.maxSteps) + " steps; raise --max-steps");
  if (target.isSPIRV())
    return createStringError("the simulator does not take " + target.name +
                             "; lavapipe and PoCL run SPIR-V on the CPU");
  llvm::Expected<const CompiledModule &> compiled = compile(variant);
  if (!compiled)
    return compiled.takeError();
  FailureOr<Statistics> statistics;
  if (llvm::Error error = guard([&] {
        std::unique_ptr<Simulation> &simulation =
            simulations[{&signature, launch.dynamicWorkgroupMemory}];
        if (!simulation)
          simulation = loadInSimulator(*compiled, launch, module->getContext());
        if (simulation)
          statistics = simulation->run(launch, how);
        return LogicalResult(statistics);
      }))
    return error;
  return *statistics;
}

static llvm::Error checkKnownSizes(FunctionOpInterface kernel,
                                   const Launch &launch,
                                   ArrayRef<int32_t> compiledBlock) {
  auto check = [](ArrayRef<int32_t> known, const Dim3 &size,
                  StringRef what) -> llvm::Error {
    if (known.empty() || llvm::equal(known, size, std::equal_to<int64_t>()))
      return llvm::Error::success();
    return createStringError(
        llvm::formatv("the kernel's known_{0}_size needs --{0}={1:$[,]}", what,
                      llvm::iterator_range(known)));
  };
  auto function = dyn_cast<gpu::GPUFuncOp>(kernel.getOperation());
  if (!function)
    return llvm::Error::success();
  SmallVector<int32_t> block(
      function.getKnownBlockSize().value_or(compiledBlock));
  block.resize(block.empty() ? 0 : 3, 1);
  return joinErrors(
      check(block, launch.block, "block"),
      check(function.getKnownGridSize().value_or(ArrayRef<int32_t>()),
            launch.grid, "grid"));
}

/// Finds the kernel called `name`, or the only one if `name` is empty.
static llvm::Expected<size_t> findKernel(ArrayRef<StringRef> names,
                                         StringRef name) {
  if (name.empty() && names.size() == 1)
    return 0;
  if (const auto *found = llvm::find(names, name); found != names.end())
    return found - names.begin();
  if (names.empty())
    return createStringError("the module has no kernel");
  return createStringError((name.empty() ? "pass --kernel with one of "
                                         : "there is no kernel '" + name.str() +
                                               "'; the kernels are ") +
                           llvm::join(names, ", "));
}

const Signature &Program::getSignature(StringRef kernel) const {
  return signatures[cantFail(findKernel(getKernelNames(), kernel))];
}

bool Program::takesArray(StringRef kernel, size_t index) const {
  std::optional<size_t> found =
      expectedToOptional(findKernel(getKernelNames(), kernel));
  return found && signatures[*found].takesArray(index);
}

std::optional<Array::Place> atomicx::getOwnPlace(const Target &target) {
  switch (target.family.backend) {
  case Backend::NVPTX:
    return Array::Place::CUDA;
  case Backend::AMDGPU:
    return Array::Place::ROCm;
  case Backend::Host:
    return Array::Place::Host;
  default:
    return std::nullopt;
  }
}

llvm::Expected<Statistics> Program::launch(Launch launch,
                                           ArrayRef<Argument> arguments,
                                           const LaunchOptions &how) {
  SmallVector<StringRef> names = getKernelNames();
  llvm::Expected<size_t> index = findKernel(names, launch.kernel);
  if (!index && !launch.kernel.empty() &&
      llvm::is_contained(getFunctionNames(), launch.kernel)) {
    consumeError(index.takeError());
    return refuse(createStringError(
        "'" + launch.kernel +
        "' is a host function, which is called and has no grid"));
  }
  if (!index)
    return refuse(index.takeError());
  const Signature &signature = signatures[*index];
  launch.kernel = names[*index];
  launch.dynamicWorkgroupMemory =
      llvm::alignTo(launch.dynamicWorkgroupMemory, wordSize);
  // SPIR-V is compiled for each launch's block, and a host needs none.
  bool fixesBlock = !target.isSPIRV() && !target.isHost();
  if (llvm::Error error = checkKnownSizes(
          signature.kernel, launch,
          fixesBlock ? ArrayRef(options.blockSize) : ArrayRef<int32_t>()))
    return refuse(std::move(error));
  if (llvm::Error error = checkLaunch(launch, target))
    return refuse(std::move(error));
  auto staged =
      bindArguments(signature, arguments,
                    how.simulator ? std::nullopt : getOwnPlace(target), launch);
  if (!staged)
    return refuse(staged.takeError());

  std::unique_lock lock(mutex);
  llvm::Expected<Statistics> statistics =
      how.simulator ? simulate(signature, launch, *how.simulator)
                    : Statistics();
  if (!statistics)
    return statistics;
  if (!how.simulator) {
    llvm::Expected<Launcher &> launcher =
        load(signature, launch, how.checksOnHost && target.isHost());
    if (!launcher)
      return launcher.takeError();
    lock.unlock();
    if (llvm::Error error = launcher->run(launch))
      return error;
  }
  for (const Staged &each : *staged)
    each.readBack(launch);
  return statistics;
}
