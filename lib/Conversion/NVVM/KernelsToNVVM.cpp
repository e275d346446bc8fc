//===- KernelsToNVVM.cpp - The rest of a kernel to NVVM -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Code.h"
#include "../Common/PassDetail.h"
#include "../Common/Patterns.h"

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
      name.starts_with("llvm.") ||
      (syntax.match(name) &&
       !llvm::is_contained({"WARP_SZ", "function_name", "inlined_at"}, name)))
    return success();
  return emitError(symbol.getLoc())
         << "PTX cannot spell the name '" << name
         << "'; use letters, digits and '_', and start with a letter";
}

static LogicalResult convertModule(gpu::GPUModuleOp module,
                                   const Target &target) {
  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  RewritePatternSet patterns(module.getContext());
  // The libdevice patterns come with these, and must lose to every other.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
  bool isValid =
      succeeded(convertCode(module, target, converter, std::move(patterns)));
  for (auto global : module.getOps<LLVM::GlobalOp>())
    isValid &= succeeded(checkName(global));
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    isValid &= succeeded(checkName(function));
  return success(isValid);
}

namespace {
struct ConvertKernelsToNVVMPass
    : atomicx::impl::ConvertKernelsToNVVMBase<ConvertKernelsToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(convertIfFor(getOperation(), targetName, Backend::NVPTX,
                            convertModule)))
      signalPassFailure();
  }
};
} // namespace
