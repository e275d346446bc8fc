//===- Flatten.h - Code for targets without pointers ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TRANSFORMS_FLATTEN_H
#define ATOMICX_TRANSFORMS_FLATTEN_H

#include "atomicx/Target/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::atomicx {

/// Builds, at `builder`, a copy of a legalized `function` that has only `scf`
/// loops and branches, and values of i1, i32, i64, f32, f64 and
/// `!atomicx.address`. Its math must have been expanded.
///
/// A memref argument becomes an address, then its offset, sizes and strides as
/// i64. Any other becomes its bytes, in as many i64 as they need. Plain
/// accesses become `atomicx.read` and `atomicx.write`.
FailureOr<func::FuncOp> flatten(FunctionOpInterface function,
                                const Target &target, OpBuilder &builder);

/// Whether a fence or an ordered op may publish plain stores to other
/// workgroups.
bool ordersAcrossWorkgroups(func::FuncOp flat);

/// If `flat` has atomics in workgroup memory, makes its plain accesses there
/// atomic too, for a driver that miscompiles a mix.
void makeWorkgroupAccessesAtomic(func::FuncOp flat);

} // namespace mlir::atomicx

#endif // ATOMICX_TRANSFORMS_FLATTEN_H
