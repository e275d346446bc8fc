//===- Retarget.h - Any target's kernel as host code ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_RETARGET_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_RETARGET_H

#include "Memory.h"

namespace mlir::atomicx::sim {

/// Drops all of the module but `kernel` and what it uses, and makes masked
/// accesses plain.
void isolate(llvm::Function &kernel);

struct Executable {
  LoadedObject object;
  /// Runs one thread.
  Entry entry;
  std::vector<Extent> globals;
};

/// Compiles the module of an instrumented `kernel` for this machine.
llvm::Expected<Executable> retarget(llvm::Function &kernel);

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_RETARGET_H
