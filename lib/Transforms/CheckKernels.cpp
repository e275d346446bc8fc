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

static StringRef checkReduction(gpu::AllReduceOp op) {
  if (!op.getUniform())
    return "gpu.all_reduce must be uniform";
  if (!isValueType(op.getType()) || op.getType().isInteger(1))
    return "gpu.all_reduce needs a type of whole bytes that atomics have";
  if (!op.getOp() && !(op.getBody().hasOneBlock() &&
                       llvm::all_of(op.getBody().front(), [](Operation &inner) {
                         return isMemoryEffectFree(&inner);
                       })))
    return "the region of gpu.all_reduce must be one block without effects";
  return {};
}

/// Upstream packs each element into bits, where atomics and callers have bytes.
static bool isBufferOfMasks(Value value) {
  auto memref = dyn_cast<MemRefType>(value.getType());
  return memref && isa<VectorType>(memref.getElementType()) &&
         getScalarType(memref.getElementType()).isInteger(1) &&
         !getRoot(value).getDefiningOp<memref::AllocaOp>();
}

/// LLVM packs the lanes of a vector, but pads the elements of a buffer.
static bool isBufferOfPadded(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.getElementType().isIntOrFloat())
    return false;
  unsigned width = memref.getElementTypeBitWidth();
  return width != 1 && (width < 8 || !llvm::isPowerOf2_32(width));
}

/// Compile time grows with each.
static bool isHuge(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getNumElements() > 65536;
}

static StringRef findProblem(Operation *op, SymbolTableCollection &symbols) {
  if (llvm::any_of(op->getResultTypes(), isHuge))
    return "a vector may have up to 65536 elements; use a loop";
  if (llvm::any_of(op->getOperands(), isBufferOfMasks))
    return "a memref cannot have vectors of i1 as elements; use a memref of i1";
  if (isa_and_nonnull<vector::VectorDialect>(op->getDialect()) &&
      llvm::any_of(op->getOperandTypes(), isBufferOfPadded))
    return "a vector access needs elements of 8, 16, 32 or 64 bits, or of one";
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
      .Case(checkReduction)
      .Case([](vector::TypeCastOp cast) {
        ArrayRef<int64_t> shape =
            llvm::cast<VectorType>(cast.getType().getElementType()).getShape();
        return shape.empty() || llvm::isPowerOf2_64(shape.back())
                   ? ""
                   : "vector.type_cast needs rows whose length is a power of "
                     "two; use vector.transfer_read or vector.transfer_write";
      })
      .Case<vector::CompressStoreOp, vector::ExpandLoadOp, vector::MaskedLoadOp,
            vector::MaskedStoreOp>([](auto access) {
        return access.getMemRefType().isLastDimUnitStride()
                   ? ""
                   : "a masked vector access needs a last stride of 1; use "
                     "vector.transfer_read or vector.transfer_write";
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
