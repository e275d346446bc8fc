//===- Passes.td - Passes that run other passes ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_PASSES_TD
#define ATOMICX_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def AtomicXLower : Pass<"atomicx-lower", "::mlir::ModuleOp"> {
  let summary = "Lower the atomicx ops of kernels, before upstream lowers the rest";
  let description = [{
    Goes before `gpu-lower-to-nvvm-pipeline`, `convert-gpu-to-nvvm`,
    `convert-gpu-to-rocdl` or `convert-gpu-to-spirv`, and after
    `gpu-kernel-outlining`. It first schedules any scatter, which needs `target`.
    A `gpu.module` without atomicx ops stays as it is.

    For NVIDIA and AMD, so does every other op. For SPIR-V and Metal the whole
    module is converted, since upstream cannot do such kernels. It becomes a
    `gpu.binary` or, for SPIR-V that nothing launches, a `spirv.module`.
  }];
  let options = [
    Option<"targetName", "target", "std::string", "",
           "The chip, if not the one in the gpu.module's target attribute">,
    Option<"optimize", "optimize", "bool", "true", "Combine contributions">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark at each op that says what it became and why">,
    Option<"workgroupBudget", "workgroup-budget", "int64_t", "-1",
           "Bytes of workgroup memory for partial totals, if not the target's">,
    Option<"binary", "binary", "bool", "false",
           "For SPIR-V, make a gpu.binary even if nothing launches it">,
    Option<"indexBitwidth", "index-bitwidth", "unsigned", "0",
           "As in upstream's conversion; 0 takes it from the data layout">,
    ListOption<"blockSize", "block", "int32_t",
               "For Vulkan, the size of a block if a kernel states none">
  ];
}

#endif // ATOMICX_PIPELINES_PASSES_TD
