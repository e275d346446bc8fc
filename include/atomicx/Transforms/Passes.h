//===- Passes.h - Target-independent passes ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TRANSFORMS_PASSES_H
#define ATOMICX_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::atomicx {

/// What a program needs of upstream's atomics. LLVM's keep their scope and
/// order.
enum class ImportAs : uint8_t {
  /// What upstream gives them: `acq_rel` at system scope.
  Written,
  /// No ordering, at device scope.
  Relaxed,
  /// Only the total where the result is unused, and otherwise `Relaxed`.
  Accumulate,
};

/// The spellings of `ImportAs` on a command line.
llvm::cl::ValuesClass getImportAsValues();

/// How the host runs a scatter. All but `Auto` are for tests and experiments.
enum class HostSchedule : uint8_t { Auto, Serial, Private, Slices, Owners };

/// The spellings of `HostSchedule`.
llvm::cl::ValuesClass getHostScheduleValues();
std::optional<HostSchedule> symbolizeHostSchedule(StringRef name);

/// Marks an `scf.forall` whose iterations are tasks for the pool of threads.
constexpr StringLiteral tasksAttrName = "atomicx.tasks";
/// On a module with a scatter for the host: LLVM's name of the processor to
/// compile for, "native" for this machine's, or empty for the target's oldest.
constexpr StringLiteral cpuAttrName = "atomicx.cpu";

/// Whether `op`, an atomic of upstream's, becomes an `accumulate`.
bool importsAsAccumulate(Operation *op, ImportAs as);

struct Target;

/// Aligns the buffers that `module` defines for the widest atomic, and pads its
/// workgroup buffers to whole words. It comes before `legalizeAtomics`.
void padAllocations(Operation *module);
/// What `atomicx-legalize` does to the ops under `unit` that are for `target`.
LogicalResult legalizeAtomics(Operation *unit, const Target &target,
                              bool explain = false);
/// Expands the complex arithmetic under `root` that passes `filter`.
LogicalResult expandComplex(Operation *root,
                            function_ref<bool(Operation *)> filter = nullptr);
/// What `atomicx-expand-math` does to the ops under `root` that pass `filter`.
LogicalResult expandMath(Operation *root,
                         function_ref<bool(Operation *)> filter = nullptr);

/// Takes out upstream's canonicalization patterns that may give wrong results.
void eraseFaultyPatterns(RewritePatternSet &patterns);

/// The patterns of `atomicx-fold-views`.
void populateFoldViewPatterns(RewritePatternSet &patterns);

/// Lets upstream's `generate-runtime-verification` check the ops' indices.
void registerRuntimeVerifiableOpInterfaceExternalModels(
    DialectRegistry &registry);

/// Lets upstream's `one-shot-bufferize` take a scatter.
void registerBufferizableOpInterfaceExternalModels(DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "atomicx/Transforms/Passes.h.inc"

} // namespace mlir::atomicx

#endif // ATOMICX_TRANSFORMS_PASSES_H
