//===- Source.cpp - A parsed input, and its context -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Source.h"

#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::atomicx;

Source::Source(StringRef contents, StringRef name)
    : context(MLIRContext::Threading::DISABLED) {
  // Some editors write a byte order mark.
  contents.consume_front("\xef\xbb\xbf");
  files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(contents, name),
                           SMLoc());
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

OwningOpRef<ModuleOp> Source::parse() {
  return parseSourceFile<ModuleOp>(files, &context);
}
