//===- AttachTarget.cpp - Choose the chip of a gpu.module -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"
#include "atomicx/Target/Target.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXATTACHTARGET
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct AttachTargetPass
    : atomicx::impl::AtomicXAttachTargetBase<AttachTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    const Target *target = Target::resolve(getOperation(), targetName);
    if (!target)
      return signalPassFailure();
    if (target->isHost()) {
      emitError(getOperation().getLoc()) << target->name << " is not a GPU";
      return signalPassFailure();
    }
    getOperation().setTargets(
        cast<gpu::TargetAttrInterface>(target->getAttr(&getContext())));
  }
};
} // namespace
