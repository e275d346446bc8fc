//===- AtomicXToSPIRV.cpp - Kernels to SPIR-V -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"
#include "Patterns.h"
#include "atomicx/Transforms/Flatten.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTOSPIRV
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;
using spirv::Capability;

static LogicalResult convertFunction(FunctionOpInterface source,
                                     spirv::ModuleOp module,
                                     const Target &target,
                                     Requirements &requirements) {
  Interface interface(module, target, requirements);
  auto known = source->getAttrOfType<DenseI32ArrayAttr>("known_block_size");
  ArrayRef<int32_t> blockSize =
      known ? known.asArrayRef() : ArrayRef<int32_t>();
  if (interface.isVulkan() && !isKernel(source))
    return emitError(source.getLoc())
           << "Vulkan has only kernels; make this "
              "function private, and neither recursive nor no_inline";
  if (interface.isVulkan() && !known)
    return emitError(source.getLoc())
           << "Vulkan needs the size of a block; state known_block_size, or "
              "pass --block, or block= to a pipeline";

  if (llvm::any_of(llvm::zip(blockSize, target.family.maxBlock), [](auto pair) {
        return std::get<0>(pair) > int64_t(std::get<1>(pair));
      }))
    return emitError(source.getLoc())
           << "the block is larger than " << target.name << " allows";

  OpBuilder builder(source);
  FailureOr<func::FuncOp> flat = flatten(source, target, builder);
  if (failed(flat))
    return failure();
  // A release at device scope also publishes what other threads of the
  // workgroup wrote before a barrier. Not every Vulkan device chains the two.
  Scope barrierScope = interface.isVulkan() && ordersAcrossWorkgroups(*flat)
                           ? Scope::Device
                           : Scope::Workgroup;
  spirv::FuncOp function = interface.adopt(*flat, isKernel(source));

  MLIRContext *context = module.getContext();
  auto env = cast<spirv::TargetEnvAttr>(target.getAttr(context));
  SPIRVConversionOptions options;
  options.use64bitIndex = true;
  SPIRVTypeConverter converter(env, options);
  converter.addConversion(
      [&](AddressType type) { return interface.convert(type); });
  RewritePatternSet patterns(context);
  ScfToSPIRVContext loops;
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, loops, patterns);
  populateFlattenedPatterns(converter, patterns, interface, blockSize,
                            barrierScope);

  // Upstream has a pattern for each instruction set, and leaves the choice to
  // this.
  ConversionTarget legal(*context);
  StringRef otherSet = interface.isVulkan() ? "spirv.CL." : "spirv.GL.";
  legal.addDynamicallyLegalDialect<spirv::SPIRVDialect>([&](Operation *op) {
    return !op->getName().getStringRef().starts_with(otherSet);
  });
  legal.addLegalOp<UnrealizedConversionCastOp>();
  if (failed(applyFullConversion(function, legal, std::move(patterns))))
    return failure();
  reconcileCasts(function);
  // The serializer gives a loop in a loop's header the wrong predecessor.
  function.walk([&](spirv::LoopOp loop) {
    Block *header = loop.getHeaderBlock();
    if (header->getOps<spirv::LoopOp>().empty())
      return;
    Block *body = header->splitBlock(header->begin());
    builder.setInsertionPointToEnd(header);
    spirv::BranchOp::create(builder, loop.getLoc(), body);
  });
  // The module has no line information, and the pass that adds LLVM's crashes
  // on inlined locations outside its functions.
  function.walk([&](Operation *op) { op->setLoc(source.getLoc()); });
  if (isKernel(source))
    interface.addEntryPoint(blockSize);
  return success();
}

/// Adds what the types of the module need.
static void requireTypes(spirv::ModuleOp module, bool isVulkan,
                         Requirements &requirements) {
  auto require = [&](Type type) {
    if (auto pointer = dyn_cast<spirv::PointerType>(type)) {
      if (pointer.getStorageClass() == spirv::StorageClass::Generic)
        requirements.capabilities.insert(Capability::GenericPointer);
      type = pointer.getPointeeType();
    }
    type = getElementTypeOrSelf(type);
    if (type.isF64() || type.isInteger(64))
      requirements.capabilities.insert(type.isF64() ? Capability::Float64
                                                    : Capability::Int64);
    // Vulkan's narrow integers are only ever in memory.
    if (!isVulkan && (type.isInteger(8) || type.isInteger(16)))
      requirements.capabilities.insert(type.isInteger(8) ? Capability::Int8
                                                         : Capability::Int16);
  };
  module.walk([&](Operation *op) {
    llvm::for_each(op->getResultTypes(), require);
    if (auto function = dyn_cast<spirv::FuncOp>(op))
      llvm::for_each(function.getArgumentTypes(), require);
  });
}

static LogicalResult convertModule(gpu::GPUModuleOp source,
                                   const Target &target) {
  if (failed(checkReady(source, target)) ||
      failed(decompose(source, /*toScalars=*/true)))
    return failure();
  auto functions = llvm::to_vector(source.getOps<FunctionOpInterface>());
  if (functions.empty())
    return emitError(source.getLoc())
           << "a SPIR-V module needs a kernel or a function";

  bool isVulkan = target.family.backend == Backend::Vulkan;
  Requirements requirements;
  requirements.capabilities.insert(isVulkan ? Capability::Shader
                                            : Capability::Kernel);
  requirements.capabilities.insert(isVulkan ? Capability::VulkanMemoryModel
                                            : Capability::Addresses);
  auto b = ImplicitLocOpBuilder::atBlockEnd(source.getLoc(), source.getBody());
  auto module = spirv::ModuleOp::create(
      b,
      isVulkan ? spirv::AddressingModel::Logical
               : spirv::AddressingModel::Physical64,
      isVulkan ? spirv::MemoryModel::Vulkan : spirv::MemoryModel::OpenCL);
  for (FunctionOpInterface function : functions) {
    if (function.isExternal())
      return emitError(function.getLoc())
             << target.name << " cannot link the external function '"
             << function.getName() << "'";
    if (failed(convertFunction(function, module, target, requirements)))
      return failure();
  }
  while (&source.getBody()->front() != module)
    source.getBody()->front().erase();

  requireTypes(module, isVulkan, requirements);
  module.setVceTripleAttr(spirv::VerCapExtAttr::get(
      cast<spirv::TargetEnvAttr>(target.getAttr(b.getContext())).getVersion(),
      requirements.capabilities.getArrayRef(),
      requirements.extensions.getArrayRef(), b.getContext()));
  return success();
}

namespace {
struct ConvertAtomicXToSPIRVPass
    : atomicx::impl::ConvertAtomicXToSPIRVBase<ConvertAtomicXToSPIRVPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertIfFor(getOperation(), targetName,
                            {Backend::Vulkan, Backend::OpenCL}, convertModule)))
      signalPassFailure();
  }
};
} // namespace
