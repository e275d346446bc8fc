//===- Buffers.cpp - Memrefs as byte offsets ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Memory.h"
#include "../PassDetail.h"
#include "Flattener.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The distance between elements. A vector is padded as LLVM pads it.
static int64_t getElementSize(MemRefType type) {
  return llvm::PowerOf2Ceil(getByteSize(type.getElementType()));
}

Values Flattener::describe(Value address, ArrayRef<OpFoldResult> layout) {
  Values fields = {address};
  for (OpFoldResult field : layout)
    fields.push_back(isa<Value>(field) ? get(cast<Value>(field))
                                       : i64(*getConstantIntValue(field)));
  return fields;
}

Values Flattener::describeDense(Value address, MemRefType type,
                                ValueRange dynamicSizes) {
  Values sizes;
  auto next = dynamicSizes.begin();
  for (int64_t size : type.getShape())
    sizes.push_back(ShapedType::isDynamic(size) ? get(*next++) : i64(size));
  Values strides(sizes.size(), i64(1));
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[dim - 2] = b(strides[dim - 1]) * sizes[dim - 1];
  Values fields = {address, i64(0)};
  llvm::append_range(fields, llvm::concat<Value>(sizes, strides));
  return fields;
}

Values Flattener::allocate(MemRefType type, Space space) {
  int64_t bytes = llvm::alignTo(
      std::max<int64_t>(type.getNumElements() * getElementSize(type), 1), 16);
  if (space == Space::Private)
    return describeDense(
        b.emit<AllocateOp>(AddressType::get(b.getContext(), space), bytes),
        type, {});
  int64_t start = workgroupMemory.getBytes();
  workgroupMemory.setBytes(start + bytes);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfter(workgroupMemory);
  return describeDense(b.emit<OffsetOp>(workgroupMemory, i64(start)), type, {});
}

Expr Flattener::castAddress(Value address, Space space) {
  auto type = AddressType::get(b.getContext(), space);
  return address.getType() == type
             ? b(address)
             : b.emit<AddressOp>(type, address, ValueRange());
}

Expr Flattener::getAddress(Value memref, ValueRange indices) {
  Values fields = values.at(memref);
  Type type = b.getIntegerType(
      target.family.addressing == Addressing::Offset ? 32 : 64);
  Expr position = b(fields[1]).to(type);
  for (auto [index, stride] :
       llvm::zip_equal(indices, ArrayRef(fields).take_back(indices.size())))
    position = position + get(index).to(type) * b(stride).to(type);
  return b.emit<OffsetOp>(
      fields[0], position * getElementSize(cast<MemRefType>(memref.getType())));
}

bool Flattener::visitMemory(Operation *op) {
  using Result = std::optional<Values>;
  Result results =
      TypeSwitch<Operation *, Result>(op)
          .Case<memref::CastOp, memref::MemorySpaceCastOp,
                memref::AssumeAlignmentOp>(
              [&](auto) { return values.at(op->getOperand(0)); })
          .Case([&](memref::AllocaOp alloca) -> Result {
            if (!alloca.getType().hasStaticShape() ||
                !alloca.getType().getLayout().isIdentity())
              return std::nullopt;
            return allocate(alloca.getType(), Space::Private);
          })
          .Case([&](memref::GetGlobalOp use) -> Result {
            if (getDeclaredSpace(use.getType()) != Space::Workgroup) {
              refuse(op->getLoc(), target.name +
                                       " has globals only in workgroup memory; "
                                       "pass this one as an argument");
              return getPlaceholder(use.getType());
            }
            if (!globals.contains(use.getNameAttr()))
              globals[use.getNameAttr()] =
                  allocate(use.getType(), Space::Workgroup);
            return globals[use.getNameAttr()];
          })
          .Case([&](memref::ReinterpretCastOp view) {
            return describe(values.at(view.getSource())[0],
                            llvm::to_vector(llvm::concat<OpFoldResult>(
                                view.getMixedOffsets(), view.getMixedSizes(),
                                view.getMixedStrides())));
          })
          .Case([&](memref::ViewOp view) {
            Value address = b.emit<OffsetOp>(values.at(view.getSource())[0],
                                             get(view.getByteShift()));
            return describeDense(address, view.getType(), view.getSizes());
          })
          .Case([&](memref::TransposeOp transpose) {
            Values source = values.at(transpose.getIn());
            Values fields = source;
            int64_t rank = transpose.getType().getRank();
            for (int64_t dim : llvm::seq(rank))
              for (int64_t first : {int64_t(2), 2 + rank})
                fields[first + dim] =
                    source[first +
                           transpose.getPermutation().getDimPosition(dim)];
            return fields;
          })
          .Case([&](memref::ExtractStridedMetadataOp metadata) {
            Values fields = values.at(metadata.getSource());
            fields.insert(fields.begin() + 1, i64(0));
            return fields;
          })
          .Case([&](memref::DimOp dim) {
            Values fields = values.at(dim.getSource());
            Expr size = i64(0);
            for (int64_t each : llvm::seq(
                     cast<MemRefType>(dim.getSource().getType()).getRank()))
              size =
                  get(dim.getIndex()).eq(each).select(fields[2 + each], size);
            return Values{size};
          })
          .Case([&](AddressOp address) {
            return Values{getAddress(address.getBase(), address.getIndices())};
          })
          .Case([&](OffsetOp offset) {
            return Values{b.emit<OffsetOp>(get(offset.getAddress()),
                                           get(offset.getBytes()))};
          })
          .Default(std::nullopt);
  if (results)
    bind(op->getResults(), *results);
  return results.has_value();
}

/// For a narrow value in a private buffer: the address of its word, and its
/// place there in bits. Whole words are what compilers keep in registers.
static std::pair<Expr, Expr> findPrivateWord(Expr address) {
  Emitter &b = address.getEmitter();
  Expr bytes = b.i32(0);
  while (auto offset = address.getDefiningOp<OffsetOp>()) {
    bytes = bytes + b(offset.getBytes()).to(b.getI32Type());
    address = b(offset.getAddress());
  }
  return {b.emit<OffsetOp>(address, bytes & -wordSize),
          (bytes & (wordSize - 1)) * 8};
}

static Expr emitRead(Expr address, int64_t size) {
  Emitter &b = address.getEmitter();
  if (size == wordSize || getSpaceOf(address) != Space::Private)
    return b.emit<ReadOp>(address, size);
  auto [word, shift] = findPrivateWord(address);
  return (emitRead(word, wordSize) >> shift) & ((1 << 8 * size) - 1);
}

static void emitWrite(Expr value, Expr address, int64_t size) {
  Emitter &b = address.getEmitter();
  if (size == wordSize || getSpaceOf(address) != Space::Private) {
    WriteOp::create(b, value, address, size);
    return;
  }
  auto [word, shift] = findPrivateWord(address);
  Expr others = ~(b.i32((1 << 8 * size) - 1) << shift);
  others = others & emitRead(word, wordSize);
  emitWrite(others | (value << shift), word, wordSize);
}

Values Flattener::read(Expr address, Type type) {
  Type scalar = getScalarType(type);
  int64_t size = std::min(getByteSize(scalar), wordSize);
  Values words;
  for (int64_t at = 0; at < getByteSize(scalar) * countScalars(type);
       at += size)
    words.push_back(emitRead(b.emit<OffsetOp>(address, b.i32(at)), size));
  return regroup(words, b.getIntegerType(size * 8), scalar);
}

void Flattener::write(Expr address, Type type, ValueRange scalars) {
  Type scalar = getScalarType(type);
  int64_t size = std::min(getByteSize(scalar), wordSize);
  for (auto [index, word] :
       llvm::enumerate(regroup(scalars, scalar, b.getIntegerType(size * 8))))
    emitWrite(b(word), b.emit<OffsetOp>(address, b.i32(index * size)), size);
}

bool Flattener::visitAccess(Operation *op) {
  // Upstream packs the lanes of such a vector into bits, or pads its rows.
  auto isPacked = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector &&
           (vector.getElementType().isInteger(1) || vector.getRank() > 1);
  };
  // A thread's own variable may have any layout.
  auto isVariable = [](Value value) {
    return isa_and_nonnull<memref::AllocaOp>(value.getDefiningOp()) &&
           isa<VectorType>(getElementTypeOrSelf(value));
  };
  if (isa<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp>(
          op) &&
      llvm::none_of(op->getOperands(), isVariable) &&
      (llvm::any_of(op->getOperandTypes(), isPacked) ||
       llvm::any_of(op->getResultTypes(), isPacked)))
    return false;
  if (isa<gpu::LaneIdOp>(op) && !target.has(feature::subgroups))
    return false;
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](memref::LoadOp load) {
        values[load] = read(getAddress(load.getMemRef(), load.getIndices()),
                            load.getType());
        return true;
      })
      .Case([&](vector::LoadOp load) {
        values[load] =
            read(getAddress(load.getBase(), load.getIndices()), load.getType());
        return true;
      })
      .Case([&](memref::StoreOp store) {
        write(getAddress(store.getMemRef(), store.getIndices()),
              store.getValue().getType(), values.at(store.getValue()));
        return true;
      })
      .Case([&](vector::StoreOp store) {
        write(getAddress(store.getBase(), store.getIndices()),
              store.getVectorType(), values.at(store.getValueToStore()));
        return true;
      })
      .Case([](memref::PrefetchOp) { return true; })
      // These are on carriers already.
      .Case<RMWOp, AccumulateOp, CmpXchgOp, LoadOp, StoreOp, FenceOp,
            AddressBitsOp, ActiveLanesOp, BallotOp, ShuffleOp, SyncLanesOp,
            gpu::BarrierOp, gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp,
            gpu::GridDimOp, gpu::LaneIdOp>([&](auto) {
        Operation *copy = op->clone();
        for (OpOperand &operand : copy->getOpOperands())
          operand.set(get(operand.get()));
        for (auto [old, result] :
             llvm::zip_equal(op->getResults(), b.insert(copy)->getResults()))
          values[old] = {result.getType().isIndex()
                             ? Value(b(result).to(b.getI64Type()))
                             : Value(result)};
        return true;
      })
      .Default(false);
}
