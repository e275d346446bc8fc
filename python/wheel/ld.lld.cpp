//===- ld.lld.cpp - The program around LinkerMain -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

extern "C" int atomicxLinkerMain(int argc, char **argv);

int main(int argc, char **argv) { return atomicxLinkerMain(argc, argv); }
