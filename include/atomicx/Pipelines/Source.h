//===- Source.h - A parsed input, and its context ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_PIPELINES_SOURCE_H
#define ATOMICX_PIPELINES_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::atomicx {

/// `contents` without the byte order mark that some editors write.
std::unique_ptr<llvm::MemoryBuffer> copyText(StringRef contents,
                                             StringRef name);

struct Source {
  /// `contents` is MLIR text or bytecode.
  Source(StringRef contents, StringRef name);

  /// Null after an error, which is a diagnostic.
  OwningOpRef<ModuleOp> parse();

  llvm::SourceMgr files;
  MLIRContext context;
};

} // namespace mlir::atomicx

#endif // ATOMICX_PIPELINES_SOURCE_H
