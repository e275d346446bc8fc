//===- Source.cpp - A parsed input, and its context -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Source.h"

#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/Bytecode/BytecodeReader.h"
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

/// The parser recurses at each bracket, and a few thousand overflow its stack.
static constexpr int maxNesting = 1000;

/// The first bracket of `text` that is too deep, if any.
static SMLoc findTooDeep(StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char next = text[at];
    if (next == '"')
      inString = !inString;
    else if (inString)
      at += next == '\\';
    else if (text.substr(at).starts_with("//"))
      at = std::min(text.find_first_of("\r\n", at), text.size());
    else if (llvm::is_contained({')', ']', '}'}, next))
      --depth;
    else if (llvm::is_contained({'(', '[', '{'}, next) && ++depth > maxNesting)
      return SMLoc::getFromPointer(text.data() + at);
  }
  return {};
}

OwningOpRef<ModuleOp> Source::parse() {
  const llvm::MemoryBuffer &file =
      *files.getMemoryBuffer(files.getMainFileID());
  if (SMLoc at = isBytecode(file) ? SMLoc() : findTooDeep(file.getBuffer());
      at.isValid()) {
    auto [line, column] = files.getLineAndColumn(at);
    emitError(
        FileLineColLoc::get(&context, file.getBufferIdentifier(), line, column))
        << "brackets may nest " << maxNesting << " deep";
    return nullptr;
  }
  return parseSourceFile<ModuleOp>(files, &context);
}
