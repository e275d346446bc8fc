//===- atomicx-compile.cpp - The program around CompileMain ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Tools.h"

int main(int argc, char **argv) { return atomicxCompileMain(argc, argv); }
