//===- driver.cpp - A compiler that adopts atomicx ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Lowers the kernels of a file to ROCDL in one conversion of its own, in which
// a memref is a bare pointer.

#include "atomicx/Conversion/Passes.h"
#include "atomicx/Pipelines/Pipeline.h"
#include "atomicx/Target/Target.h"

#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

static constexpr const char *chip = "gfx942";

static LogicalResult convert(gpu::GPUModuleOp kernels) {
  MLIRContext *context = kernels.getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  LLVMTypeConverter converter(context, options);
  amdgpu::populateCommonGPUTypeAndAttributeConversions(converter);

  RewritePatternSet patterns(context);
  atomicx::populateAtomicXToROCDLConversionPatterns(
      converter, patterns, cantFail(atomicx::Target::lookup(chip)));
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateGpuToROCDLConversionPatterns(converter, patterns,
                                       gpu::amd::Runtime::Unknown,
                                       *amdgpu::Chipset::parse(chip));

  ConversionTarget legal(*context);
  configureGpuToROCDLConversionLegality(legal);
  legal.addIllegalDialect<atomicx::AtomicXDialect>();
  return applyPartialConversion(kernels, legal, std::move(patterns));
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  atomicx::registerDialects(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  auto module = parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", &context);
  if (!module)
    return 1;

  PassManager passes(&context);
  OpPassManager &kernelPasses = passes.nest<gpu::GPUModuleOp>();
  atomicx::buildLegalizationPipeline(kernelPasses, {chip, /*optimize=*/false});
  kernelPasses.addPass(createSCFToControlFlowPass());
  if (failed(passes.run(*module)))
    return 1;
  for (auto kernels : module->getOps<gpu::GPUModuleOp>())
    if (failed(convert(kernels)))
      return 1;
  llvm::outs() << *module << '\n';
}
