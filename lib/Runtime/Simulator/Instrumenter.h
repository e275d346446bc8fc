//===- Instrumenter.h - Make a kernel call the machine ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_INSTRUMENTER_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_INSTRUMENTER_H

#include "Machine.h"

#include "llvm/IR/IRBuilder.h"

namespace llvm {
class Loop;
class LoopInfo;
} // namespace llvm

namespace mlir::atomicx::sim {

/// Rewrites a target's LLVM IR into host code that calls one `Machine`.
class Instrumenter {
public:
  /// `machine` is where the machine of each run will be.
  Instrumenter(llvm::Module &module, const void *machine, MLIRContext *context)
      : b(module.getContext()), module(module), machine(machine),
        context(context) {}

  /// Replaces a call that only its target understands. Returns the call's new
  /// result, null if it has none, or failure if the call is unknown.
  using CallLowering = FailureOr<llvm::Value *>(Instrumenter &,
                                                llvm::CallInst &);

  /// Reports an error for what cannot be simulated.
  FailureOr<Program> run(const Launch &launch, const Target &target,
                         CallLowering *lowerCall);

  /// Calls a member of the machine, and returns its result as an i64.
  template <auto Hook, typename... Args>
  llvm::Value *call(Args... args) {
    return emitCall(getThunk<Hook>(Hook), {toWord(args)...});
  }

  /// Makes a site at the insertion point, and returns its number.
  unsigned addSite();
  /// Announces an access, and returns whether it is to global memory.
  llvm::Value *access(llvm::Value *pointer, llvm::Value *size,
                      llvm::Align alignment, Site::Access kind, Space space);
  /// Announces a load or a store, before it.
  void instrumentAccess(llvm::Instruction &instruction);

  void barrier();
  llvm::Value *converge();
  llvm::Value *exchange(Collective op, llvm::Value *lanes, llvm::Value *value,
                        llvm::Value *source);

  llvm::IRBuilder<> b;

private:
  template <auto Hook, typename Result, typename... Params>
  static uint64_t getThunk(Result (Machine::*)(Params...)) {
    auto *thunk = +[](Machine *self,
                      std::conditional_t<true, uint64_t, Params>... words) {
      if constexpr (std::is_void_v<Result>)
        return (self->*Hook)(fromWord<Params>(words)...), uint64_t(0);
      else
        return uint64_t((self->*Hook)(fromWord<Params>(words)...));
    };
    return reinterpret_cast<uint64_t>(thunk);
  }

  template <typename T>
  static T fromWord(uint64_t word) {
    if constexpr (std::is_pointer_v<T>)
      return toPointer(word);
    else
      return static_cast<T>(word);
  }

  template <typename T>
  llvm::Value *toWord(T argument) {
    if constexpr (!std::is_pointer_v<T>)
      return b.getInt64(static_cast<uint64_t>(argument));
    else if (argument->getType()->isPointerTy())
      return b.CreatePtrToInt(argument, b.getInt64Ty());
    else
      return b.CreateZExt(argument, b.getInt64Ty());
  }

  llvm::Value *emitCall(uint64_t thunk, ArrayRef<llvm::Value *> words);
  Location getLocation(const llvm::Instruction &instruction) const;

  LogicalResult instrument(llvm::Instruction &instruction,
                           CallLowering *lowerCall);
  LogicalResult instrumentCall(llvm::CallInst &instruction,
                               CallLowering *lowerCall);
  void plainAccess(llvm::Value *pointer, llvm::Value *size,
                   llvm::MaybeAlign alignment, bool writes);
  void lowerAtomic(llvm::AtomicRMWInst &rmw);
  void lowerAtomic(llvm::AtomicCmpXchgInst &cmpxchg);
  void guardDivision(llvm::BinaryOperator &division);
  void instrumentLoops(llvm::Function &function);
  void instrumentLoop(llvm::Loop &loop);
  void numberSites(ArrayRef<llvm::BasicBlock *> blocks,
                   const llvm::LoopInfo &loops, const llvm::Loop *loop);
  LogicalResult placeWorkgroupMemory(const Launch &launch,
                                     const Target &target);

  llvm::Module &module;
  const void *machine;
  MLIRContext *context;
  Program program;
  /// The hook calls that wait for other lanes.
  DenseSet<llvm::Value *> waits;
  /// The site of each hook call that converges lanes or polls memory.
  DenseMap<llvm::Value *, unsigned> convergences, polls;
  /// The sites at a loop's back edges where lanes converge.
  DenseMap<const llvm::Loop *, SmallVector<unsigned>> backEdges;
  unsigned nextOrder = 0;
};

Instrumenter::CallLowering lowerNVPTXCall, lowerAMDGPUCall, lowerAIRCall,
    lowerLauncherCall;

/// `value`, an f32, with a subnormal made zero if `enabled`.
llvm::Value *flushSubnormal(llvm::IRBuilder<> &b, llvm::Value *value,
                            llvm::Value *enabled);

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_INSTRUMENTER_H
