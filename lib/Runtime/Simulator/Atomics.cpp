//===- Atomics.cpp - What LLVM's atomics do -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instrumenter.h"

#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace mlir::atomicx::sim;
using mlir::atomicx::Space;

Value *mlir::atomicx::sim::flushSubnormal(IRBuilder<> &b, llvm::Value *value,
                                          llvm::Value *enabled) {
  llvm::Value *bits = b.CreateBitCast(value, b.getInt32Ty());
  llvm::Value *isTiny = b.CreateIsNull(b.CreateAnd(bits, 0x7f800000));
  return b.CreateBitCast(b.CreateSelect(b.CreateAnd(enabled, isTiny),
                                        b.CreateAnd(bits, 0x80000000), bits),
                         value->getType());
}

void Instrumenter::lowerAtomic(AtomicRMWInst &rmw) {
  llvm::Value *pointer = rmw.getPointerOperand();
  TypeSize size = module.getDataLayout().getTypeStoreSize(rmw.getType());
  llvm::Value *isGlobal = access(pointer, b.getInt64(size), rmw.getAlign(),
                                 Site::Access::AtomicUpdate, Space::Generic);
  // Where an instruction may flush subnormals, it is taken to.
  bool flushes = rmw.getType()->isFloatTy() &&
                 rmw.hasMetadata("amdgpu.ignore.denormal.mode");
  auto flush = [&](llvm::Value *value) {
    return flushes ? flushSubnormal(b, value, isGlobal) : value;
  };
  llvm::Value *old = b.CreateLoad(rmw.getType(), pointer);
  llvm::Value *operand = flush(rmw.getValOperand());
  llvm::Value *next =
      flush(buildAtomicRMWValue(rmw.getOperation(), b, flush(old), operand));
  b.CreateStore(next, pointer);
  llvm::Type *bits = b.getIntNTy(size * 8);
  llvm::Value *oldBits = b.CreateBitCast(old, bits);
  call<&Machine::wrote>(b.CreateICmpNE(oldBits, b.CreateBitCast(next, bits)),
                        false);
  rmw.replaceAllUsesWith(old);
  rmw.eraseFromParent();
}

void Instrumenter::lowerAtomic(AtomicCmpXchgInst &cmpxchg) {
  llvm::Value *pointer = cmpxchg.getPointerOperand();
  llvm::Value *desired = cmpxchg.getNewValOperand();
  access(
      pointer,
      b.getInt64(module.getDataLayout().getTypeStoreSize(desired->getType())),
      cmpxchg.getAlign(), Site::Access::AtomicUpdate, Space::Generic);
  llvm::Value *old = b.CreateLoad(desired->getType(), pointer);
  llvm::Value *succeeds = b.CreateICmpEQ(old, cmpxchg.getCompareOperand());
  if (cmpxchg.isWeak())
    succeeds = b.CreateAnd(succeeds,
                           b.CreateIsNull(call<&Machine::failsSpuriously>()));
  llvm::Value *next = b.CreateSelect(succeeds, desired, old);
  b.CreateStore(next, pointer);
  llvm::Value *changed = b.CreateICmpNE(old, next);
  call<&Machine::wrote>(changed, b.CreateNot(succeeds));
  llvm::Value *pair =
      b.CreateInsertValue(PoisonValue::get(cmpxchg.getType()), old, 0);
  cmpxchg.replaceAllUsesWith(b.CreateInsertValue(pair, succeeds, 1));
  cmpxchg.eraseFromParent();
}
