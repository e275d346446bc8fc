//===- Compiler.h - From atomicx to a binary --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_COMPILER_H
#define ATOMICX_PIPELINES_COMPILER_H

#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::atomicx {

struct Target;

/// Finds the one `gpu.module` of `module`, first moving the bodies of its
/// `gpu.launch` ops into one. Reports an error if there is none, or several.
FailureOr<gpu::GPUModuleOp> findKernels(ModuleOp module);

/// The optimized LLVM IR of a `gpu.module`, and the steps from there on.
class CompiledModule {
public:
  /// Lowers `module` in place. Errors are reported as diagnostics.
  static FailureOr<CompiledModule> compile(ModuleOp module,
                                           const PipelineOptions &options);

  CompiledModule(CompiledModule &&) noexcept;
  ~CompiledModule();

  const Target &getTarget() const { return target; }
  const llvm::Module &getLLVMModule() const { return *module; }

  /// PTX.
  llvm::Expected<std::string> emitAssembly() const;
  /// A cubin. Runs the `ptxas` that `ATOMICX_PTXAS` names, or else the one
  /// beside this program, or else the one on the `PATH`.
  llvm::Expected<std::string> emitBinary() const;

private:
  explicit CompiledModule(const Target &target);

  const Target &target;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
};

} // namespace mlir::atomicx

#endif // ATOMICX_PIPELINES_COMPILER_H
