//===- AtomicXToAIR.cpp - Kernels to Apple's AIR --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"
#include "Patterns.h"

#include "atomicx/Transforms/Flatten.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "llvm/Support/Regex.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTATOMICXTOAIR
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// Metal has 31 bindings, and the numbers take one.
static constexpr int64_t maxMemRefs = 30;
static constexpr unsigned deviceSpace = 1, constantSpace = 2;

static LogicalResult checkKernel(FunctionOpInterface kernel) {
  static const llvm::Regex identifier("^[a-zA-Z_][a-zA-Z0-9_]*$");
  if (!isKernel(kernel))
    return emitError(kernel.getLoc())
           << "a metallib has only kernels; define this function, and make it "
              "private and not recursive";
  if (!identifier.match(kernel.getName()) || kernel.getName().size() > 1024)
    return emitError(kernel.getLoc())
           << "Metal cannot spell the name '" << kernel.getName()
           << "'; use up to 1024 letters, digits and '_'";
  int64_t count =
      llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>);
  if (count > maxMemRefs)
    return emitError(kernel.getLoc())
           << "a Metal kernel may have up to " << maxMemRefs
           << " memrefs, but this one has " << count;
  return success();
}

/// Apple's compiler gets byte accesses through a chain of offsets wrong.
static void mergeOffsets(OffsetOp outer) {
  auto inner = outer.getAddress().getDefiningOp<OffsetOp>();
  if (!inner)
    return;
  ImplicitLocOpBuilder b(outer.getLoc(), outer);
  auto widen = [&](Value bytes) {
    return bytes.getType().isInteger(64)
               ? bytes
               : b.createOrFold<arith::ExtSIOp>(b.getI64Type(), bytes);
  };
  Value first = widen(inner.getBytes());
  outer->setOperands({inner.getAddress(), b.createOrFold<arith::AddIOp>(
                                              first, widen(outer.getBytes()))});
}

/// Moves the body of `flat` into a function whose parameters are the buffer of
/// numbers, the memrefs' data and the built-ins.
static std::pair<LLVM::LLVMFuncOp, BuiltIns> adopt(func::FuncOp flat) {
  ImplicitLocOpBuilder b(flat.getLoc(), flat);
  Block &entry = flat.front();
  SmallVector<BlockArgument> arguments(entry.getArguments());
  auto add = [&](Type type) { return entry.addArgument(type, b.getLoc()); };

  b.setInsertionPointToStart(&entry);
  Value numbers = add(b.getType<LLVM::LLVMPointerType>(constantSpace));
  int32_t slots = 0;
  for (BlockArgument argument : arguments) {
    Type type = argument.getType();
    if (isa<AddressType>(type)) {
      argument.replaceAllUsesWith(
          UnrealizedConversionCastOp::create(
              b, type, add(b.getType<LLVM::LLVMPointerType>(deviceSpace)))
              .getResult(0));
    } else if (int32_t slot = slots++; !argument.use_empty()) {
      argument.replaceAllUsesWith(LLVM::LoadOp::create(
          b, type,
          LLVM::GEPOp::create(b, numbers.getType(), b.getI8Type(), numbers,
                              ArrayRef<LLVM::GEPArg>{8 * slot}),
          /*alignment=*/8));
    }
  }
  entry.eraseArguments(0, arguments.size());
  Type triple = VectorType::get(3, b.getI32Type());
  BuiltIns builtIns = {add(triple), add(triple), add(triple), add(triple),
                       add(b.getI32Type())};

  b.setInsertionPoint(entry.getTerminator());
  LLVM::ReturnOp::create(b, ValueRange());
  entry.back().erase();
  b.setInsertionPoint(flat);
  auto function = LLVM::LLVMFuncOp::create(
      b, flat.getName(),
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  llvm::to_vector(entry.getArgumentTypes())));
  function.getBody().takeBody(flat.getBody());
  flat.erase();
  return {function, builtIns};
}

static LogicalResult convertKernel(FunctionOpInterface kernel,
                                   const Target &target, SymbolTable &symbols) {
  OpBuilder builder(kernel);
  if (failed(checkKernel(kernel)))
    return failure();
  FailureOr<func::FuncOp> flat = flatten(kernel, target, builder);
  if (failed(flat))
    return failure();
  for (BlockArgument argument : flat->getArguments())
    if (isa<AddressType>(argument.getType()) &&
        getSpaceOf(argument) != Space::Global)
      return emitError(kernel.getLoc())
             << "a Metal kernel's memrefs must be in global memory";
  symbols.erase(kernel);
  makeWorkgroupAccessesAtomic(*flat);
  flat->walk(mergeOffsets);
  bool isCoherent = ordersAcrossWorkgroups(*flat);
  auto [function, builtIns] = adopt(*flat);
  lowerStructuredControl(function);

  MLIRContext *context = function.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateAIRLowerings({converter, patterns, target}, symbols, builtIns,
                       isCoherent);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);

  ub::populateUBToLLVMConversionPatterns(converter, patterns);

  // AIR has none of LLVM's intrinsics, so min and max become selects.
  arith::populateArithExpandOpsPatterns(patterns);
  ConversionTarget legal(*context);
  legal.addLegalOp<UnrealizedConversionCastOp>();
  legal.addDynamicallyLegalDialect<LLVM::LLVMDialect>([](Operation *op) {
    return !op->getName().stripDialect().starts_with("intr.");
  });
  return applyFullConversion(function, legal, std::move(patterns));
}

static LogicalResult convertModule(gpu::GPUModuleOp module,
                                   const Target &target) {
  if (failed(checkReady(module, target)) ||
      failed(decompose(module, /*toScalars=*/true)))
    return failure();
  auto kernels = llvm::to_vector(module.getOps<FunctionOpInterface>());
  if (kernels.empty())
    return emitError(module.getLoc()) << "a metallib needs a kernel";
  auto globals = llvm::to_vector(module.getOps<memref::GlobalOp>());
  SymbolTable symbols(module);
  for (FunctionOpInterface kernel : kernels)
    if (failed(convertKernel(kernel, target, symbols)))
      return failure();
  reconcileCasts(module);
  for (memref::GlobalOp global : globals)
    global.erase();
  return success();
}

namespace {
struct ConvertAtomicXToAIRPass
    : atomicx::impl::ConvertAtomicXToAIRBase<ConvertAtomicXToAIRPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertIfFor(getOperation(), targetName, Backend::Metal,
                            convertModule)))
      signalPassFailure();
  }
};
} // namespace
