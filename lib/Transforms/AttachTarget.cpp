//===- AttachTarget.cpp - Choose the chip of a gpu.module -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PassDetail.h"
#include "atomicx/Target/Target.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXATTACHTARGET
#define GEN_PASS_DEF_ATOMICXSETBLOCKSIZE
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

struct SetBlockSizePass
    : atomicx::impl::AtomicXSetBlockSizeBase<SetBlockSizePass> {
  using Base::Base;

  void runOnOperation() override {
    if (size.size() > 3 ||
        llvm::any_of(size, [](int32_t each) { return each < 1; })) {
      emitError(getOperation().getLoc())
          << "the size of a block is one to three positive numbers";
      return signalPassFailure();
    }
    SmallVector<int32_t> full(*size);
    full.resize(3, 1);
    for (auto kernel : getOperation().getOps<gpu::GPUFuncOp>())
      if (kernel.isKernel() && !kernel.getKnownBlockSize())
        kernel.setKnownBlockSize(full);
  }
};
} // namespace
