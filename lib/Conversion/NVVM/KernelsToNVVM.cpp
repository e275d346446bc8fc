//===- KernelsToNVVM.cpp - The rest of a kernel to NVVM -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "llvm/Support/Regex.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_CONVERTKERNELSTONVVM
#include "atomicx/Conversion/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

template <typename SymbolOp>
static LogicalResult checkName(SymbolOp symbol) {
  static const llvm::Regex syntax(
      "^([a-zA-Z]|[_$][a-zA-Z0-9_$])[a-zA-Z0-9_$]*$");
  StringRef name = symbol.getName();
  // LLVM renames what is local.
  if (symbol.getLinkage() == LLVM::Linkage::Private ||
      symbol.getLinkage() == LLVM::Linkage::Internal ||
      name.starts_with("llvm.") || (syntax.match(name) && name != "WARP_SZ"))
    return success();
  return emitError(symbol.getLoc())
         << "PTX cannot spell the name '" << name
         << "'; use letters, digits and '_', and start with a letter";
}

namespace {
struct ConvertKernelsToNVVMPass
    : atomicx::impl::ConvertKernelsToNVVMBase<ConvertKernelsToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    const Target *target = Target::resolve(module, targetName);
    if (!target)
      return signalPassFailure();
    if (target->family.backend != Backend::NVPTX)
      return;

    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    RewritePatternSet patterns(&getContext());
    // The libdevice patterns come with these, and must lose to every other.
    populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
    if (failed(convertCode(module, *target, converter, std::move(patterns))))
      signalPassFailure();
    for (auto global : module.getOps<LLVM::GlobalOp>())
      if (failed(checkName(global)))
        signalPassFailure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      if (failed(checkName(function)))
        signalPassFailure();
  }
};
} // namespace
