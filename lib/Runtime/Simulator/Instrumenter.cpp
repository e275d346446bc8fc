//===- Instrumenter.cpp - Make a kernel call the machine ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instrumenter.h"

#include "atomicx/Target/Target.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::sim;

static constexpr unsigned workgroupAddressSpace = 3;

Location Instrumenter::getLocation(const llvm::Instruction &instruction) const {
  // An instruction that was merged from several has no line; take a
  // neighbour's.
  const llvm::DILocation *location = nullptr;
  for (const llvm::Instruction &other : llvm::concat<const llvm::Instruction>(
           llvm::make_range(instruction.getIterator(),
                            instruction.getParent()->end()),
           llvm::instructions(instruction.getFunction()))) {
    location = other.getDebugLoc();
    if (location && location->getLine() != 0)
      break;
  }
  if (!location)
    return UnknownLoc::get(context);
  SmallString<128> path = location->getDirectory();
  llvm::sys::path::append(path, location->getFilename());
  return FileLineColLoc::get(context, path, location->getLine(),
                             location->getColumn());
}

unsigned Instrumenter::addSite() {
  program.sites.push_back({getLocation(*b.GetInsertPoint())});
  return program.sites.size() - 1;
}

llvm::Value *Instrumenter::emitCall(uint64_t thunk,
                                    ArrayRef<llvm::Value *> words) {
  SmallVector<llvm::Value *> arguments = {
      b.getInt64(reinterpret_cast<uint64_t>(machine))};
  llvm::append_range(arguments, words);
  auto *type = llvm::FunctionType::get(
      b.getInt64Ty(),
      SmallVector<llvm::Type *>(arguments.size(), b.getInt64Ty()),
      /*isVarArg=*/false);
  return b.CreateCall(type, b.CreateIntToPtr(b.getInt64(thunk), b.getPtrTy()),
                      arguments);
}

llvm::Value *Instrumenter::access(llvm::Value *pointer, llvm::Value *size,
                                  llvm::Align alignment, Site::Access kind,
                                  Space space) {
  llvm::Value *base = llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0);
  unsigned index = addSite();
  Site &site = program.sites[index];
  site.access = kind;
  site.space = space;
  site.alignment = alignment.value();
  site.privateSize = getPrivateSize(base);
  llvm::Value *isGlobal = call<&Machine::access>(index, pointer, base, size);
  polls[isGlobal] = index;
  return b.CreateIsNotNull(isGlobal);
}

void Instrumenter::barrier() {
  waits.insert(call<&Machine::barrier>(addSite()));
}

llvm::Value *Instrumenter::converge() {
  unsigned site = addSite();
  llvm::Value *lanes = call<&Machine::converge>(site);
  convergences[lanes] = site;
  waits.insert(lanes);
  return lanes;
}

llvm::Value *Instrumenter::exchange(Collective op, llvm::Value *lanes,
                                    llvm::Value *value, llvm::Value *source) {
  llvm::Value *result =
      call<&Machine::exchange>(addSite(), op, lanes, value, source);
  waits.insert(result);
  return result;
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

void Instrumenter::plainAccess(llvm::Value *pointer, llvm::Value *size,
                               llvm::MaybeAlign alignment, bool writes) {
  access(pointer, size, alignment.valueOrOne(), Site::Access::Plain,
         Space::Generic);
  // No other lane runs before the write itself.
  if (writes)
    call<&Machine::wrote>(true, false);
}

void Instrumenter::instrumentAccess(llvm::Instruction &instruction) {
  b.SetInsertPoint(&instruction);
  plainAccess(llvm::getLoadStorePointerOperand(&instruction),
              b.getInt64(module.getDataLayout().getTypeStoreSize(
                  llvm::getLoadStoreType(&instruction))),
              llvm::getLoadStoreAlignment(&instruction),
              isa<llvm::StoreInst>(instruction));
  if (instruction.isAtomic())
    program.sites.back().access = Site::Access::AtomicMove;
  if (auto *load = dyn_cast<llvm::LoadInst>(&instruction))
    load->setAtomic(llvm::AtomicOrdering::NotAtomic);
  else
    cast<llvm::StoreInst>(instruction)
        .setAtomic(llvm::AtomicOrdering::NotAtomic);
}

/// The host traps where a GPU gives some value.
void Instrumenter::guardDivision(llvm::BinaryOperator &division) {
  llvm::Value *divisor = division.getOperand(1);
  llvm::Type *type = divisor->getType();
  llvm::Value *traps = b.CreateIsNull(divisor);
  if (llvm::is_contained({llvm::Instruction::SDiv, llvm::Instruction::SRem},
                         division.getOpcode())) {
    auto *least = llvm::ConstantInt::get(
        type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    llvm::Value *isLeast = b.CreateICmpEQ(division.getOperand(0), least);
    llvm::Value *byMinusOne =
        b.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    traps = b.CreateOr(traps, b.CreateAnd(isLeast, byMinusOne));
  }
  if (type->isVectorTy())
    traps = b.CreateOrReduce(traps);
  unsigned site = addSite();
  b.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(traps,
                                                   division.getIterator(),
                                                   /*Unreachable=*/true));
  call<&Machine::trap>(site, Trap::Division, 0);
}

LogicalResult Instrumenter::instrumentCall(llvm::CallInst &instruction,
                                           CallLowering *lowerCall) {
  if (auto *fill = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    if (auto *copy = dyn_cast<llvm::MemTransferInst>(fill))
      plainAccess(copy->getRawSource(), copy->getLength(),
                  copy->getSourceAlign(), /*writes=*/false);
    plainAccess(fill->getRawDest(), fill->getLength(), fill->getDestAlign(),
                /*writes=*/true);
    return success();
  }

  auto *assembly = dyn_cast<llvm::InlineAsm>(instruction.getCalledOperand());
  if (assembly && assembly->getAsmString().empty() &&
      assembly->getConstraintString().ends_with(",0") &&
      instruction.arg_size() == 1) {
    // It only hides its operand from the optimizer.
    instruction.replaceAllUsesWith(instruction.getArgOperand(0));
    instruction.eraseFromParent();
    return success();
  }

  llvm::Function *callee = instruction.getCalledFunction();
  if (callee && !callee->isDeclaration()) {
    // It may hold a barrier.
    waits.insert(&instruction);
    return success();
  }
  if (instruction.getIntrinsicID() == llvm::Intrinsic::trap) {
    call<&Machine::trap>(addSite(), Trap::Assertion, 0);
    return success();
  }
  if (callee && callee->isIntrinsic() && !callee->isTargetIntrinsic())
    return success();

  FailureOr<llvm::Value *> result = lowerCall(*this, instruction);
  if (failed(result)) {
    StringRef name = callee ? callee->getName() : "an indirect call";
    return emitError(getLocation(instruction))
           << "the simulator cannot run '"
           << (assembly ? assembly->getAsmString() : name) << "'";
  }
  if (*result)
    instruction.replaceAllUsesWith(*result);
  instruction.eraseFromParent();
  return success();
}

LogicalResult Instrumenter::instrument(llvm::Instruction &instruction,
                                       CallLowering *lowerCall) {
  b.SetInsertPoint(&instruction);
  if (auto *callInst = dyn_cast<llvm::CallInst>(&instruction))
    return instrumentCall(*callInst, lowerCall);

  if (auto *rmw = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    lowerAtomic(*rmw);
  } else if (auto *cmpxchg = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    lowerAtomic(*cmpxchg);
  } else if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    instrumentAccess(instruction);
  } else if (instruction.isIntDivRem()) {
    guardDivision(cast<llvm::BinaryOperator>(instruction));
  } else if (isa<llvm::UnreachableInst>(instruction)) {
    call<&Machine::trap>(addSite(), Trap::Unreachable, 0);
  } else if (isa<llvm::FenceInst>(instruction)) {
    // One lane runs at a time, so memory is sequentially consistent.
    instruction.eraseFromParent();
  } else if (isa<llvm::AllocaInst>(instruction)) {
    uint64_t size = getPrivateSize(&instruction).value_or(maxPrivateBytes + 1);
    if (size > maxPrivateBytes)
      return emitError(getLocation(instruction))
             << "the simulator needs a private buffer to be allocated once, "
                "with a constant size of up to "
             << maxPrivateBytes << " bytes";
    program.frameBytes += size;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Instrumenter::instrumentLoop(llvm::Loop &loop) {
  bool waitsForLanes = false;
  bool converges = false;
  std::optional<unsigned> poll;
  for (llvm::BasicBlock *block : loop.blocks()) {
    for (llvm::Instruction &instruction : *block) {
      waitsForLanes |= waits.contains(&instruction);
      converges |= convergences.contains(&instruction);
      if (!poll && polls.contains(&instruction))
        poll = polls[&instruction];
    }
  }

  llvm::BasicBlock *header = loop.getHeader();
  b.SetInsertPoint(header->getFirstInsertionPt());
  llvm::Value *startEpoch = call<&Machine::getEpoch>();
  SmallVector<llvm::BasicBlock *> latches;
  loop.getLoopLatches(latches);
  for (llvm::BasicBlock *latch : latches) {
    b.SetInsertPoint(latch->getTerminator());
    llvm::Value *repeats = b.getInt1(!waitsForLanes);
    for (llvm::PHINode &phi : header->phis()) {
      // Anything but an integer or a pointer is taken to change.
      llvm::Value *next = phi.getIncomingValueForBlock(latch);
      repeats = b.CreateAnd(repeats, phi.getType()->isIntOrPtrTy()
                                         ? b.CreateICmpEQ(&phi, next)
                                         : b.getFalse());
    }
    call<&Machine::iterated>(poll ? *poll : addSite(), repeats, startEpoch);
    // Without this, a lane that skips a subgroup op would meet the others there
    // one iteration ahead.
    if (converges) {
      backEdges[&loop].push_back(addSite());
      call<&Machine::converge>(backEdges[&loop].back());
    }
  }
}

/// Numbers the sites in `loop` in program order, each inner loop in one piece.
void Instrumenter::numberSites(ArrayRef<llvm::BasicBlock *> blocks,
                               const llvm::LoopInfo &loops,
                               const llvm::Loop *loop) {
  for (llvm::BasicBlock *block : blocks) {
    const llvm::Loop *innermost = loops.getLoopFor(block);
    if (innermost == loop) {
      for (llvm::Instruction &instruction : *block)
        if (convergences.contains(&instruction))
          program.sites[convergences[&instruction]].order = nextOrder++;
    } else if (loops.isLoopHeader(block) &&
               innermost->getParentLoop() == loop) {
      numberSites(blocks, loops, innermost);
    }
  }
  for (unsigned site : backEdges.lookup(loop))
    program.sites[site].order = nextOrder;
  ++nextOrder;
}

void Instrumenter::instrumentLoops(llvm::Function &function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  // Each back edge gets a block that leads nowhere else.
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<llvm::BasicBlock *> latches;
    loop->getLoopLatches(latches);
    llvm::SplitBlockPredecessors(loop->getHeader(), latches, ".latch",
                                 &dominators, &loops);
  }
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    instrumentLoop(*loop);
  llvm::ReversePostOrderTraversal<llvm::Function *> order(&function);
  numberSites(llvm::to_vector(order), loops, nullptr);
  backEdges.clear();
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

LogicalResult Instrumenter::placeWorkgroupMemory(const Launch &launch,
                                                 const Target &target) {
  // A host kernel lays out all of the memory by itself.
  uint64_t total = target.isHost() ? target.family.workgroupMemory
                                   : launch.dynamicWorkgroupMemory;
  // Every external buffer is the one dynamic allocation, which comes first.
  auto place = [&](std::string name, uint64_t size) {
    uint64_t offset = program.workgroupBytes;
    program.workgroupExtents.push_back({std::move(name), offset, size});
    program.workgroupBytes += llvm::alignTo(size + 1, Allocation::alignment);
    return offset;
  };
  place(target.isHost() ? "the workgroup memory"
                        : "the dynamic workgroup memory",
        total);

  for (llvm::GlobalVariable &global :
       llvm::make_early_inc_range(module.globals())) {
    if (global.getAddressSpace() != workgroupAddressSpace &&
        global.isDeclaration())
      return emitError(UnknownLoc::get(context))
             << "the global '" << global.getName()
             << "' is not defined in the module";
    if (global.getAddressSpace() != workgroupAddressSpace)
      continue;
    uint64_t size = llvm::alignTo(module.getDataLayout()
                                      .getTypeAllocSize(global.getValueType())
                                      .getFixedValue(),
                                  wordSize);
    uint64_t offset = size == 0 ? 0 : place("a workgroup buffer", size);
    total += size;
    llvm::convertUsersOfConstantsToInstructions(&global);
    DenseMap<llvm::Function *, llvm::Value *> pointers;
    for (llvm::Use &use : llvm::make_early_inc_range(global.uses())) {
      llvm::Function *function =
          cast<llvm::Instruction>(use.getUser())->getFunction();
      llvm::Value *&pointer = pointers[function];
      if (!pointer) {
        b.SetInsertPointPastAllocas(function);
        pointer =
            b.CreateIntToPtr(b.CreateAdd(call<&Machine::getWorkgroupMemory>(),
                                         b.getInt64(offset)),
                             global.getType());
      }
      use.set(pointer);
    }
    global.eraseFromParent();
  }
  return target.checkWorkgroupMemory(int64_t(total), UnknownLoc::get(context));
}

FailureOr<Program> Instrumenter::run(const Launch &launch, const Target &target,
                                     CallLowering *lowerCall) {
  llvm::CallGraph calls(module);
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
    if (llvm::Function *function = cycle->front()->getFunction();
        function && cycle.hasCycle())
      return emitError(getLocation(function->front().front()))
             << "the simulator cannot run the recursive function '"
             << function->getName() << "'";
  if (failed(placeWorkgroupMemory(launch, target)))
    return failure();

  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    auto original =
        llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)));
    for (llvm::Instruction *instruction : original) {
      auto *callInst = dyn_cast<llvm::CallInst>(instruction);
      bool isHook =
          callInst && isa<llvm::ConstantExpr>(callInst->getCalledOperand());
      if (!isHook && failed(instrument(*instruction, lowerCall)))
        return failure();
    }
    instrumentLoops(function);
    // Unoptimized code may give every value a slot, and a copy.
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (instruction.getType()->isSized())
        program.frameBytes += 16 + 2 * module.getDataLayout().getTypeAllocSize(
                                           instruction.getType());
  }
  return std::move(program);
}
