//===- Host.cpp - The tables of the host processors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::tables;

static constexpr unsigned x86 = 1, arm = 2;
static constexpr uint32_t integer = add | exchange | bitwise | minMax;

// x86 has and, or and xor only where the old value is unused. Without LSE, an
// Arm instruction is a pair of exclusive accesses.
// clang-format off
static constexpr Instruction instructions[] = {
  // kinds         element    lanes global  workgroup chips
  {add | exchange, Element::I8,  1, native, native,   x86},
  {add | exchange, Element::I16, 1, native, native,   x86},
  {add | exchange, Element::I32, 1, native, native,   x86},
  {add | exchange, Element::I64, 1, native, native,   x86},
  {bitwise,        Element::I8,  1, loop,   loop,     x86},
  {bitwise,        Element::I16, 1, loop,   loop,     x86},
  {bitwise,        Element::I32, 1, loop,   loop,     x86},
  {bitwise,        Element::I64, 1, loop,   loop,     x86},
  {integer,        Element::I8,  1, native, native,   arm},
  {integer,        Element::I16, 1, native, native,   arm},
  {integer,        Element::I32, 1, native, native,   arm},
  {integer,        Element::I64, 1, native, native,   arm},
};

static constexpr Scope scopes[] = {Scope::System};

static constexpr Family host = {
  Backend::Host,
  instructions,
  /*minUpdateSize=*/1,
  /*minLoadStoreSize=*/1,
  scopes,
  /*namesLanes=*/false,
  /*workgroupMemory=*/65536,
  /*tableBudget=*/0,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 1024},
};

static constexpr StringLiteral x86Triple = "x86_64-unknown-linux-gnu";
static constexpr StringLiteral armTriple = "aarch64-unknown-linux-gnu";

// Outlined atomics would be calls, and x86-64 has its 128-bit CAS as a feature.
static constexpr Target chips[] = {
  // name                    cpu        features                group lanes CAS load clusters
#ifdef __aarch64__
  {"cpu",         armTriple, "generic", "-outline-atomics",      arm, 1,    16, 16,  false, host},
#else
  {"cpu",         x86Triple, "x86-64",  "+cx16,+prfchw",         x86, 1,    16, 16,  false, host},
#endif
  {"aarch64",     armTriple, "generic", "-outline-atomics",      arm, 1,    16, 16,  false, host},
  {"aarch64+lse", armTriple, "generic", "-outline-atomics,+lse", arm, 1,    16, 16,  false, host},
};
// clang-format on

ArrayRef<Target> tables::getHosts() { return chips; }
