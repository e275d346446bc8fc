//===- ExternalTool.h - Run a vendor's assembler ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_PIPELINES_EXTERNALTOOL_H
#define ATOMICX_LIB_PIPELINES_EXTERNALTOOL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::atomicx {

struct ExternalTool {
  llvm::StringRef name;
  /// The environment variable that overrides the search for it.
  llvm::StringRef variable;
  /// What a user who lacks it should do.
  llvm::StringRef advice;

  /// Runs `<tool> <arguments> <input file> -o <output file>`, and returns the
  /// output.
  llvm::Expected<std::string> run(llvm::ArrayRef<llvm::StringRef> arguments,
                                  llvm::StringRef input) const;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_PIPELINES_EXTERNALTOOL_H
