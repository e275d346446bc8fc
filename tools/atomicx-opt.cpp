//===- atomicx-opt.cpp - The program around OptMain -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Tools.h"

int main(int argc, char **argv) { return atomicxOptMain(argc, argv); }
