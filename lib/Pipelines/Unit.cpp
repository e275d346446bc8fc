//===- Unit.cpp - Gather what is compiled in one module -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/Search.h"
#include "atomicx/Pipelines/Compiler.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::atomicx;

/// Moves the contents of `from` into `into`. Where a name is taken, a kernel
/// gets that of its module, which outlining has made unique.
static LogicalResult merge(gpu::GPUModuleOp from, gpu::GPUModuleOp into) {
  SymbolTable own(from);
  SymbolTable others(into);
  for (Operation &op : llvm::make_early_inc_range(*from.getBody())) {
    auto symbol = dyn_cast<SymbolOpInterface>(op);
    if (!symbol || !others.lookup(symbol.getName()))
      continue;
    auto other = others.lookup<SymbolOpInterface>(symbol.getName());
    if (symbol.isDeclaration() && other.isDeclaration()) {
      own.erase(&op);
      continue;
    }
    if (symbol.isDeclaration() && !isKernel(other)) {
      if (failed(others.renameToUnique(other, {&own})))
        return failure();
      continue;
    }
    StringRef name = from.getName();
    bool isFree = !own.lookup(name) && !others.lookup(name);
    if (symbol.isDeclaration() || (isKernel(&op) && !isFree))
      return emitError(op.getLoc()) << "another gpu.module also has a '"
                                    << symbol.getName() << "'; rename one";
    if (failed(isKernel(&op)
                   ? own.rename(&op, name)
                   : LogicalResult(own.renameToUnique(&op, {&others}))))
      return failure();
  }
  into.getBody()->getOperations().splice(into.getBody()->end(),
                                         from.getBody()->getOperations());
  from.erase();
  return success();
}

/// Makes a `gpu.module` of LLVM IR that was imported with its kernels.
static void wrapImportedKernels(ModuleOp module) {
  if (llvm::none_of(module.getOps<LLVM::LLVMFuncOp>(), isKernel))
    return;
  OpBuilder b = OpBuilder::atBlockEnd(module.getBody());
  auto kernels = gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
  // The target sets its own flags.
  for (Operation &op :
       llvm::make_early_inc_range(module.getBody()->without_terminator()))
    if (isa<LLVM::ModuleFlagsOp>(op))
      op.erase();
    else if (&op != kernels)
      op.moveBefore(kernels.getBody(), kernels.getBody()->end());
  module->removeAttr("dlti.dl_spec");

  // Printed without its locations, IR keeps only parts of its debug
  // information. Lines are all that we pass on.
  kernels.walk([](Operation *op) {
    if (isa<LLVM::DbgDeclareOp, LLVM::DbgLabelOp, LLVM::DbgValueOp>(op))
      return op->erase();
    if (auto global = dyn_cast<LLVM::GlobalOp>(op))
      global.removeDbgExprsAttr();
    if (!op->getLoc()->findInstanceOf<FusedLoc>())
      op->removeAttr("loop_annotation");
  });
}

/// The code that launches the kernels is not ours to compile. For a GPU, nor is
/// any other host code.
static void eraseHostCode(ModuleOp module, bool isHost) {
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  SetVector<Operation *> doomed;
  auto doom = [&](Operation *op) {
    if (Operation *top = module.getBody()->findAncestorOpInBlock(*op);
        !isa<gpu::GPUModuleOp>(top))
      doomed.insert(top);
  };
  module.getBody()->walk([&](Operation *op) {
    if (!isHost || isa<gpu::LaunchFuncOp>(op))
      doom(op);
  });
  for (size_t next = 0; next < doomed.size();)
    llvm::for_each(users.getUsers(doomed[next++]), doom);
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*module.getBody())))
    if (doomed.contains(&op) && op.use_empty())
      op.erase();
}

/// Code for one family of GPUs would crash another's back end.
static LogicalResult checkOrigin(ModuleOp module, StringRef targetName) {
  auto stated = module->getAttrOfType<StringAttr>(
      LLVM::LLVMDialect::getTargetTripleAttrName());
  if (!stated || targetName.empty())
    return success();
  const Target *target = Target::resolve(module, targetName);
  StringRef architecture = stated.getValue().split('-').first;
  if (!target || !llvm::is_contained({"nvptx64", "amdgcn"}, architecture) ||
      target->triple.starts_with(architecture))
    return success(target);
  return emitError(module.getLoc()) << "this is LLVM IR for " << architecture
                                    << ", which " << targetName << " is not";
}

FailureOr<Operation *> atomicx::findUnit(ModuleOp module,
                                         const PipelineOptions &options,
                                         OwningOpRef<ModuleOp> *hostCode) {
  StringRef targetName = options.target;
  bool hasScatters = containsOp(module, llvm::IsaPred<ScatterOp>);
  PassManager passes(module.getContext());
  buildSchedulingPipeline(passes, options);
  buildOutliningPipeline(passes);
  if (failed(checkOrigin(module, targetName)) || failed(passes.run(module)))
    return failure();
  bool isHost = namesHost(targetName);
  if (module.getOps<gpu::GPUModuleOp>().empty() && !isHost)
    wrapImportedKernels(module);
  auto modules = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
  if (modules.empty() && isHost)
    return module.getOperation();
  if (modules.empty())
    return emitError(module.getLoc())
           << "expected a gpu.module, a gpu.launch or an LLVM kernel";

  bool keepsHostCode = hostCode && hasScatters && !isHost;
  if (!keepsHostCode)
    eraseHostCode(module, isHost);
  SmallVector<std::pair<gpu::LaunchFuncOp, Operation *>> launches;
  module.walk([&](gpu::LaunchFuncOp launch) {
    launches.emplace_back(launch, SymbolTable::lookupNearestSymbolFrom(
                                      launch, launch.getKernel()));
  });
  for (gpu::GPUModuleOp other : llvm::drop_begin(modules)) {
    if (targetName.empty() &&
        other.getTargetsAttr() != modules.front().getTargetsAttr())
      return emitError(other.getLoc())
             << "this gpu.module has another target than the first; compile "
                "it by itself, or pass --target";
    if (failed(merge(other, modules.front())))
      return failure();
  }
  if (keepsHostCode) {
    for (auto [launch, kernel] : launches)
      if (kernel)
        launch.setKernelAttr(SymbolRefAttr::get(modules.front().getNameAttr(),
                                                SymbolRefAttr::get(kernel)));
    *hostCode = module.clone();
    eraseHostCode(module, isHost);
  }
  return modules.front().getOperation();
}
