//===- AIR.cpp - Apple's intrinsics and kernel interface ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// This works from the finished metallib, and knows nothing of the atomicx ops.

#include "AIR.h"

#include "atomicx/Pipelines/Metallib.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

#include <cmath>

using namespace llvm;
using namespace mlir::atomicx::sim;
using mlir::atomicx::Space;

/// Stands for a built-in parameter until the kernel is instrumented.
static constexpr StringLiteral coordinateName = "air.coordinate";

static Value *emitBuiltIn(IRBuilder<> &b, StringRef name, Type *type) {
  Coordinate which =
      StringSwitch<Coordinate>(name)
          .Case("air.thread_position_in_threadgroup", Coordinate::Thread)
          .Case("air.threadgroup_position_in_grid", Coordinate::Block)
          .Case("air.threads_per_threadgroup", Coordinate::BlockSize)
          .Case("air.threadgroups_per_grid", Coordinate::GridSize)
          .Case("air.thread_index_in_simdgroup", Coordinate::Lane);
  Type *word = b.getInt32Ty();
  FunctionCallee get = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      coordinateName, word, word, word);
  auto emit = [&](unsigned dim) {
    return b.CreateCall(get,
                        {b.getInt32(to_underlying(which)), b.getInt32(dim)});
  };
  if (!type->isVectorTy())
    return emit(0);
  Value *vector = PoisonValue::get(type);
  for (unsigned dim : seq(3U))
    vector = b.CreateInsertElement(vector, emit(dim), dim);
  return vector;
}

/// Apple's GPUs take every subnormal that they compute with for zero.
static void flushSubnormals(Function &kernel) {
  for (Instruction *op : to_vector(make_pointer_range(instructions(kernel)))) {
    if (!isa<BinaryOperator, CallInst, FCmpInst>(op) ||
        !op->getOperand(0)->getType()->isFloatTy())
      continue;
    IRBuilder<> b(op);
    Instruction *copy = op->clone();
    for (Use &operand : copy->operands())
      if (operand->getType()->isFloatTy())
        operand.set(flushSubnormal(b, operand, b.getTrue()));
    b.Insert(copy);
    op->replaceAllUsesWith(
        isa<FCmpInst>(op) ? copy : flushSubnormal(b, copy, b.getTrue()));
    op->eraseFromParent();
  }
}

Expected<std::unique_ptr<Module>>
mlir::atomicx::sim::loadMetalKernel(StringRef library, StringRef name,
                                    LLVMContext &context) {
  Expected<StringRef> bitcode = readMetallib(library, name);
  if (!bitcode)
    return bitcode.takeError();
  auto module = parseBitcodeFile({*bitcode, name}, context);
  if (!module)
    return module;

  MDNode *entry = (*module)->getNamedMetadata("air.kernel")->getOperand(0);
  auto *kernel = mdconst::extract<Function>(entry->getOperand(0));
  flushSubnormals(*kernel);
  kernel->setName(name + ".body");
  SmallVector<llvm::Type *> buffers(
      llvm::count_if(kernel->getFunctionType()->params(),
                     std::mem_fn(&llvm::Type::isPointerTy)),
      PointerType::getUnqual(context));
  IRBuilder<> b(context);
  Function *outer = Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), buffers, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, name, **module);
  b.SetInsertPoint(BasicBlock::Create(context, "", outer));
  SmallVector<llvm::Value *> arguments;
  for (auto [parameter, operand] : zip_equal(
           kernel->args(), cast<MDNode>(entry->getOperand(2))->operands())) {
    auto *node = cast<MDNode>(operand);
    StringRef kind = cast<MDString>(node->getOperand(1))->getString();
    if (kind != "air.buffer") {
      arguments.push_back(emitBuiltIn(b, kind, parameter.getType()));
      continue;
    }
    auto *binding = mdconst::extract<ConstantInt>(node->getOperand(3));
    arguments.push_back(b.CreateAddrSpaceCast(
        outer->getArg(binding->getZExtValue()), parameter.getType()));
  }
  b.CreateCall(kernel, arguments);
  b.CreateRetVoid();
  return module;
}

static AtomicRMWInst::BinOp getOperation(StringRef name) {
  return StringSwitch<AtomicRMWInst::BinOp>(name)
      .Case("add.f32", AtomicRMWInst::FAdd)
      .StartsWith("add.", AtomicRMWInst::Add)
      .StartsWith("and.", AtomicRMWInst::And)
      .StartsWith("or.", AtomicRMWInst::Or)
      .StartsWith("xor.", AtomicRMWInst::Xor)
      .StartsWith("min.s.", AtomicRMWInst::Min)
      .StartsWith("max.s.", AtomicRMWInst::Max)
      .StartsWith("min.u.", AtomicRMWInst::UMin)
      .StartsWith("max.u.", AtomicRMWInst::UMax)
      .Cases({"xchg.i32", "store.i32", "cmpxchg.weak.i32"}, AtomicRMWInst::Xchg)
      .Default(AtomicRMWInst::BAD_BINOP);
}

static FailureOr<Value *> lowerAtomic(Instrumenter &instrumenter,
                                      CallInst &call, StringRef name,
                                      Space space) {
  IRBuilder<> &b = instrumenter.b;
  bool loads = name == "load.i32";
  bool compares = name == "cmpxchg.weak.i32";
  AtomicRMWInst::BinOp operation = getOperation(name);
  if (!loads && operation == AtomicRMWInst::BAD_BINOP)
    return failure();

  Value *pointer = call.getArgOperand(0);
  Value *operand = call.getArgOperand(compares ? 2 : 1);
  Type *type = loads ? call.getType() : operand->getType();
  unsigned size = type->getScalarSizeInBits() / 8;
  instrumenter.access(pointer, b.getInt64(size), Align(size),
                      loads || name == "store.i32" ? Site::Access::AtomicMove
                                                   : Site::Access::AtomicUpdate,
                      space);
  Value *old = b.CreateLoad(type, pointer);
  if (loads)
    return old;

  auto flush = [&](Value *value) {
    return type->isFloatTy() ? flushSubnormal(b, value, b.getTrue()) : value;
  };
  operand = flush(operand);
  Value *next = flush(buildAtomicRMWValue(operation, b, flush(old), operand));
  Value *fails = b.getFalse();
  if (compares) {
    fails = b.CreateICmpNE(old, b.CreateLoad(type, call.getArgOperand(1)));
    b.CreateStore(old, call.getArgOperand(1));
    next = b.CreateSelect(fails, old, next);
  }
  b.CreateStore(next, pointer);
  Type *bits = b.getIntNTy(size * 8);
  Value *oldBits = b.CreateBitCast(old, bits);
  instrumenter.call<&Machine::wrote>(
      b.CreateICmpNE(oldBits, b.CreateBitCast(next, bits)), fails);
  return call.getType()->isVoidTy() ? nullptr : old;
}

/// The host's C library stands in for Apple's.
static FailureOr<Value *> lowerMath(IRBuilder<> &b, CallInst &call,
                                    StringRef name) {
  auto address = [](auto *function) { return bit_cast<uint64_t>(function); };
  static const StringMap<uint64_t> functions = {
      {"acosh", address(acoshf)}, {"asinh", address(asinhf)},
      {"atan", address(atanf)},   {"atan2", address(atan2f)},
      {"atanh", address(atanhf)}, {"ceil", address(ceilf)},
      {"cos", address(cosf)},     {"cosh", address(coshf)},
      {"exp2", address(exp2f)},   {"floor", address(floorf)},
      {"fma", address(fmaf)},     {"log", address(logf)},
      {"log10", address(log10f)}, {"log2", address(log2f)},
      {"pow", address(powf)},     {"rint", address(rintf)},
      {"sin", address(sinf)},     {"sinh", address(sinhf)},
      {"sqrt", address(sqrtf)},   {"tan", address(tanf)}};
  if (name == "popcount.i32")
    return b.CreateUnaryIntrinsic(Intrinsic::ctpop, call.getArgOperand(0));
  if (name == "clz.i32")
    return b.CreateBinaryIntrinsic(Intrinsic::ctlz, call.getArgOperand(0),
                                   call.getArgOperand(1));
  if (!name.consume_back(".f32") || !functions.contains(name))
    return failure();
  return b.CreateCall(
      call.getFunctionType(),
      b.CreateIntToPtr(b.getInt64(functions.at(name)), b.getPtrTy()),
      SmallVector<Value *>(call.args()));
}

FailureOr<Value *> mlir::atomicx::sim::lowerAIRCall(Instrumenter &instrumenter,
                                                    CallInst &call) {
  IRBuilder<> &b = instrumenter.b;
  StringRef name = call.getCalledOperand()->getName();
  auto operand = [&](unsigned index) { return call.getArgOperand(index); };
  // A SIMD-group op runs in the lanes that are in lock step.
  auto exchange = [&](Collective op, llvm::Value *source) {
    return b.CreateTrunc(
        instrumenter.exchange(op, instrumenter.converge(), operand(0), source),
        call.getType());
  };

  if (name == coordinateName)
    return b.CreateTrunc(
        instrumenter.call<&Machine::getCoordinate>(operand(0), operand(1)),
        call.getType());
  name.consume_front("air.");
  if (name.consume_front("atomic.global."))
    return lowerAtomic(instrumenter, call, name, Space::Global);
  if (name.consume_front("atomic.local."))
    return lowerAtomic(instrumenter, call, name, Space::Workgroup);
  if (name.starts_with("load.device_coherent.")) {
    LoadInst *load = b.CreateLoad(call.getType(), operand(0));
    instrumenter.instrumentAccess(*load);
    return load;
  }
  if (name.starts_with("store.device_coherent.")) {
    instrumenter.instrumentAccess(*b.CreateStore(operand(0), operand(1)));
    return nullptr;
  }
  if (name == "simd_active_threads_mask.i64")
    return instrumenter.converge();
  if (name == "simd_ballot.i64")
    return exchange(Collective::Ballot, b.getInt32(0));
  if (name == "simd_shuffle.u.i32")
    return exchange(Collective::Shuffle, operand(1));
  if (name == "simdgroup.barrier")
    instrumenter.converge();
  else if (name == "wg.barrier")
    instrumenter.barrier();
  else if (name != "atomic.fence")
    return lowerMath(b, call, name);
  return nullptr;
}
