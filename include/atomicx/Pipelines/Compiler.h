//===- Compiler.h - From atomicx to a binary --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_COMPILER_H
#define ATOMICX_PIPELINES_COMPILER_H

#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::atomicx {

struct Target;

/// Gathers the kernels of `module` in one `gpu.module`, drops the host code
/// that is not compiled, and returns that unit. For a host, `module` itself is
/// the unit if it has no kernel. For a device, scatters become kernels first,
/// and if there are any, `hostCode` gets a copy of `module` with all its code.
FailureOr<Operation *> findUnit(ModuleOp module, const PipelineOptions &options,
                                OwningOpRef<ModuleOp> *hostCode = nullptr);

/// The optimized LLVM IR or the SPIR-V of a unit, and the steps from there on.
class CompiledModule {
public:
  /// Lowers `module` in place. Errors are reported as diagnostics.
  static FailureOr<CompiledModule> compile(ModuleOp module,
                                           const PipelineOptions &options);

  /// The first half of `compile`. Returns the lowered unit.
  static FailureOr<Operation *> lower(ModuleOp module, PipelineOptions options);

  /// Takes over from a `unit` that the pipeline has lowered.
  static FailureOr<CompiledModule>
  translate(Operation *unit, StringRef targetName = {}, bool lineInfo = false);

  CompiledModule(CompiledModule &&) noexcept;
  ~CompiledModule();

  const Target &getTarget() const { return target; }
  /// An error for a SPIR-V target.
  llvm::Expected<const llvm::Module &> getLLVMModule() const;

  /// PTX, AIR, AMD's or the host's assembly, or the text of the `spirv.module`.
  llvm::Expected<std::string> emitAssembly() const;
  /// A cubin, an hsaco, a metallib, an object file or a SPIR-V module. The
  /// first three need `ptxas`, `ld.lld` and `llvm-as-14`: the one that
  /// `ATOMICX_PTXAS`, `ATOMICX_LLD` or `ATOMICX_LLVM_AS` names, or else one in
  /// a tool directory, LLVM's own or the `PATH`.
  llvm::Expected<std::string> emitBinary() const;

private:
  explicit CompiledModule(const Target &target);
  llvm::Expected<std::string> emit(llvm::CodeGenFileType type) const;

  const Target &target;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::string spirvText, spirvBinary;
};

/// Adds a place to look for those programs before the `PATH`.
void addToolDirectory(StringRef path);

/// Makes the back ends of all targets available.
void initializeBackends();

/// Adds `<function>_entry`, which calls `function` given an array of pointers
/// to its parameters.
llvm::Function *addEntry(llvm::Function &function);

/// Defines the bf16 conversions that a host's code generator calls, and that
/// its run-time library may lack.
void addBFloatConversions(llvm::Module &module);

} // namespace mlir::atomicx

#endif // ATOMICX_PIPELINES_COMPILER_H
