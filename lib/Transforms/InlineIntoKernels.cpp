//===- InlineIntoKernels.cpp - Inline calls in a gpu.func -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXINLINEINTOKERNELS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;

namespace {
/// The gpu dialect does not say that its regions take inlined code.
struct KernelInliner : InlinerInterface {
  using InlinerInterface::InlinerInterface;
  using InlinerInterface::isLegalToInline;

  bool isLegalToInline(Region *dest, Region *source, bool wouldBeCloned,
                       IRMapping &mapping) const override {
    return isa<gpu::GPUFuncOp>(dest->getParentOp()) ||
           InlinerInterface::isLegalToInline(dest, source, wouldBeCloned,
                                             mapping);
  }
};

struct InlineIntoKernelsPass
    : atomicx::impl::AtomicXInlineIntoKernelsBase<InlineIntoKernelsPass> {
  void runOnOperation() override {
    KernelInliner inliner(&getContext());
    InlinerConfig config;
    SymbolTableCollection symbols;
    getOperation()->walk([&](gpu::GPUFuncOp kernel) {
      for (func::CallOp call : llvm::to_vector(kernel.getOps<func::CallOp>())) {
        auto callee = cast<func::FuncOp>(call.resolveCallableInTable(&symbols));
        if (succeeded(inlineCall(inliner, config.getCloneCallback(), call,
                                 callee, &callee.getBody())))
          call.erase();
      }
    });
  }
};
} // namespace
