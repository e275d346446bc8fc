//===- Passes.td - Conversions to each target --------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_CONVERSION_PASSES_TD
#define ATOMICX_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertAtomicXToNVVM
    : Pass<"convert-atomicx-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Convert legalized atomicx ops to NVVM and inline PTX";
  let description = [{
    Runs after `atomicx-legalize` and before the rest of the kernel is lowered.
    Every instruction states its scope and order, which LLVM's own `atomicrmw`
    loses on this target.
  }];
  let options = [
    Option<"targetName", "target", "std::string", "",
           "The chip, if not the one in the gpu.module's target attribute">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect"
  ];
}

def ConvertKernelsToNVVM
    : Pass<"convert-kernels-to-nvvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Convert the code around the atomics to NVVM, without libdevice";
  let description = [{
    Upstream's `convert-gpu-to-nvvm`, except that the `math` ops which
    `atomicx-expand-math` leaves become instructions, not library calls.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // ATOMICX_CONVERSION_PASSES_TD
