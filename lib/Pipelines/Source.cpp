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

std::unique_ptr<llvm::MemoryBuffer> atomicx::copyText(StringRef contents,
                                                      StringRef name) {
  contents.consume_front("\xef\xbb\xbf");
  return llvm::MemoryBuffer::getMemBufferCopy(contents, name);
}

Source::Source(StringRef contents, StringRef name)
    : context(MLIRContext::Threading::DISABLED) {
  files.AddNewSourceBuffer(copyText(contents, name), SMLoc());
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

OwningOpRef<ModuleOp> Source::parse() {
  return parseSourceFile<ModuleOp>(files, &context);
}
