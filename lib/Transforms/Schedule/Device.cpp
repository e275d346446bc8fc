//===- Device.cpp - A scatter as kernels ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The threads of one kernel stride over the points, and each contribution is an
// `accumulate`, which the combining passes then make the most of. Narrow floats
// go to f32 totals in scratch, between a kernel that fills those and one that
// rounds them into the destination.

#include "../Kinds.h"
#include "../PassDetail.h"
#include "Region.h"
#include "Schedules.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

static constexpr int32_t blockSize = 256;
/// Enough to fill a large GPU. Beyond that, longer loops let threads combine.
static constexpr int64_t mostBlocks = 1024;

/// A name that no symbol has, even once all kernels are in one `gpu.module`.
static std::string findFreeName(ModuleOp module, const Twine &wanted) {
  llvm::StringSet<> taken;
  module.walk(
      [&](SymbolOpInterface symbol) { taken.insert(symbol.getName()); });
  std::string name = wanted.str();
  for (int number = 0; taken.contains(name); ++number)
    name = (wanted + "_" + Twine(number)).str();
  return name;
}

namespace {
struct DeviceScatter {
  using Loop = function_ref<void(function_ref<void(ValueRange)>)>;

  /// Launches a kernel over a space. `body` gets what emits a thread's loop.
  void launch(StringRef purpose, ValueRange sizes,
              function_ref<void(Loop)> body);
  void publish(const FirstError &error, Value record);
  void accumulateInto(Value totals);
  void accumulateThroughScratch(Type total);

  ScatterOp op;
  const Target &target;
  Emitter b{op};
};
} // namespace

void DeviceScatter::launch(StringRef purpose, ValueRange sizes,
                           function_ref<void(Loop)> body) {
  auto module = op->getParentOfType<ModuleOp>();
  auto host = op->getParentOfType<FunctionOpInterface>();
  std::string name =
      findFreeName(module, (host ? host.getName() : "main") + "_" + purpose);
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  b.getUnitAttr());
  Expr count = multiply(b, sizes);

  gpu::GPUFuncOp kernel;
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(module.getBody());
    b.setInsertionPointToStart(
        gpu::GPUModuleOp::create(b, name, target.getAttr(b.getContext()))
            .getBody());
    kernel = gpu::GPUFuncOp::create(b, name, b.getFunctionType({}, {}));
    kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
    kernel.setKnownBlockSize(ArrayRef<int32_t>{blockSize, 1, 1});
    b.setInsertionPointToStart(&kernel.front());
    body([&](function_ref<void(ValueRange)> visit) {
      constexpr auto x = gpu::Dimension::x;
      Expr first = b.emit<gpu::BlockIdOp>(x) * blockSize;
      first = first + b.emit<gpu::ThreadIdOp>(x);
      b.forEach(first, count, b.emit<gpu::GridDimOp>(x) * blockSize,
                [&](Expr number) { visit(delinearize(number, sizes)); });
    });
    gpu::ReturnOp::create(b);
  }

  Values arguments = captureArguments(kernel);
  b.ifThen(count.ne(0), [&] {
    Value one = b.index(1);
    Value blocks = count.ceilDiv(blockSize).min(mostBlocks);
    Value threads = b.index(blockSize);
    gpu::LaunchFuncOp::create(b, kernel, gpu::KernelDim3{blocks, one, one},
                              gpu::KernelDim3{threads, one, one},
                              /*dynamicSharedMemorySize=*/Value(), arguments);
  });
}

/// Fills in the `AtomicxScatterError`, if no other thread has.
void DeviceScatter::publish(const FirstError &error, Value record) {
  b.ifThen(error.exists(), [&] {
    Values claimAt = {b.index(0)};
    Value zero = b.i32(0);
    auto claim =
        CmpXchgOp::create(b, zero, b.i32(1), record, claimAt, Scope::Device,
                          Order::Relaxed, Order::Relaxed);
    b.ifThen(claim.getSuccess(), [&] {
      Values words;
      for (Value field : error.getFields()) {
        words.push_back(b(field).to(b.getI32Type()));
        if (field.getType().isIndex())
          words.push_back((b(field) >> 32).to(b.getI32Type()));
      }
      for (size_t word : llvm::seq<size_t>(1, words.size()))
        store(b(words[word]), record, b.index(1 + word));
      atomicx::StoreOp::create(b, words.front(), record, b.index(1),
                               target.family.scopes.back(), Order::Release);
    });
  });
}

void DeviceScatter::accumulateInto(Value totals) {
  Value record = callRuntime(
      b, "atomicxErrorRecord",
      MemRefType::get(sizeof(AtomicxScatterError) / 4, b.getI32Type()), {});
  // The bounds are those of the totals, so the kernel needs no other memref.
  op.getDestMutable().set(totals);
  launch("scatter", getSpaceSizes(b, op), [&](Loop loop) {
    FirstError error(b);
    loop([&](ValueRange point) {
      emitPoint(
          b, op, point, error,
          [&](Value memref, ValueRange indices) {
            return load(b, memref, indices);
          },
          [](ContributeOp site) { return Values{site.getValue()}; },
          [&](ValueRange value, ValueRange indices) {
            AccumulateOp::create(b, op.getKind(), value.front(), totals,
                                 indices, Scope::Device);
          });
    });
    publish(error, record);
  });
}

void DeviceScatter::accumulateThroughScratch(Type total) {
  Value dest = op.getDest();
  Values sizes = getSizes(b, dest);
  auto type = MemRefType::get(
      SmallVector<int64_t>(sizes.size(), ShapedType::kDynamic), total);
  Value totals = gpu::AllocOp::create(b, type, /*asyncToken=*/Type(),
                                      ValueRange(), sizes, ValueRange())
                     .getMemref();

  launch("fill", sizes, [&](Loop loop) {
    loop([&](ValueRange at) {
      store(emitIdentity(b, op.getKind(), total), totals, at);
    });
  });
  accumulateInto(totals);
  launch("round", sizes, [&](Loop loop) {
    loop([&](ValueRange at) {
      Expr old = load(b, dest, at);
      store(applyPartial(op.getKind(), old, load(b, totals, at)), dest, at);
    });
  });
  gpu::DeallocOp::create(b, /*asyncToken=*/Type(), ValueRange(), totals);
}

std::string atomicx::scheduleForDevice(ScatterOp op, const Target &target) {
  DeviceScatter scatter = {op, target};
  // Upstream's line information crashes on a module or a global that has the
  // location of a call.
  while (auto call = dyn_cast<CallSiteLoc>(scatter.b.getLoc()))
    scatter.b.setLoc(call.getCallee());
  Type element = op.getDestType().getElementType();
  Type total = getTotalType(element);
  std::string text = llvm::formatv(
      "one kernel, with up to {0} blocks of {1} threads, strides over the "
      "points and accumulates into ",
      mostBlocks, blockSize);
  if (total == element) {
    scatter.accumulateInto(op.getDest());
    return text + "the destination";
  }
  scatter.accumulateThroughScratch(total);
  return text + "f32 totals in scratch, which a kernel before it fills and "
                "one after it rounds";
}
