//===- CheckKernels.cpp - Refuse what would be miscompiled ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "PassDetail.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXCHECKKERNELS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static bool isWorkgroup(Type type) {
  return getDeclaredSpace(type) == Space::Workgroup;
}

static bool isDense(Type type) {
  auto memref = cast<MemRefType>(type);
  return memref.hasStaticShape() && memref.getLayout().isIdentity();
}

static StringRef checkFunction(FunctionOpInterface function) {
  if (isKernel(function) &&
      llvm::any_of(function.getArgumentTypes(), isWorkgroup))
    return "a kernel's argument cannot be in workgroup memory; use a workgroup "
           "attribution";
  auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(function.getOperation());
  if (gpuFunction &&
      (!llvm::all_of(
           ValueRange(gpuFunction.getWorkgroupAttributions()).getTypes(),
           isDense) ||
       !llvm::all_of(
           ValueRange(gpuFunction.getPrivateAttributions()).getTypes(),
           isDense)))
    return "an attribution needs a static shape and no layout; take a view of "
           "it";
  return {};
}

static StringRef checkAccess(AccessOpInterface op,
                             SymbolTableCollection &symbols) {
  auto use = getRoot(op.getBase()).getDefiningOp<memref::GetGlobalOp>();
  if (use && !isa<LoadOp>(op) &&
      symbols.lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr())
          .getConstant())
    return "this atomic writes to a constant global";
  return {};
}

/// Compile time grows with each.
static bool isHuge(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getNumElements() > 65536;
}

static StringRef findProblem(Operation *op, SymbolTableCollection &symbols) {
  if (llvm::any_of(op->getResultTypes(), isHuge))
    return "a vector may have up to 65536 elements; use a loop";
  return TypeSwitch<Operation *, StringRef>(op)
      .Case(checkFunction)
      .Case([&](AccessOpInterface access) {
        return checkAccess(access, symbols);
      })
      .Case<memref::AllocaOp, memref::AllocOp>([](auto allocation) {
        return isWorkgroup(allocation.getType())
                   ? "workgroup memory cannot be allocated by an op; use a "
                     "workgroup attribution or a memref.global"
                   : "";
      })
      .Case([](memref::GlobalOp global) {
        return isWorkgroup(global.getType()) && !global.isExternal() &&
                       !global.isUninitialized()
                   ? "workgroup memory cannot have an initial value; store it "
                     "in the kernel, before a barrier"
                   : "";
      })
      .Case([](memref::CopyOp copy) {
        return !isDeviceCode(copy) ||
                       llvm::all_of(
                           copy->getOperandTypes(),
                           [](Type type) {
                             auto memref = dyn_cast<MemRefType>(type);
                             return memref &&
                                    (memref.getLayout().isIdentity() ||
                                     memref::isStaticShapeAndContiguousRowMajor(
                                         memref));
                           })
                   ? ""
                   : "a kernel can copy only contiguous memrefs; use a loop";
      })
      .Case([](arith::TruncFOp truncate) {
        constexpr auto nearest = arith::RoundingMode::to_nearest_even;
        return truncate.getRoundingmode().value_or(nearest) != nearest
                   ? "atomicx rounds only to nearest even"
                   : "";
      })
      .Case([](gpu::AllReduceOp reduce) {
        return reduce.getUniform() && (reduce.getType().isF32() ||
                                       reduce.getType().isInteger(32))
                   ? ""
                   : "gpu.all_reduce must be uniform, and of i32 or f32";
      })
      .Default(StringRef());
}

namespace {
struct CheckKernelsPass
    : atomicx::impl::AtomicXCheckKernelsBase<CheckKernelsPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation()->walk([&](Operation *op) {
      if (StringRef problem = findProblem(op, symbols); !problem.empty()) {
        emitError(op->getLoc()) << problem;
        signalPassFailure();
      }
      // The host names a kernel, so it is never dead.
      if (isKernel(op))
        SymbolTable::setSymbolVisibility(op, SymbolTable::Visibility::Public);
    });
  }
};
} // namespace
