//===- AMDGPU.cpp - What AMD's intrinsics do ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instrumenter.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace mlir::atomicx::sim;

static Value *getCoordinate(Instrumenter &instrumenter, Coordinate which,
                            unsigned dim) {
  return instrumenter.b.CreateTrunc(
      instrumenter.call<&Machine::getCoordinate>(which, dim),
      instrumenter.b.getInt32Ty());
}

/// The hidden kernel arguments that give the sizes, as code object 5 has them.
static Value *emitHiddenArguments(Instrumenter &instrumenter,
                                  Function &function, Type *type) {
  IRBuilder<> &b = instrumenter.b;
  IRBuilderBase::InsertPointGuard guard(b);
  b.SetInsertPointPastAllocas(&function);
  AllocaInst *memory = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), 18));
  memory->setAlignment(Align(16));
  for (unsigned dim : seq(3U)) {
    b.CreateStore(getCoordinate(instrumenter, Coordinate::GridSize, dim),
                  b.CreateConstGEP1_32(b.getInt32Ty(), memory, dim));
    b.CreateStore(
        b.CreateTrunc(getCoordinate(instrumenter, Coordinate::BlockSize, dim),
                      b.getInt16Ty()),
        b.CreateConstGEP1_32(b.getInt16Ty(), memory, 6 + dim));
  }
  return b.CreateAddrSpaceCast(memory, type);
}

/// Adds the number of lanes before this one that `call` names in one half.
static Value *countEarlierLanes(Instrumenter &instrumenter, CallInst &call,
                                unsigned shift) {
  IRBuilder<> &b = instrumenter.b;
  Value *self = b.CreateShl(
      b.getInt64(1),
      instrumenter.call<&Machine::getCoordinate>(Coordinate::Lane, 0));
  Value *earlier = b.CreateTrunc(
      b.CreateLShr(b.CreateSub(self, b.getInt64(1)), shift), b.getInt32Ty());
  return b.CreateAdd(
      b.CreateUnaryIntrinsic(Intrinsic::ctpop,
                             b.CreateAnd(earlier, call.getArgOperand(0))),
      call.getArgOperand(1));
}

FailureOr<Value *>
mlir::atomicx::sim::lowerAMDGPUCall(Instrumenter &instrumenter,
                                    CallInst &call) {
  IRBuilder<> &b = instrumenter.b;
  // A subgroup op runs in the lanes that are in lock step.
  auto exchange = [&](Collective op, llvm::Value *value, llvm::Value *source) {
    auto getBits = [&](llvm::Type *type) {
      return b.getIntNTy(type->getPrimitiveSizeInBits());
    };
    llvm::Value *result = instrumenter.exchange(
        op, instrumenter.converge(),
        b.CreateBitCast(value, getBits(value->getType())), source);
    return b.CreateBitCast(b.CreateTrunc(result, getBits(call.getType())),
                           call.getType());
  };
  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::amdgcn_workitem_id_x:
  case Intrinsic::amdgcn_workitem_id_y:
  case Intrinsic::amdgcn_workitem_id_z:
    return getCoordinate(instrumenter, Coordinate::Thread,
                         id - Intrinsic::amdgcn_workitem_id_x);
  case Intrinsic::amdgcn_workgroup_id_x:
  case Intrinsic::amdgcn_workgroup_id_y:
  case Intrinsic::amdgcn_workgroup_id_z:
    return getCoordinate(instrumenter, Coordinate::Block,
                         id - Intrinsic::amdgcn_workgroup_id_x);
  case Intrinsic::amdgcn_implicitarg_ptr:
    return emitHiddenArguments(instrumenter, *call.getFunction(),
                               call.getType());
  case Intrinsic::amdgcn_mbcnt_lo:
    return countEarlierLanes(instrumenter, call, 0);
  case Intrinsic::amdgcn_mbcnt_hi:
    return countEarlierLanes(instrumenter, call, 32);
  case Intrinsic::amdgcn_ballot:
    return exchange(Collective::Ballot, call.getArgOperand(0), b.getInt32(0));
  case Intrinsic::amdgcn_ds_bpermute:
    return exchange(Collective::Shuffle, call.getArgOperand(1),
                    b.CreateLShr(call.getArgOperand(0), 2));
  case Intrinsic::amdgcn_readlane:
    if (uint64_t bits = call.getType()->getPrimitiveSizeInBits();
        bits == 0 || bits > 64)
      return failure();
    return exchange(Collective::Shuffle, call.getArgOperand(0),
                    call.getArgOperand(1));
  case Intrinsic::amdgcn_wave_barrier:
    instrumenter.converge();
    return nullptr;
  case Intrinsic::amdgcn_s_barrier:
    instrumenter.barrier();
    return nullptr;
  case Intrinsic::amdgcn_s_sleep:
    return nullptr;
  default:
    return failure();
  }
}
