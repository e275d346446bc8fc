//===- Linker.cpp - lld, over the wheel's one LLVM ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir-c/Support.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/raw_ostream.h"

LLD_HAS_DRIVER(elf)

extern "C" MLIR_CAPI_EXPORTED int atomicxLinkerMain(int argc, char **argv) {
  return lld::lldMain({argv, argv + argc}, llvm::outs(), llvm::errs(),
                      {{lld::Gnu, &lld::elf::link}})
      .retCode;
}
