//===- llvm-as-14.cpp - As much of that tool as Metal needs ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// usage: llvm-as-14 INPUT -o OUTPUT

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  auto module = llvm::parseAssemblyFile(argv[1], problem, context);
  if (!module)
    problem.print(argv[0], llvm::errs());
  if (!module || llvm::verifyModule(*module, &llvm::errs()))
    return 1;
  std::error_code error;
  llvm::raw_fd_ostream output(argv[3], error);
  if (!error)
    llvm::WriteBitcodeToFile(*module, output);
  return error.value();
}
