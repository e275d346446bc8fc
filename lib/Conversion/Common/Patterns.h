//===- Patterns.h - What the LLVM targets share -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_COMMON_PATTERNS_H
#define ATOMICX_LIB_CONVERSION_COMMON_PATTERNS_H

#include "atomicx/Target/Target.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::atomicx {

/// A pattern whose function returns the replacements of the op's results.
template <typename OpT>
class Lowering : public ConvertOpToLLVMPattern<OpT> {
public:
  using Adaptor = typename OpT::Adaptor;
  using Function =
      std::function<SmallVector<Value>(OpT, Adaptor, ImplicitLocOpBuilder &)>;

  Lowering(const LLVMTypeConverter &converter, const Target &target,
           Function lower)
      : ConvertOpToLLVMPattern<OpT>(converter), target(target),
        lower(std::move(lower)) {}

  LogicalResult
  matchAndRewrite(OpT op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override;

private:
  const Target &target;
  Function lower;
};

/// Whether `op` is for `target`, and needs no more legalizing.
bool isReady(Operation *op, const Target &target);

/// Reports the first atomic op under `module` that is not.
LogicalResult checkReady(Operation *module, const Target &target);

template <typename OpT>
LogicalResult
Lowering<OpT>::matchAndRewrite(OpT op, Adaptor adaptor,
                               ConversionPatternRewriter &rewriter) const {
  if (!isReady(op, target))
    return rewriter.notifyMatchFailure(op, "not an instruction of the target");
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(op, lower(op, adaptor, b));
  return success();
}

/// Adds lowerings for one target.
struct Lowerings {
  /// `lower` takes the op, its adaptor and a builder. It returns a value, a
  /// vector of values or nothing.
  template <typename... OpTs, typename Function>
  void add(Function lower) const {
    auto toValues = [lower](auto op, auto adaptor,
                            ImplicitLocOpBuilder &b) -> SmallVector<Value> {
      if constexpr (std::is_void_v<decltype(lower(op, adaptor, b))>)
        return lower(op, adaptor, b), SmallVector<Value>();
      else
        return {lower(op, adaptor, b)};
    };
    patterns.add<Lowering<OpTs>...>(converter, target, toValues);
  }

  LLVMTypeConverter &converter;
  RewritePatternSet &patterns;
  const Target &target;
};

/// Converts addresses to pointers.
void populateAddressLowerings(const Lowerings &lowerings);

/// How LLVM's own atomics are spelled on a target.
struct AtomicSpelling {
  StringRef (*getScopeName)(Scope);
  /// The inline assembly constraint of a general register.
  StringRef registerClass;
  /// Adjusts an `llvm.atomicrmw` that stands for `op`.
  std::function<void(LLVM::AtomicRMWOp, AccessOpInterface)> finish;
};

/// Converts the atomic ops and the fence to those of the LLVM dialect.
void populateLLVMAtomicLowerings(const Lowerings &lowerings,
                                 const AtomicSpelling &spelling);

LLVM::AtomicOrdering toLLVM(Order order);

/// A copy of `value` that LLVM knows nothing about.
Value hide(ImplicitLocOpBuilder &b, Value value, StringRef registerClass);

/// Calls `convert` if the module's target is of one of `backends`.
LogicalResult convertIfFor(
    gpu::GPUModuleOp module, StringRef targetName, ArrayRef<Backend> backends,
    function_ref<LogicalResult(gpu::GPUModuleOp, const Target &)> convert);

/// Those that upstream's conversions of a `gpu.module` use.
LowerToLLVMOptions getLoweringOptions(gpu::GPUModuleOp module,
                                      unsigned indexBitwidth);

/// Converts every atomicx op of a `gpu.module` with `patterns`.
LogicalResult convertDeviceAtomics(Operation *module, const Target &target,
                                   RewritePatternSet patterns);

/// LLVM moves accesses through a `noalias` argument across fences, but other
/// threads write there too.
void dropNoAlias(Operation *unit);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_COMMON_PATTERNS_H
