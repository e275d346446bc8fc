//===- Program.h - Compile once, launch often -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_PROGRAM_H
#define ATOMICX_RUNTIME_PROGRAM_H

#include "atomicx/Runtime/Array.h"
#include "atomicx/Runtime/Launch.h"

#include "mlir/IR/OwningOpRef.h"

#include <map>
#include <mutex>
#include <variant>

namespace mlir::atomicx {
class Simulation;
struct Signature;
class LoadedObject;
struct Function;

/// An array, or the text of a number. Commas separate the parts of a complex
/// number and the lanes of a vector.
using Argument = std::variant<StringRef, Array>;

struct LaunchOptions {
  /// Runs on the CPU, in place of the device.
  std::optional<SimulatorOptions> simulator;
  /// Whether a kernel on the host's threads tests its indices and divisors.
  bool checksOnHost = false;
};

struct Call {
  /// It may be left out if the module has only one.
  StringRef function;
  /// The `CUstream` or `hipStream_t` for arrays on a GPU.
  void *stream = nullptr;
};

/// Waits for the GPUs that calls have used, and gives the first error that a
/// scatter has left on one of their streams.
llvm::Error synchronize();

/// The kernels and the host functions of one module. It may be used from
/// several threads at once.
///
/// A launch or a call that is refused before it starts gives
/// `errc::invalid_argument`. In a scatter, a bad index gives
/// `errc::result_out_of_range`, and an assertion `errc::operation_canceled`.
class Program {
public:
  /// Runs a step that reports its errors as diagnostics. No two run at once.
  using Guard = std::function<llvm::Error(function_ref<LogicalResult()>)>;

  static llvm::Expected<std::unique_ptr<Program>>
  create(OwningOpRef<ModuleOp> module, PipelineOptions options, Guard guard);
  ~Program();

  SmallVector<StringRef> getKernelNames() const;
  /// The names that `call` takes.
  SmallVector<StringRef> getFunctionNames() const;

  /// Whether `kernel` exists, and has a memref or a pointer at `index`.
  bool takesArray(StringRef kernel, size_t index) const;
  bool takesArray(const Call &call, size_t index) const;

  /// Gives `use` the code that `atomicx-compile` makes, as a guarded step.
  llvm::Error withCode(function_ref<llvm::Error(const CompiledModule &)> use);

  /// Emits the remarks that say what each op becomes.
  llvm::Error explain();

  /// `launch` has no parameters yet, and may leave the name of the only kernel
  /// out. Afterwards each array has its results, unless all are on a GPU: then
  /// the kernel is queued on the stream. Only the simulator gives statistics.
  llvm::Expected<Statistics> launch(Launch launch, ArrayRef<Argument> arguments,
                                    const LaunchOptions &how);

  /// Runs a host function once. For a device, that launches kernels as `launch`
  /// does, and the statistics are their sum.
  llvm::Expected<Statistics> call(const Call &call,
                                  ArrayRef<Argument> arguments,
                                  const LaunchOptions &how);

  /// The signature of a kernel that exists.
  const Signature &getSignature(StringRef kernel) const;

private:
  Program(OwningOpRef<ModuleOp> module, OwningOpRef<ModuleOp> kernels,
          OwningOpRef<ModuleOp> hostCode, Operation *unit, const Target &target,
          PipelineOptions options, Guard guard);
  void findFunctions();
  llvm::Expected<Function &> findFunction(StringRef name) const;
  /// Whether `function` is one that must be called, and not launched.
  static bool reachesScatter(Operation *function);

  // These need the lock.
  llvm::Error runGuarded(function_ref<llvm::Error()> step);
  llvm::Expected<const CompiledModule &>
  compile(const PipelineOptions &variant);
  llvm::Expected<Launcher &> load(const Signature &signature,
                                  const Launch &launch, bool checks);
  llvm::Error loadFunction(Function &function, bool checks);
  llvm::Expected<Statistics> simulate(const Signature &signature,
                                      Launch &launch,
                                      const SimulatorOptions &how);

  /// The source, but bufferized.
  OwningOpRef<ModuleOp> module;
  /// What `findUnit` makes of it.
  OwningOpRef<ModuleOp> kernels, hostCode;
  const Target &target;
  PipelineOptions options;
  Guard guard;
  std::vector<Signature> signatures;
  std::vector<std::unique_ptr<Function>> functions;

  std::mutex mutex;
  /// By the options that a launch may change.
  std::map<std::tuple<std::string, SmallVector<int32_t>, bool, bool>,
           CompiledModule>
      variants;
  /// By the kernel, and all else that decides its code or where that is.
  std::map<std::tuple<const Signature *, int, Dim3, bool>,
           std::unique_ptr<Launcher>>
      launchers;
  std::map<std::pair<const Signature *, uint64_t>, std::unique_ptr<Simulation>>
      simulations;
  /// The code of the functions, without and with checks.
  std::array<std::unique_ptr<LoadedObject>, 2> objects;
};

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_PROGRAM_H
