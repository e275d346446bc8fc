//===- HostSupport.cpp - What host code needs beside itself ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Compiler.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

Function *mlir::atomicx::addEntry(Function &function) {
  IRBuilder<> b(function.getContext());
  Function *entry = Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), b.getPtrTy(), /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, function.getName() + "_entry",
      function.getParent());
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
  SmallVector<llvm::Value *> arguments;
  for (Argument &argument : function.args()) {
    llvm::Value *slot = b.CreateConstGEP1_32(b.getPtrTy(), entry->getArg(0),
                                             argument.getArgNo());
    arguments.push_back(b.CreateAlignedLoad(
        argument.getType(), b.CreateLoad(b.getPtrTy(), slot), Align(1)));
  }
  b.CreateCall(&function, arguments)->setIsNoInline();
  b.CreateRetVoid();
  return entry;
}

/// Rounds so that rounding again gives what one rounding would.
static Value *roundToOddFloat(IRBuilder<> &b, Value *value) {
  Value *nearest = b.CreateFPTrunc(value, b.getFloatTy());
  Value *back = b.CreateFPExt(nearest, value->getType());
  Value *size = b.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  Value *grew =
      b.CreateFCmpOGT(b.CreateUnaryIntrinsic(Intrinsic::fabs, back), size);
  Value *bits = b.CreateBitCast(nearest, b.getInt32Ty());
  bits = b.CreateSub(bits, b.CreateZExt(grew, b.getInt32Ty()));
  return b.CreateOr(bits,
                    b.CreateZExt(b.CreateFCmpONE(back, value), b.getInt32Ty()));
}

static void defineTruncation(Module &module, StringRef name, Type *from) {
  IRBuilder<> b(module.getContext());
  Function *function = Function::Create(
      FunctionType::get(b.getBFloatTy(), from, /*isVarArg=*/false),
      GlobalValue::WeakAnyLinkage, name, module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
  Value *value = function->getArg(0);
  Value *bits = from->isFloatTy() ? b.CreateBitCast(value, b.getInt32Ty())
                                  : roundToOddFloat(b, value);
  Value *bias =
      b.CreateAdd(b.CreateAnd(b.CreateLShr(bits, 16), 1), b.getInt32(0x7fff));
  Value *rounded = b.CreateAdd(bits, bias);
  // x86 moves bf16 values through here, so a NaN that fits keeps its bits.
  Value *fits = b.CreateIsNull(b.CreateAnd(bits, 0xffff));
  Value *nan = b.CreateSelect(fits, bits, b.CreateOr(bits, 0x400000));
  Value *result = b.CreateLShr(
      b.CreateSelect(b.CreateFCmpUNO(value, value), nan, rounded), 16);
  b.CreateRet(
      b.CreateBitCast(b.CreateTrunc(result, b.getInt16Ty()), b.getBFloatTy()));
}

void mlir::atomicx::addBFloatConversions(Module &module) {
  auto makesBFloat = [](const llvm::Instruction &instruction) {
    return instruction.getType()->getScalarType()->isBFloatTy();
  };
  if (none_of(module, [&](Function &function) {
        return any_of(instructions(function), makesBFloat);
      }))
    return;
  defineTruncation(module, "__truncsfbf2",
                   llvm::Type::getFloatTy(module.getContext()));
  defineTruncation(module, "__truncdfbf2",
                   llvm::Type::getDoubleTy(module.getContext()));
}
