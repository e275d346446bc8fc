//===- Memory.cpp - Where an address points -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "PassDetail.h"

#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

static Value getViewSource(Value value) {
  if (auto transpose = value.getDefiningOp<memref::TransposeOp>())
    return transpose.getIn();
  auto view = value.getDefiningOp<ViewLikeOpInterface>();
  return view && view.getViewDest() == value ? view.getViewSource() : Value();
}

Value atomicx::getRoot(Value base) {
  while (Value source = getViewSource(base))
    base = source;
  return base;
}

std::optional<Space> atomicx::getNumberedSpace(int64_t number) {
  switch (number) {
  case 0:
    return Space::Generic;
  case 1:
    return Space::Global;
  case 3:
    return Space::Workgroup;
  default:
    return std::nullopt;
  }
}

std::optional<Space> atomicx::getDeclaredSpace(Type type) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return getNumberedSpace(pointer.getAddressSpace());
  auto memref = dyn_cast<BaseMemRefType>(type);
  Attribute space = memref ? memref.getMemorySpace() : Attribute();
  if (!space)
    return Space::Generic;
  if (auto number = dyn_cast<IntegerAttr>(space))
    return getNumberedSpace(number.getValue().getSExtValue());
  if (auto named = dyn_cast<gpu::AddressSpaceAttr>(space)) {
    if (named.getValue() == gpu::AddressSpace::Global)
      return Space::Global;
    if (named.getValue() == gpu::AddressSpace::Workgroup)
      return Space::Workgroup;
  }
  return std::nullopt;
}

std::optional<Space> atomicx::getSpace(Value base, const Target &target) {
  // A host has one kind of memory, its stack included.
  if (target.isHost())
    return Space::Generic;
  for (Value view = base; view; view = getViewSource(view))
    if (std::optional<Space> space = getDeclaredSpace(view.getType());
        space != Space::Generic)
      return space;

  Value root = getRoot(base);
  if (isa_and_nonnull<memref::AllocaOp, LLVM::AllocaOp>(root.getDefiningOp()))
    return std::nullopt;
  if (root.getDefiningOp<memref::GetGlobalOp>())
    return Space::Global;
  auto argument = dyn_cast<BlockArgument>(root);
  if (argument && argument.getOwner()->isEntryBlock() &&
      isKernel(argument.getOwner()->getParentOp()))
    return Space::Global;
  return Space::Generic;
}

Expr atomicx::emitAddress(Emitter &b, AccessOpInterface op, Space space) {
  return b.emit<AddressOp>(AddressType::get(b.getContext(), space),
                           op.getBase(), op.getIndices());
}

bool atomicx::mayHaveNeighbors(AccessOpInterface op) {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  if (!memref || memref.getElementType() != getScalarType(op.getValueType()) ||
      (memref.hasStaticShape() && memref.getNumElements() < 2))
    return false;
  int64_t stride = memref.getStridesAndOffset().first.back();
  return stride == 1 || ShapedType::isDynamic(stride);
}

Expr atomicx::emitIsElement(Emitter &b, AccessOpInterface op,
                            int64_t distance) {
  Value base = op.getBase();
  auto memref = cast<MemRefType>(base.getType());
  // Rows that follow each other without a gap count as one long row.
  int64_t first = memref.getLayout().isIdentity() ? 0 : memref.getRank() - 1;
  Expr position = b.index(0);
  Expr length = b.index(1);
  for (int64_t dim : llvm::seq(first, memref.getRank())) {
    Expr size = b.emit<memref::DimOp>(base, dim);
    position = position * size + op.getIndices()[dim];
    length = length * size;
  }
  Expr inside = (position + distance).lt(length);
  if (memref.isLastDimUnitStride())
    return inside;
  auto metadata = memref::ExtractStridedMetadataOp::create(b, base);
  return inside & b(metadata.getStrides().back()).eq(1);
}

std::string atomicx::describe(AccessOpInterface op, Space space) {
  std::string text = op->getName().stripDialect().str();
  if (auto kind = dyn_cast_or_null<KindAttr>(op->getAttr("kind")))
    text += " " + stringifyKind(kind.getValue()).str();
  return llvm::formatv("{0} on {1} in {2} memory", text, op.getValueType(),
                       stringifySpace(space));
}
