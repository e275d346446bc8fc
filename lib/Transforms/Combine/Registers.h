//===- Registers.h - A running total in registers ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TRANSFORMS_COMBINE_REGISTERS_H
#define ATOMICX_LIB_TRANSFORMS_COMBINE_REGISTERS_H

#include "Contribution.h"

namespace mlir::atomicx {

/// Keeps a running total across the iterations of `loop`, which is around the
/// builder, and passes it on when the indices change and when the loop ends.
/// The base must be the same in every iteration. If it `prefetches`, each
/// address is asked for while the update of the one before is under way.
void carryAcross(Emitter &b, Operation *loop, const Contribution &contribution,
                 bool prefetches, Sink sink);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_TRANSFORMS_COMBINE_REGISTERS_H
