//===- AtomicXOps.td - The ops, for Python -----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PYTHON_ATOMICX_DIALECTS_ATOMICXOPS_TD
#define ATOMICX_PYTHON_ATOMICX_DIALECTS_ATOMICXOPS_TD

include "atomicx/Dialect/AtomicXOps.td"

#endif // ATOMICX_PYTHON_ATOMICX_DIALECTS_ATOMICXOPS_TD
