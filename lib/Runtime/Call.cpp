//===- Call.cpp - Calling a program's host functions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Transforms/Hoist.h"
#include "Arguments.h"
#include "DeviceCall.h"
#include "Forks.h"
#include "Function.h"
#include "Numbers.h"
#include "atomicx/Conversion/Passes.h"
#include "atomicx/Dialect/Search.h"
#include "atomicx/Runtime/HostLaunch.h"
#include "atomicx/Runtime/HostScatter.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Finding
//===----------------------------------------------------------------------===//

bool Program::reachesScatter(Operation *function) {
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    bool hasScatter = containsOp(reached[next], [&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op))
        reached.insert(call.resolveCallable());
      return isa<ScatterOp>(op);
    });
    if (hasScatter)
      return true;
  }
  return false;
}

/// Whether `op` may touch memory, trap or be out of bounds, and no scatter
/// tests that.
static bool isOtherAccess(Operation *op) {
  if (isa<ViewLikeOpInterface>(op))
    return true;
  return !isa<func::FuncOp, memref::DimOp, ScatterOp>(op) &&
         !op->getParentOfType<ScatterOp>() &&
         !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !op->hasTrait<OpTrait::IsTerminator>() && !canRunEarly(op);
}

void Program::findFunctions() {
  ModuleOp code = target.isHost() ? *kernels : *hostCode;
  if (!code)
    return;
  SymbolTable compiled(code);
  for (auto source : module->getOps<FunctionOpInterface>()) {
    auto lowered = compiled.lookup<FunctionOpInterface>(source.getName());
    if (!lowered || !isEntryPoint(source) || isKernel(source))
      continue;
    Function function = {source.getName(), Signature(source, options.importAs),
                         containsOp(source, isOtherAccess)};
    function.signature.isCalled = true;
    Signature scheduled(lowered, options.importAs);
    for (auto [formal, onHost] :
         llvm::zip_equal(function.signature.formals, scheduled.formals)) {
      formal.isAccessed = onHost.isAccessed;
      formal.mayReverse =
          !function.hasOtherAccesses && ShapedType::isDynamic(formal.offset);
    }
    functions.push_back(std::make_unique<Function>(std::move(function)));
  }
}

SmallVector<StringRef> Program::getFunctionNames() const {
  return llvm::map_to_vector(
      functions, [](const auto &function) { return function->name; });
}

llvm::Expected<Function &> Program::findFunction(StringRef name) const {
  for (const std::unique_ptr<Function> &function : functions)
    if (function->name == name || (name.empty() && functions.size() == 1))
      return *function;
  if (llvm::is_contained(getKernelNames(), name))
    return makeError("'{0}' is a kernel, which is launched with a grid", name);
  auto other = ModuleOp(*module).lookupSymbol<FunctionOpInterface>(name);
  if (other && !other.getResultTypes().empty())
    return makeError("'{0}' has results, so it cannot be called; write them to "
                     "a memref argument, as with "
                     "bufferization.materialize_in_destination",
                     name);
  if (other && isEntryPoint(other) && target.isHost())
    return makeError("'{0}' launches kernels, which a function for {1} cannot; "
                     "launch them by themselves",
                     name, target.name);
  if (functions.empty())
    return makeError("the module has no function to call");
  return makeError("there is no function '{0}'; the functions are {1}", name,
                   llvm::join(getFunctionNames(), ", "));
}

bool Program::takesArray(const Call &call, size_t index) const {
  llvm::Expected<Function &> function = findFunction(call.function);
  return !errorToBool(function.takeError()) &&
         function->signature.takesArray(index);
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

/// The error of the scatter that has just ended this thread's call.
static thread_local int32_t reportedCode = AtomicxNoError;

static void reportError(int32_t code, int32_t line, int32_t isIndexUnsigned,
                        int64_t index, int64_t size) {
  reportedCode = code;
  atomicxReportError(code, line, isIndexUnsigned, index, size);
}

static LoadedObject::Symbols getHostSymbols() {
  static const std::pair<StringRef, void *> symbols[] = {
      {"atomicxThreadCount", reinterpret_cast<void *>(atomicxThreadCount)},
      {"atomicxRunTasks", reinterpret_cast<void *>(atomicxRunTasks)},
      {"_mlir_ciface_atomicxAcquireScratch",
       reinterpret_cast<void *>(_mlir_ciface_atomicxAcquireScratch)},
      {"atomicxReleaseScratch",
       reinterpret_cast<void *>(atomicxReleaseScratch)},
      {"atomicxReportError", reinterpret_cast<void *>(reportError)}};
  return symbols;
}

/// Compiles the code around a device's kernels for this machine.
static FailureOr<CompiledModule> compileHostCode(ModuleOp hostCode,
                                                 bool checks) {
  OwningOpRef<ModuleOp> copy = hostCode.clone();
  PassManager passes(copy->getContext());
  passes.addPass(createConvertLaunchesToCalls());
  if (failed(passes.run(*copy)))
    return failure();
  PipelineOptions options = {"cpu"};
  options.insertChecks = checks;
  return CompiledModule::compile(*copy, options);
}

llvm::Error Program::loadFunction(Function &function, bool checks) {
  std::unique_ptr<LoadedObject> &object = objects[checks];
  auto link = [&](const CompiledModule &compiled,
                  LoadedObject::Symbols symbols) {
    return runGuarded([&] {
      llvm::Expected<LoadedObject> loaded =
          LoadedObject::load(compiled, symbols);
      if (loaded)
        object = std::make_unique<LoadedObject>(*loaded);
      return loaded.takeError();
    });
  };

  if (!object && target.isHost()) {
    PipelineOptions variant = options;
    variant.insertChecks = checks;
    llvm::Expected<const CompiledModule &> compiled = compile(variant);
    if (llvm::Error error =
            compiled ? link(*compiled, getHostSymbols()) : compiled.takeError())
      return error;
  } else if (!object) {
    std::optional<CompiledModule> compiled;
    if (llvm::Error error = guard([&] {
          if (auto result = compileHostCode(*hostCode, checks);
              succeeded(result))
            compiled.emplace(std::move(*result));
          return success(compiled.has_value());
        }))
      return error;
    if (llvm::Error error = link(*compiled, DeviceCall::getSymbols()))
      return error;
  }

  llvm::Expected<uint64_t> entry =
      object->lookup((function.name + "_entry").str());
  if (entry)
    function.entries[checks] = llvm::bit_cast<Entry>(*entry);
  return entry.takeError();
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

static llvm::Error runEntry(Entry entry, Launch &launch) {
  catchKernelFaults();
  HostBuffers buffers(launch);
  const char *failure = atomicxRunGuarded(entry, buffers.getParameters());
  if (!failure)
    return llvm::Error::success();
  if (int32_t code = std::exchange(reportedCode, AtomicxNoError))
    return llvm::createStringError(getErrorCondition(code), "%s", failure);
  return llvm::createStringError(Twine(failure));
}

/// The memory that the function gets without a copy: the target's own if an
/// array is there, and otherwise the host's.
static llvm::Expected<Array::Place> choosePlace(const Signature &signature,
                                                ArrayRef<Argument> arguments,
                                                const Target &target) {
  Array::Place place = Array::Place::Host;
  for (auto [formal, argument] : llvm::zip(signature.formals, arguments)) {
    const auto *array = std::get_if<Array>(&argument);
    if (!array || !array->isOnGPU() || array->place != getOwnPlace(target))
      continue;
    if (formal.isAccessed)
      return makeError("argument {0} is on a GPU, but host code outside the "
                       "scatters reads or writes it",
                       &argument - arguments.begin());
    place = array->place;
  }
  return place;
}

llvm::Expected<Statistics> Program::call(const Call &call,
                                         ArrayRef<Argument> arguments,
                                         const LaunchOptions &how) {
  llvm::Expected<Function &> function = findFunction(call.function);
  if (!function)
    return refuse(function.takeError());
  llvm::Expected<Array::Place> place =
      how.simulator ? Array::Place::Host
                    : choosePlace(function->signature, arguments, target);
  if (!place)
    return refuse(place.takeError());
  Launch launch;
  auto staged = bindArguments(function->signature, arguments, *place, launch);
  if (!staged)
    return refuse(staged.takeError());

  bool checks = how.checksOnHost && function->hasOtherAccesses;
  {
    auto unforked = holdOffForks();
    std::scoped_lock lock(mutex);
    if (!function->entries[checks])
      if (llvm::Error error = loadFunction(*function, checks))
        return error;
  }

  auto run = [&] {
    llvm::Error error = runEntry(function->entries[checks], launch);
    for (const Staged &each : *staged)
      each.readBack(launch);
    return error;
  };
  if (target.isHost()) {
    if (llvm::Error error = run())
      return error;
    return Statistics();
  }

  GPU *gpu = nullptr;
  if (*place != Array::Place::Host) {
    llvm::Expected<GPU &> opened = GPU::get(*place, launch.device);
    if (!opened)
      return opened.takeError();
    gpu = &*opened;
  }
  return DeviceCall(*this, how, call.stream, gpu, arguments).run(run);
}
