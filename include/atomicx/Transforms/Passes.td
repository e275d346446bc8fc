//===- Passes.td - Target-independent passes ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TRANSFORMS_PASSES_TD
#define ATOMICX_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar builtDialects = [
  "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
  "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
  "::mlir::vector::VectorDialect"
];

// Works on each gpu.module or, if the target is a host, on the code outside them.
class TargetedPass<string name> : Pass<name> {
  list<Option> targetOptions = [
    Option<"targetName", "target", "std::string", "",
           "The chip, if not the one in the gpu.module's target attribute">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark at each op that says what it became and why">
  ];
  let options = targetOptions;
  let dependentDialects = !listconcat(builtDialects, [
    "::mlir::atomicx::AtomicXDialect", "::mlir::memref::MemRefDialect"]);
}

def AtomicXAttachTarget
    : Pass<"atomicx-attach-target", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Make one chip the only target of a gpu.module";
  let options = [Option<"targetName", "target", "std::string", "", "The chip">];
  let dependentDialects = [
    "::mlir::atomicx::AtomicXDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::ROCDL::ROCDLDialect",
    "::mlir::spirv::SPIRVDialect"
  ];
}

def AtomicXSetBlockSize
    : Pass<"atomicx-set-block-size", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Give each kernel without one a known_block_size";
  let options = [ListOption<"size", "size", "int32_t", "x, y and z">];
}

def AtomicXInlineIntoKernels : Pass<"atomicx-inline-into-kernels"> {
  let summary = "Inline the calls that upstream's inliner leaves in a gpu.func";
}

def AtomicXCheckKernels : Pass<"atomicx-check-kernels"> {
  let summary = "Refuse what upstream's lowerings take and then miscompile";
}

def AtomicXExpandCollectives : Pass<"atomicx-expand-collectives"> {
  let summary = "Rewrite gpu.all_reduce and gpu.shuffle for any number of threads";
  let description = [{
    A reduction becomes an atomic in workgroup memory, between barriers. A
    shuffle that goes up, or whose width is not a power of two, names its lane.
  }];
  let dependentDialects = !listconcat(builtDialects, [
    "::mlir::atomicx::AtomicXDialect", "::mlir::memref::MemRefDialect"]);
}

def AtomicXAvoidFolds : Pass<"atomicx-avoid-folds"> {
  let summary = "Rewrite the ops that upstream's folders get wrong";
  let description = [{
    Unlike a pattern, a folder cannot be left out, so this comes before any pass
    that folds. It covers complex arithmetic, `math.atan2`, partial slices of
    vectors, reductions over no dimension, masked transfers that skip one, and
    subviews that drop only some of their dimensions of size 1.
  }];
  let dependentDialects = builtDialects;
}

def AtomicXSimplify : Pass<"atomicx-simplify"> {
  let summary = "Canonicalize, without upstream's patterns that may give wrong results";
}

def AtomicXExpandReshapes : Pass<"atomicx-expand-reshapes"> {
  let summary = "Rewrite memref.expand_shape and collapse_shape as sizes and strides";
  let description = [{
    Upstream's `expand-strided-metadata` takes only one dynamic size in a group,
    and gives a wrong stride where a dynamic size is 1.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def AtomicXHoistAllocations : Pass<"atomicx-hoist-allocations"> {
  let summary = "Allocate a loop's private buffers once, so that the stack cannot grow";
}

def AtomicXHoist : Pass<"atomicx-hoist"> {
  let summary = "Move invariant ops out of loops, but none that may trap";
  let options = [
    Option<"isChecked", "checked", "bool", "false",
           "Also leave the views that atomicx-insert-checks would test">
  ];
}

def AtomicXInsertChecks : Pass<"atomicx-insert-checks"> {
  let summary = "Assert that indices are in bounds, and divisors are not zero";
  let dependentDialects = !listconcat(builtDialects, [
    "::mlir::cf::ControlFlowDialect", "::mlir::memref::MemRefDialect"]);
}

def AtomicXFoldViews : Pass<"atomicx-fold-views"> {
  let summary = "Fold subviews and reshapes into the indices of atomicx ops";
  let description = [{
    What `fold-memref-alias-ops` does for upstream's ops. A subview stays under
    an `accumulate` that adds f16 or bf16, since its bounds say which neighbours
    the op may touch.
  }];
  let options = [
    Option<"onlyInLoops", "only-in-loops", "bool", "false",
           "Fold only the views that a loop makes">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def AtomicXImport : Pass<"atomicx-import"> {
  let summary = "Turn the atomics of the memref and LLVM dialects into atomicx";
  let description = [{
    By default each op keeps its meaning, which for the memref ops is `acq_rel`
    at system scope. The option `as` states that they need less.
  }];
  let options = [
    Option<"as", "as", "::mlir::atomicx::ImportAs",
           "::mlir::atomicx::ImportAs::Written",
           "What upstream's atomics need",
           "::mlir::atomicx::getImportAsValues()">,
    Option<"assumeDeviceLocal", "assume-device-local", "bool", "false",
           "Mark every atomic op device_local">
  ];
  let dependentDialects = !listconcat(builtDialects,
                                      ["::mlir::atomicx::AtomicXDialect"]);
}

def AtomicXBufferize : Pass<"atomicx-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turn the tensors of a module with scatters into memrefs";
  let description = [{
    Runs upstream's one-shot bufferization, across functions and with dense
    layouts, and frees the temporaries. A scatter works in place unless its
    region or a later op reads the old destination.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def AtomicXSchedule : Pass<"atomicx-schedule", "::mlir::ModuleOp"> {
  let summary = "Replace each scatter by loops, or by kernels and their launches";
  let description = [{
    For a host, a scatter becomes a function that holds several schedules and
    chooses between them by the shapes. Their tasks are `scf.forall` loops. For a
    device it becomes `gpu.launch_func`, `gpu.alloc` and kernels of `accumulate`
    ops. Either kind of code calls
    [a few functions of the run time](scatter.md#in-your-own-runtime).
  }];
  let options = [
    Option<"targetName", "target", "std::string", "", "The chip">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark at each scatter that says what it became">,
    Option<"schedule", "schedule", "::mlir::atomicx::HostSchedule",
           "::mlir::atomicx::HostSchedule::Auto", "The host's only schedule",
           "::mlir::atomicx::getHostScheduleValues()">,
    Option<"cpu", "cpu", "std::string", "",
           "The host's processor, if not this machine's">
  ];
  let dependentDialects = !listconcat(builtDialects, [
    "::mlir::func::FuncDialect", "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::ROCDL::ROCDLDialect",
    "::mlir::spirv::SPIRVDialect"]);
}

def AtomicXCombine : TargetedPass<"atomicx-combine"> {
  let summary = "Combine contributions before they reach memory";
  let description = [{
    Merges a thread's neighbouring updates, keeps running totals in registers
    and partial totals in workgroup memory, and combines across the subgroup.
  }];
  let options = !listconcat(targetOptions, [
    Option<"workgroupBudget", "workgroup-budget", "int64_t", "-1",
           "Bytes of workgroup memory for partial totals, if not the target's">,
    Option<"reconverges", "reconverges", "bool", "false",
           "On Vulkan, the binary will get the mode MaximallyReconvergesKHR">
  ]);
}

def AtomicXLegalize : TargetedPass<"atomicx-legalize"> {
  let summary = "Rewrite each atomic op into ones that the target has";
  let description = [{
    Builds compare-and-swap loops, reaches narrow values through the word around
    them, splits vectors, complex numbers and wide integers, and places fences.
    What is left works on `!atomicx.address`, one instruction an op. An op that
    the target cannot do correctly is an error.
  }];
}

def AtomicXExpandMath : Pass<"atomicx-expand-math"> {
  let summary = "Expand math, complex and f8 ops without a vendor library";
  let dependentDialects = builtDialects;
}

#endif // ATOMICX_TRANSFORMS_PASSES_TD
