//===- AIRText.h - LLVM IR as Apple's compiler reads it ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_PIPELINES_METAL_AIRTEXT_H
#define ATOMICX_LIB_PIPELINES_METAL_AIRTEXT_H

#include "atomicx/Target/Target.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mlir::atomicx {

/// The versions that go with a Metal target.
struct MetalVersions {
  explicit MetalVersions(const Target &target);

  /// The major version of AIR is 2.
  unsigned airMinor = 0;
  unsigned languageMajor = 0, languageMinor = 0;
  unsigned macOS = 0;
};

/// Simplifies what `convert-atomicx-to-air` made, without adding a construct
/// that AIR lacks. Apple's compiler does the rest.
void prepareAIR(llvm::Module &module, const Target &target);

/// A module of some prepared `kernels`, in the syntax of LLVM 14, with typed
/// pointers and Apple's metadata.
std::string printAIR(ArrayRef<const llvm::Function *> kernels,
                     const Target &target);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_PIPELINES_METAL_AIRTEXT_H
