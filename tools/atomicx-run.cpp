//===- atomicx-run.cpp - The program around RunMain -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Tools.h"

int main(int argc, char **argv) { return atomicxRunMain(argc, argv); }
