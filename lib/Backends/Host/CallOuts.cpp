//===- CallOuts.cpp - Host code that calls the run time back --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A task for the pool and a kernel for a device both take any arguments, but C
// has one function for each. So they first become ordinary calls, whose
// arguments upstream's conversion takes apart, and then calls of the run time
// with an array of pointers to those parts.

#include "../../Conversion/Common/PassDetail.h"
#include "../../Transforms/Schedule/Building.h"
#include "atomicx/Transforms/Passes.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTTASKSTOCALLS
#define GEN_PASS_DEF_CONVERTLAUNCHESTOCALLS
#define GEN_PASS_DEF_CONVERTCALLSTORUNTIME
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

/// On a call that stands for a launch: the name of the kernel.
static constexpr StringLiteral kernelAttrName = "atomicx.kernel";

/// The call passes the number of tasks where the function takes its own.
static void outlineTasks(scf::ForallOp loop, ModuleOp module) {
  Emitter b(loop);
  func::FuncOp task = createLocalFunction(b, module, "atomicx.task");
  Block &body = task.front();
  loop.getInductionVar(0).replaceAllUsesWith(
      body.addArgument(b.getIndexType(), loop.getLoc()));
  body.getOperations().splice(body.begin(), loop.getBody()->getOperations(),
                              loop.getBody()->begin(),
                              loop.getTerminator()->getIterator());

  b.setInsertionPoint(loop);
  Values operands = loop.getUpperBound(b);
  operands.append(captureArguments(task));
  func::CallOp::create(b, task, operands)
      ->setDiscardableAttr(tasksAttrName, b.getUnitAttr());
  loop.erase();
}

static LogicalResult convertLaunch(gpu::LaunchFuncOp op) {
  if (op.getAsyncToken() || !op.getAsyncDependencies().empty() ||
      op.getAsyncObject() || op.hasClusterSize())
    return emitError(op.getLoc())
           << "a function that atomicx calls launches in order, on one stream "
              "and without clusters";
  Emitter b(op);
  Values operands;
  for (gpu::KernelDim3 size :
       {op.getGridSizeOperandValues(), op.getBlockSizeOperandValues()})
    for (Value each : {size.x, size.y, size.z})
      operands.push_back(b(each).to(b.getI64Type()));
  Value memory = op.getDynamicSharedMemorySize();
  operands.push_back(b(memory ? memory : b.i32(0)).to(b.getI64Type()));
  llvm::append_range(operands, op.getKernelOperands());

  StringAttr kernel = op.getKernelName();
  callRuntime(b, ("atomicx.launch." + kernel.getValue()).str(), {}, operands);
  op->getPrevNode()->setDiscardableAttr(kernelAttrName, kernel);
  op.erase();
  return success();
}

static void convertAllocation(gpu::AllocOp op) {
  MemRefType type = op.getType();
  if (op.getAsyncToken() || !type.getLayout().isIdentity() ||
      type.getMemorySpace() || !isValueType(type.getElementType()))
    return;
  Emitter b(op);
  Expr bytes = multiply(b, op.getDynamicSizes()) *
               int64_t(llvm::PowerOf2Ceil(getByteSize(type.getElementType())));
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      bytes = bytes * size;
  Value scratch = acquireScratch(bytes);
  op.getMemref().replaceAllUsesWith(memref::ViewOp::create(
      b, type, scratch, b.index(0), op.getDynamicSizes()));
  op.erase();
}

namespace {
/// Rewrites the marked calls of one module in the LLVM dialect.
struct Packer {
  /// An array, on the stack, of pointers to copies of `values`.
  Value pack(ValueRange values);
  /// A function of the packed arguments and a task's number.
  LLVM::LLVMFuncOp createThunk(LLVM::LLVMFuncOp task);
  Value getSlot(Value array, int32_t index) {
    return LLVM::GEPOp::create(b, pointer, pointer, array,
                               ArrayRef<LLVM::GEPArg>{index});
  }
  void callC(StringRef name, ValueRange operands);
  void rewrite(LLVM::CallOp call);

  ModuleOp module;
  SymbolTable symbols{module};
  ImplicitLocOpBuilder b{module.getLoc(), module.getContext()};
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  Type nothing = LLVM::LLVMVoidType::get(b.getContext());
};
} // namespace

Value Packer::pack(ValueRange values) {
  auto allocate = [&](Type type, int64_t count) -> Value {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&b.getBlock()->getParent()->front());
    return LLVM::AllocaOp::create(
        b, pointer, type, LLVM::ConstantOp::create(b, b.getI64Type(), count));
  };
  Value array = allocate(pointer, int64_t(values.size()));
  for (auto [index, value] : llvm::enumerate(values)) {
    Value copy = allocate(value.getType(), 1);
    LLVM::StoreOp::create(b, value, copy);
    LLVM::StoreOp::create(b, copy, getSlot(array, int32_t(index)));
  }
  return array;
}

LLVM::LLVMFuncOp Packer::createThunk(LLVM::LLVMFuncOp task) {
  OpBuilder::InsertionGuard guard(b);
  b.clearInsertionPoint();
  auto thunk = LLVM::LLVMFuncOp::create(
      b, (task.getName() + ".entry").str(),
      LLVM::LLVMFunctionType::get(nothing, {pointer, b.getI64Type()}),
      LLVM::Linkage::Internal);
  symbols.insert(thunk);
  b.setInsertionPointToStart(thunk.addEntryBlock(b));
  Values operands = {thunk.getArgument(1)};
  for (auto [index, type] :
       llvm::enumerate(task.getArgumentTypes().drop_front())) {
    Value copy = LLVM::LoadOp::create(
        b, pointer, getSlot(thunk.getArgument(0), int32_t(index)));
    operands.push_back(LLVM::LoadOp::create(b, type, copy));
  }
  LLVM::CallOp::create(b, task, operands);
  LLVM::ReturnOp::create(b, ValueRange());
  return thunk;
}

void Packer::callC(StringRef name, ValueRange operands) {
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    OpBuilder detached(b.getContext());
    callee = LLVM::LLVMFuncOp::create(
        detached, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(nothing,
                                    llvm::to_vector(operands.getTypes())));
    symbols.insert(callee);
  }
  LLVM::CallOp::create(b, callee, operands);
}

void Packer::rewrite(LLVM::CallOp call) {
  b.setInsertionPoint(call);
  b.setLoc(call.getLoc());
  ValueRange operands = call.getArgOperands();
  if (auto kernel = call->getAttrOfType<StringAttr>(kernelAttrName)) {
    OpBuilder detached(b.getContext());
    auto text = b.getStringAttr(kernel.str() + '\0');
    auto name = LLVM::GlobalOp::create(
        detached, b.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), text.size()),
        /*isConstant=*/true, LLVM::Linkage::Internal, "atomicx.kernel", text);
    symbols.insert(name);
    Value address = LLVM::AddressOfOp::create(b, name);
    callC("atomicxLaunchKernel", {address, pack(operands)});
  } else {
    Value thunk = LLVM::AddressOfOp::create(
        b, createThunk(symbols.lookup<LLVM::LLVMFuncOp>(*call.getCallee())));
    callC("atomicxRunTasks",
          {thunk, pack(operands.drop_front()), operands.front()});
  }
  call.erase();
}

namespace {
struct ConvertTasksToCallsPass
    : atomicx::impl::ConvertTasksToCallsBase<ConvertTasksToCallsPass> {
  void runOnOperation() override {
    SmallVector<scf::ForallOp> loops;
    getOperation().walk([&](scf::ForallOp loop) {
      if (loop->hasAttr(tasksAttrName))
        loops.push_back(loop);
    });
    for (scf::ForallOp loop : loops)
      outlineTasks(loop, getOperation());
  }
};

struct ConvertLaunchesToCallsPass
    : atomicx::impl::ConvertLaunchesToCallsBase<ConvertLaunchesToCallsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk(convertAllocation);
    module.walk([](gpu::DeallocOp op) {
      Emitter b(op);
      if (op.getAsyncToken())
        return;
      releaseScratch(b, op.getMemref());
      op.erase();
    });
    module.walk([&](gpu::LaunchFuncOp op) {
      if (failed(convertLaunch(op)))
        signalPassFailure();
    });
    for (auto kernels :
         llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
      kernels.erase();
  }
};

struct ConvertCallsToRuntimePass
    : atomicx::impl::ConvertCallsToRuntimeBase<ConvertCallsToRuntimePass> {
  void runOnOperation() override {
    SmallVector<LLVM::CallOp> calls;
    getOperation().walk([&](LLVM::CallOp call) {
      if (call->hasAttr(tasksAttrName) || call->hasAttr(kernelAttrName))
        calls.push_back(call);
    });
    if (calls.empty())
      return markAllAnalysesPreserved();
    Packer packer = {getOperation()};
    for (LLVM::CallOp call : calls)
      packer.rewrite(call);
  }
};
} // namespace
