//===- Passes.td - Conversions to each target --------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_CONVERSION_PASSES_TD
#define ATOMICX_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

// A pass for one family of GPUs leaves the modules of the others alone.
class GPUConversion<string name, string dialect>
    : Pass<name, "::mlir::gpu::GPUModuleOp"> {
  list<Option> targetOptions = [
    Option<"targetName", "target", "std::string", "",
           "The chip, if not the one in the gpu.module's target attribute">
  ];
  let options = targetOptions;
  let dependentDialects = [
    dialect, "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

// Upstream's conversion follows, and must agree on the type of a memref.
class AtomicsConversion<string name, string dialect> : GPUConversion<name, dialect> {
  let options = !listconcat(targetOptions, [
    Option<"indexBitwidth", "index-bitwidth", "unsigned", "0",
           "As in upstream's conversion; 0 takes it from the data layout">
  ]);
}

def ConvertAtomicXToNVVM
    : AtomicsConversion<"convert-atomicx-to-nvvm", "::mlir::NVVM::NVVMDialect"> {
  let summary = "Convert legalized atomicx ops to NVVM and inline PTX";
  let description = [{
    Runs after `atomicx-legalize` and before the rest of the kernel is lowered.
    Every instruction states its scope and order, which LLVM's own `atomicrmw`
    loses on this target.
  }];
}

def ConvertKernelsToNVVM
    : GPUConversion<"convert-kernels-to-nvvm", "::mlir::NVVM::NVVMDialect"> {
  let summary = "Convert the code around the atomics to NVVM, without libdevice";
}

def ConvertAtomicXToROCDL
    : AtomicsConversion<"convert-atomicx-to-rocdl", "::mlir::ROCDL::ROCDLDialect"> {
  let summary = "Convert legalized atomicx ops to LLVM atomics and ROCDL";
  let description = [{
    Runs after `atomicx-legalize` and before the rest of the kernel is lowered.
  }];
}

def ConvertKernelsToROCDL
    : GPUConversion<"convert-kernels-to-rocdl", "::mlir::ROCDL::ROCDLDialect"> {
  let summary = "Convert the code around the atomics to ROCDL, without ROCm's libraries";
}

def ConvertAtomicXToSPIRV
    : GPUConversion<"convert-atomicx-to-spirv", "::mlir::spirv::SPIRVDialect"> {
  let summary = "Convert legalized kernels, whole, to a spirv.module";
  let description = [{
    Runs after `atomicx-legalize`, `atomicx-expand-math`,
    `expand-strided-metadata` and `lower-affine`. The module's
    `spirv.target_env` says whether it is for Vulkan or OpenCL, and with which
    features.
  }];
}

def ConvertAtomicXToAIR
    : GPUConversion<"convert-atomicx-to-air", "::mlir::LLVM::LLVMDialect"> {
  let summary = "Convert legalized kernels, whole, to LLVM with Apple's intrinsics";
  let description = [{
    Runs where `convert-atomicx-to-spirv` would. `gpu-module-to-binary` then
    makes a metallib.
  }];
}

class HostConversion<string name> : Pass<name, "::mlir::ModuleOp"> {
  list<Option> targetOptions = [
    Option<"targetName", "target", "std::string", "\"cpu\"", "The host">
  ];
  let options = targetOptions;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

def ConvertAtomicXToLLVM : HostConversion<"convert-atomicx-to-llvm"> {
  let summary = "Convert the atomicx ops of host code to LLVM atomics";
  let description = [{
    Legalizes the ops that need it, and leaves device code alone. Upstream's
    `convert-to-llvm` does the same.
  }];
}

def ConvertKernelsToFuncs : HostConversion<"convert-kernels-to-funcs"> {
  let summary = "Make host functions of the contents of each gpu.module";
  let description = [{
    A kernel becomes a function that one thread runs. It gets its coordinates,
    barriers and workgroup memory from the functions of `HostLaunch.h`.
  }];
}

def ConvertFuncsToLLVM : HostConversion<"convert-funcs-to-llvm"> {
  let summary = "Convert the host code around the atomics to the LLVM dialect";
  let options = !listconcat(targetOptions, [
    Option<"failsSoftly", "fail-softly", "bool", "false",
           "A failed assertion calls atomicxFail, and does not print or abort">
  ]);
}

def ConvertTasksToCalls : Pass<"convert-tasks-to-calls", "::mlir::ModuleOp"> {
  let summary = "Outline each loop of tasks that atomicx-schedule made";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect"
  ];
}

def ConvertLaunchesToCalls
    : Pass<"convert-launches-to-calls", "::mlir::ModuleOp"> {
  let summary = "Leave only host code, which calls out to launch and allocate";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def ConvertCallsToRuntime : Pass<"convert-calls-to-runtime", "::mlir::ModuleOp"> {
  let summary = "Pass the calls that stand for tasks and launches to the run time";
  let description = [{
    Runs after `convert-funcs-to-llvm`. Tasks go to `atomicxRunTasks`, and
    launches to `atomicxLaunchKernel`.
  }];
}

#endif // ATOMICX_CONVERSION_PASSES_TD
