//===- Pipeline.h - From atomicx to a target dialect ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_PIPELINE_H
#define ATOMICX_PIPELINES_PIPELINE_H

#include "atomicx/Transforms/Passes.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::atomicx {

struct PipelineOptions {
  /// The chip. If empty, each `gpu.module` must name its own.
  std::string target;
  /// Whether to combine contributions; if not, each op is legalized by itself.
  bool optimize = true;
  /// Whether to emit a remark at each op.
  bool explain = false;
  /// Whether the output keeps source locations.
  bool lineInfo = false;
  ImportAs importAs = ImportAs::Written;
  /// Whether every op promises `device_local`.
  bool assumeDeviceLocal = false;
  /// Bytes of workgroup memory for partial totals; negative for the target's.
  int64_t workgroupBudget = -1;
  /// The size of a block, for kernels that state none. Vulkan needs it.
  SmallVector<int32_t> blockSize = {};
  /// Whether a Vulkan binary will get the mode `MaximallyReconvergesKHR`, which
  /// lanes need to work together. `CompiledModule` adds it; upstream cannot.
  bool reconverges = false;
  /// Whether to assert that indices are in bounds, and divisors are not zero.
  bool insertChecks = false;
  /// Whether `CompiledModule` verifies after each pass, and not only the last.
  bool verifyEach = false;
  HostSchedule schedule = HostSchedule::Auto;
  /// LLVM's name of the processor that a host's scatters are compiled for. If
  /// empty, the target `cpu` takes this machine's.
  std::string cpu = {};
};

/// Adds the pass that bufferizes a module whose scatters use tensors.
void buildBufferizationPipeline(OpPassManager &modulePasses);

/// Adds that and, for a device, the passes that make kernels of the scatters. A
/// host's are scheduled by `buildKernelPipeline`.
void buildSchedulingPipeline(OpPassManager &modulePasses,
                             const PipelineOptions &options);

/// Adds the passes that make a kernel of each `gpu.launch`.
void buildOutliningPipeline(OpPassManager &modulePasses);

/// Adds the passes that lower every `gpu.module` to the target's dialect or,
/// for a host, the whole module to LLVM's.
void buildPipeline(OpPassManager &modulePasses, const PipelineOptions &options);

/// The part of that pipeline that runs on a `gpu.module`.
void buildKernelPipeline(OpPassManager &passes, const PipelineOptions &options);

/// Adds the passes that come before the `populate...ConversionPatterns`: they
/// combine, legalize and expand math. Afterwards each atomicx op is one
/// instruction.
void buildLegalizationPipeline(OpPassManager &passes,
                               const PipelineOptions &options);

#define GEN_PASS_DECL
#include "atomicx/Pipelines/Passes.h.inc"

/// Registers `atomicx-pipeline` and the atomicx passes.
void registerPasses();

/// Registers atomicx and the dialects that kernels are written in.
void registerDialects(DialectRegistry &registry);

/// Lets a `gpu.module` have a Metal target. `registerDialects` includes this.
void registerMetalTargetInterface(DialectRegistry &registry);

} // namespace mlir::atomicx

#endif // ATOMICX_PIPELINES_PIPELINE_H
