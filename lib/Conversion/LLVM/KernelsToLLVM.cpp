//===- KernelsToLLVM.cpp - Kernels as host functions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"
#include "Host.h"

#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTKERNELSTOFUNCS
#define GEN_PASS_DEF_CONVERTFUNCSTOLLVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static constexpr unsigned workgroupSpace = 3;

const Target *atomicx::resolveHost(Operation *module, StringRef name) {
  const Target *target = Target::resolve(module, name);
  if (!target || target->isHost())
    return target;
  emitError(module->getLoc()) << name << " is not a host";
  return nullptr;
}

void atomicx::configureHostTypeConverter(LLVMTypeConverter &converter) {
  populateGpuMemorySpaceAttributeConversions(
      converter, [](gpu::AddressSpace space) {
        return space == gpu::AddressSpace::Workgroup ? workgroupSpace : 0;
      });
}

/// Makes a `func.func` of `kernel`, with ops in place of its attributions.
static void convertFunction(gpu::GPUFuncOp kernel, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel.getContext());
  Block &entry = kernel.front();
  b.setInsertionPointToStart(&entry);
  for (BlockArgument buffer : kernel.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(buffer.getType());
    OpBuilder detached(b.getContext());
    auto global = memref::GlobalOp::create(
        detached, b.getLoc(), "workgroup", b.getStringAttr("private"), type,
        b.getUnitAttr(), /*constant=*/false, IntegerAttr());
    buffer.replaceAllUsesWith(
        memref::GetGlobalOp::create(b, type, symbols.insert(global)));
  }
  for (BlockArgument buffer : kernel.getPrivateAttributions())
    buffer.replaceAllUsesWith(
        memref::AllocaOp::create(b, cast<MemRefType>(buffer.getType())));
  entry.eraseArguments(kernel.getNumArguments(),
                       entry.getNumArguments() - kernel.getNumArguments());
  kernel.walk([&](gpu::ReturnOp op) {
    b.setInsertionPoint(op);
    func::ReturnOp::create(b, op.getLoc(), op.getOperands());
    op.erase();
  });

  b.setInsertionPoint(kernel);
  auto function =
      func::FuncOp::create(b, kernel.getName(), kernel.getFunctionType());
  if (kernel.isKernel())
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      b.getUnitAttr());
  function.getBody().takeBody(kernel.getBody());
  kernel.erase();
}

/// Calls a function of HostLaunch.h. One with a result always gives a thread
/// the same.
static Value callLauncher(ImplicitLocOpBuilder &b, ModuleOp module,
                          StringRef name, Type result, ValueRange operands) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
    Type returned = result ? result : LLVM::LLVMVoidType::get(b.getContext());
    callee = LLVM::LLVMFuncOp::create(
        top, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(returned,
                                    llvm::to_vector(operands.getTypes())));
    callee.setNoUnwind(true);
    callee.setWillReturn(bool(result));
    // LLVM would otherwise give each side of a branch a barrier of its own.
    callee.setConvergent(!result);
    if (result)
      callee.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
          b.getContext(),
          SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  }
  return LLVM::CallOp::create(b, callee, operands).getResult();
}

static void callLauncherForGPUOps(ModuleOp module) {
  module.walk([&](Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    auto replaceByCoordinate = [&](int which, gpu::Dimension dim) {
      Value index = LLVM::ConstantOp::create(
          b, b.getI32Type(), 3 * which + llvm::to_underlying(dim));
      Value number =
          callLauncher(b, module, "atomicxCoordinate", b.getI32Type(), index);
      op->replaceAllUsesWith(
          arith::IndexCastUIOp::create(b, b.getIndexType(), number));
      op->erase();
    };
    TypeSwitch<Operation *>(op)
        .Case([&](gpu::ThreadIdOp id) {
          replaceByCoordinate(0, id.getDimension());
        })
        .Case([&](gpu::BlockIdOp id) {
          replaceByCoordinate(1, id.getDimension());
        })
        .Case([&](gpu::BlockDimOp id) {
          replaceByCoordinate(2, id.getDimension());
        })
        .Case([&](gpu::GridDimOp id) {
          replaceByCoordinate(3, id.getDimension());
        })
        .Case([&](gpu::BarrierOp) {
          callLauncher(b, module, "atomicxBarrier", {}, {});
          op->erase();
        });
  });
}

/// Upstream's assertion is a call of `puts` and then one of `abort`.
static void redirectAssertions(ModuleOp module) {
  module.walk([&](LLVM::CallOp call) {
    auto next = dyn_cast_or_null<LLVM::CallOp>(call->getNextNode());
    if (call.getCallee() != "puts" || !next || next.getCallee() != "abort")
      return;
    ImplicitLocOpBuilder b(call.getLoc(), call);
    callLauncher(b, module, "atomicxFail", {}, call.getArgOperands());
    call.erase();
  });
}

/// Lays the workgroup globals out in the memory that the launcher provides.
static LogicalResult placeWorkgroupMemory(ModuleOp module,
                                          const Target &target) {
  DataLayout layout(module);
  DenseMap<StringRef, int64_t> offsets;
  int64_t size = 0;
  auto globals = llvm::filter_to_vector(
      module.getOps<LLVM::GlobalOp>(), [](LLVM::GlobalOp global) {
        return global.getAddrSpace() == workgroupSpace;
      });
  for (LLVM::GlobalOp global : globals) {
    int64_t offset = llvm::alignTo(
        size, std::max<uint64_t>(global.getAlignment().value_or(0), 64));
    offsets[global.getName()] = offset;
    size = offset + layout.getTypeSize(global.getType());
    if (failed(target.checkWorkgroupMemory(size, global.getLoc())))
      return failure();
  }
  module.walk([&](LLVM::AddressOfOp op) {
    if (!offsets.contains(op.getGlobalName()))
      return;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Type pointer = LLVM::LLVMPointerType::get(b.getContext());
    Value base = callLauncher(b, module, "atomicxWorkgroupMemory", pointer, {});
    Value address = LLVM::GEPOp::create(
        b, pointer, b.getI8Type(), base,
        ArrayRef<LLVM::GEPArg>{int32_t(offsets[op.getGlobalName()])});
    op->replaceAllUsesWith(
        LLVM::AddrSpaceCastOp::create(b, op.getType(), address));
    op.erase();
  });
  for (LLVM::GlobalOp global : globals)
    global.erase();
  return success();
}

namespace {
struct ConvertKernelsToFuncsPass
    : atomicx::impl::ConvertKernelsToFuncsBase<ConvertKernelsToFuncsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module
            .walk([](gpu::LaunchFuncOp launch) -> WalkResult {
              return emitError(launch.getLoc())
                     << "a host target has no gpu.launch_func; call "
                        "atomicxLaunch";
            })
            .wasInterrupted())
      return signalPassFailure();
    for (auto kernels :
         llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>())) {
      SymbolTable symbols(kernels);
      for (auto kernel : llvm::to_vector(kernels.getOps<gpu::GPUFuncOp>()))
        convertFunction(kernel, symbols);
      // Outlining gives the kernels a copy of each function that they call.
      SymbolTable own(kernels);
      SymbolTable outer(module);
      for (auto symbol : kernels.getOps<SymbolOpInterface>())
        if (symbol.isPrivate() && !symbol.isDeclaration() &&
            outer.lookup(symbol.getName()) &&
            failed(own.renameToUnique(symbol, {&outer})))
          return signalPassFailure();
      module.getBody()->getOperations().splice(
          kernels->getIterator(), kernels.getBody()->getOperations());
      kernels.erase();
    }
    RewritePatternSet patterns(&getContext());
    populateGpuGlobalIdPatterns(patterns);
    walkAndApplyPatterns(module, std::move(patterns));
  }
};

struct ConvertFuncsToLLVMPass
    : atomicx::impl::ConvertFuncsToLLVMBase<ConvertFuncsToLLVMPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    const Target *target = resolveHost(module, targetName);
    if (!target)
      return signalPassFailure();
    callLauncherForGPUOps(module);
    LLVMTypeConverter converter(&getContext());
    configureHostTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    cf::populateAssertToLLVMConversionPattern(converter, patterns);
    if (failed(convertCode(module, *target, converter, std::move(patterns))) ||
        failed(placeWorkgroupMemory(module, *target)))
      return signalPassFailure();
    if (failsSoftly)
      redirectAssertions(module);
  }
};
} // namespace
