//===- Passes.h - Conversions to each target --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_CONVERSION_PASSES_H
#define ATOMICX_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace mlir::atomicx {

struct Target;

// Each adds the patterns for legalized atomicx ops, and their type conversion.
void populateAtomicXToNVVMConversionPatterns(LLVMTypeConverter &converter,
                                             RewritePatternSet &patterns,
                                             const Target &target);
void populateAtomicXToROCDLConversionPatterns(LLVMTypeConverter &converter,
                                              RewritePatternSet &patterns,
                                              const Target &target);
/// These also legalize, which makes ops of other dialects, and match only host
/// code.
void populateAtomicXToLLVMConversionPatterns(LLVMTypeConverter &converter,
                                             RewritePatternSet &patterns,
                                             const Target &target);

/// Lets upstream's `convert-to-llvm` lower the atomicx ops of host code.
void registerConvertAtomicXToLLVMInterface(DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "atomicx/Conversion/Passes.h.inc"

} // namespace mlir::atomicx

#endif // ATOMICX_CONVERSION_PASSES_H
