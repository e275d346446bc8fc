//===- Host.h - A kernel as host code ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_SIMULATOR_HOST_H
#define ATOMICX_LIB_RUNTIME_SIMULATOR_HOST_H

#include "Memory.h"

namespace llvm {
class Function;
namespace orc {
class LLJIT;
} // namespace orc
} // namespace llvm

namespace mlir::atomicx::sim {

struct Executable {
  /// Drops all of the module but `kernel` and what it uses, and makes masked
  /// accesses plain.
  static void isolate(llvm::Function &kernel);
  /// Compiles an instrumented module for this machine.
  static llvm::Expected<Executable> link(std::unique_ptr<llvm::Module> module,
                                         llvm::Function &kernel);

  std::shared_ptr<llvm::orc::LLJIT> jit;
  /// Runs one thread, given pointers to the kernel's parameters.
  void (*entry)(void **) = nullptr;
  std::vector<Extent> globals;
};

} // namespace mlir::atomicx::sim

#endif // ATOMICX_LIB_RUNTIME_SIMULATOR_HOST_H
