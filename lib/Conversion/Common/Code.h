//===- Code.h - The code around the atomics ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_COMMON_CODE_H
#define ATOMICX_LIB_CONVERSION_COMMON_CODE_H

#include "atomicx/Target/Target.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::atomicx {

/// Rewrites compound `gpu` and `vector` ops into simple ones. `toScalars` is
/// for a target without vectors or shuffles.
LogicalResult decompose(Operation *unit, bool toScalars);

/// What `convert-scf-to-cf` does, in linear time.
void lowerStructuredControl(Operation *root);

void reconcileCasts(Operation *root);

/// Converts all of `unit` to LLVM's dialects, with the target's `patterns` and
/// those of upstream that need no library. Reports each op that is left.
LogicalResult convertCode(Operation *unit, const Target &target,
                          LLVMTypeConverter &converter,
                          RewritePatternSet patterns);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_COMMON_CODE_H
