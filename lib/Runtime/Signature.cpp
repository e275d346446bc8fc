//===- Signature.cpp - What a launch must know of a kernel ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Signature.h"

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::atomicx;

/// The values that `user` may hand an operand on to.
static SmallVector<Value> getReceivers(Operation *user) {
  SmallVector<Value> receivers;
  for (Block *successor : user->getSuccessors())
    llvm::append_range(receivers, successor->getArguments());
  if (user->hasTrait<OpTrait::IsTerminator>())
    user = user->getParentOp();
  if (isa<FunctionOpInterface>(user))
    return receivers;
  llvm::append_range(receivers, user->getResults());
  for (Region &region : user->getRegions())
    llvm::append_range(receivers, region.getArguments());
  return receivers;
}

static bool mayHoldAddress(Value value) {
  Type element = getElementTypeOrSelf(value);
  return isa<BaseMemRefType>(value.getType()) ||
         !(element.isIntOrIndexOrFloat() || isa<ComplexType>(element));
}

/// Whether `user` is known to read through `address` or hand it on, at most.
/// A wrong yes would lose the kernel's writes.
static bool onlyReads(Operation *user, Value address) {
  if (hasEffect<MemoryEffects::Read>(user, address))
    return !hasEffect<MemoryEffects::Write>(user, address);
  if (isa<memref::DimOp, memref::RankOp, LLVM::ICmpOp, RegionBranchOpInterface>(
          user) ||
      user->hasTrait<OpTrait::IsTerminator>())
    return true;
  return isMemoryEffectFree(user) && !isa<LLVM::InlineAsmOp>(user) &&
         llvm::any_of(user->getResults(), mayHoldAddress);
}

static int64_t getAlignment(AccessOpInterface op, Value argument) {
  Type type = op.getValueType();
  bool isWhole =
      !isa<AccumulateOp>(op) && (isa<ComplexType>(type) || !isa<RMWOp>(op));
  if (op.getBase() != argument)
    return isWhole && isa<ComplexType>(type) ? getByteSize(type) : 1;
  return std::max<int64_t>(op.getAlignment().value_or(1),
                           getByteSize(isWhole ? type : getScalarType(type)));
}

/// Follows `argument` into every value that may point to the same memory.
static Formal analyze(Value argument, ImportAs importAs,
                      SymbolTableCollection &symbols) {
  Formal formal = {argument.getType()};
  if (auto memref = dyn_cast<MemRefType>(formal.type);
      memref && memref.isStrided()) {
    std::tie(formal.strides, formal.offset) = memref.getStridesAndOffset();
    formal.isDense = memref.getLayout().isIdentity();
  }
  SetVector<Value> aliases;
  auto reach = [&](Value value) {
    if (mayHoldAddress(value))
      aliases.insert(value);
  };
  reach(argument);
  for (size_t next = 0; next < aliases.size();) {
    Value alias = aliases[next++];
    for (OpOperand &use : alias.getUses()) {
      Operation *user = use.getOwner();
      llvm::for_each(getReceivers(user), reach);
      if (auto access = dyn_cast<AccessOpInterface>(user))
        formal.alignment =
            std::max(formal.alignment, getAlignment(access, argument));
      if (auto promise = dyn_cast<memref::AssumeAlignmentOp>(user);
          promise && alias == argument)
        formal.alignment =
            std::max<int64_t>(formal.alignment, promise.getAlignment());
      formal.isAccumulated |=
          isa<AccumulateOp>(user) || importsAsAccumulate(user, importAs);

      formal.isScattered |= isa<ScatterOp>(user);
      formal.isAccessed |= hasEffect<MemoryEffects::Read>(user, alias) ||
                           hasEffect<MemoryEffects::Write>(user, alias);
      auto call = dyn_cast<CallOpInterface>(user);
      auto callee = dyn_cast_or_null<FunctionOpInterface>(
          call ? call.resolveCallableInTable(&symbols) : nullptr);
      if (callee && use.getOperandNumber() < callee.getArguments().size()) {
        reach(callee.getArgument(use.getOperandNumber()));
        continue;
      }
      formal.isWritten |= !onlyReads(user, alias);
    }
  }
  return formal;
}

static bool mayWait(Operation *op) {
  if (isa<AccessOpInterface, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          op))
    return !op->use_empty();
  return isa<CallOpInterface, gpu::BarrierOp, gpu::AllReduceOp>(op) ||
         (isa_and_nonnull<LLVM::LLVMDialect>(op->getDialect()) &&
          !isMemoryEffectFree(op));
}

bool Signature::takesArray(size_t index) const {
  return index < formals.size() &&
         isa<MemRefType, LLVM::LLVMPointerType>(formals[index].type);
}

Signature::Signature(FunctionOpInterface kernel, ImportAs importAs)
    : kernel(kernel) {
  SymbolTableCollection symbols;
  for (unsigned index : llvm::seq(kernel.getNumArguments())) {
    formals.push_back(analyze(kernel.getArgument(index), importAs, symbols));
    formals.back().isByValue =
        kernel.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()) ||
        kernel.getArgAttr(index, LLVM::LLVMDialect::getByRefAttrName());
  }
  kernel.getFunctionBody().walk(
      [&](Operation *op) { threadsAreIndependent &= !mayWait(op); });
}
