//===- Patterns.h - Flattened ops to SPIR-V ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_SPIRV_PATTERNS_H
#define ATOMICX_LIB_CONVERSION_SPIRV_PATTERNS_H

#include "Interface.h"

#include "mlir/Transforms/DialectConversion.h"

namespace mlir::atomicx {

/// Adds the patterns for the atomicx and `gpu` ops of a flattened function.
/// `barrierScope` is how far a barrier makes writes available.
void populateFlattenedPatterns(const TypeConverter &converter,
                               RewritePatternSet &patterns,
                               Interface &interface,
                               ArrayRef<int32_t> blockSize, Scope barrierScope);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_SPIRV_PATTERNS_H
