//===- Padding.cpp - Give allocations whole words -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "atomicx/Target/Target.h"

using namespace mlir;
using namespace mlir::atomicx;

static constexpr int64_t widestAtomic = 16;

static IntegerAttr raiseAlignment(MLIRContext *context, Attribute current) {
  auto stated = dyn_cast_or_null<IntegerAttr>(current);
  return IntegerAttr::get(IntegerType::get(context, 64),
                          std::max(stated ? stated.getInt() : 0, widestAtomic));
}

/// A flat buffer of whole words that covers `type`; null if `type` is one.
static MemRefType getPaddedType(MemRefType type) {
  Type element = type.getElementType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !isValueType(element))
    return {};
  int64_t size = getByteSize(element);
  if (type.getNumElements() * size % wordSize == 0)
    return {};
  int64_t count = llvm::divideCeil(
      llvm::alignTo(type.getNumElements() * size, wordSize), size);
  return MemRefType::get(count, element, AffineMap(), type.getMemorySpace());
}

/// Gives `buffer` the type `padded`, and its users a view of the old type.
static void retype(Value buffer, MemRefType padded) {
  auto type = cast<MemRefType>(buffer.getType());
  buffer.setType(padded);
  OpBuilder b(type.getContext());
  b.setInsertionPointAfterValue(buffer);
  auto view = memref::ReinterpretCastOp::create(
      b, buffer.getLoc(), type, buffer, /*offset=*/0, type.getShape(),
      type.getStridesAndOffset().first);
  buffer.replaceAllUsesExcept(view, view);
}

static void padAttributions(gpu::GPUFuncOp function) {
  MLIRContext *context = function.getContext();
  auto name = StringAttr::get(context, LLVM::LLVMDialect::getAlignAttrName());
  for (auto [index, buffer] :
       llvm::enumerate(function.getWorkgroupAttributions())) {
    function.setWorkgroupAttributionAttr(
        index, name,
        raiseAlignment(context,
                       function.getWorkgroupAttributionAttr(index, name)));
    if (MemRefType padded = getPaddedType(cast<MemRefType>(buffer.getType())))
      retype(buffer, padded);
  }
}

void atomicx::padAllocations(Operation *module) {
  MLIRContext *context = module->getContext();
  module->walk([&](gpu::GPUFuncOp function) { padAttributions(function); });
  // Since all of them are aligned, no two globals share a word.
  module->walk([&](memref::GlobalOp global) {
    global.setAlignmentAttr(raiseAlignment(context, global.getAlignmentAttr()));
  });
  module->walk([&](memref::AllocaOp alloca) {
    if (alloca.getType().getRank() > 0 ||
        isa<ComplexType>(alloca.getType().getElementType()))
      alloca.setAlignmentAttr(
          raiseAlignment(context, alloca.getAlignmentAttr()));
  });
  module->walk([&](LLVM::GlobalOp global) {
    global.setAlignmentAttr(raiseAlignment(context, global.getAlignmentAttr()));
  });

  SymbolTableCollection symbols;
  module->walk([&](memref::GetGlobalOp use) {
    auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
        use, use.getNameAttr());
    MemRefType padded = getPaddedType(use.getType());
    if (!padded || !global.isUninitialized() ||
        getDeclaredSpace(use.getType()) != Space::Workgroup)
      return;
    global.setType(padded);
    retype(use, padded);
  });
}
