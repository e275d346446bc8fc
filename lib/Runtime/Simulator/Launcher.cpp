//===- Launcher.cpp - What a host kernel calls ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instrumenter.h"

using namespace llvm;
using namespace mlir::atomicx::sim;

FailureOr<Value *>
mlir::atomicx::sim::lowerLauncherCall(Instrumenter &instrumenter,
                                      CallInst &call) {
  IRBuilder<> &b = instrumenter.b;
  StringRef name = call.getCalledOperand()->getName();
  if (name == "atomicxCoordinate") {
    llvm::Value *index = call.getArgOperand(0);
    llvm::Value *which = b.CreateUDiv(index, b.getInt32(3));
    return b.CreateTrunc(instrumenter.call<&Machine::getCoordinate>(
                             which, b.CreateURem(index, b.getInt32(3))),
                         call.getType());
  }
  if (name == "atomicxWorkgroupMemory")
    return b.CreateIntToPtr(instrumenter.call<&Machine::getWorkgroupMemory>(),
                            call.getType());
  if (name == "atomicxBarrier") {
    instrumenter.barrier();
    return nullptr;
  }
  // A failed assertion prints its message and aborts.
  if (name == "puts" || name == "abort") {
    instrumenter.call<&Machine::trap>(instrumenter.addSite(), Trap::Assertion,
                                      name == "puts" ? call.getArgOperand(0)
                                                     : b.getInt64(0));
    return call.getType()->isVoidTy() ? nullptr
                                      : Constant::getNullValue(call.getType());
  }
  return failure();
}
