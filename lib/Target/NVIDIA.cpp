//===- NVIDIA.cpp - The tables of NVIDIA's chips --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::tables;

static constexpr unsigned before90 = 1, from90 = 2, all = before90 | from90;
static constexpr uint32_t integer = add | bitwise | minMax;

// Left out on purpose: scalar f16 and bf16 add and the 16-bit compare-and-swap,
// which ptxas turns into loops everywhere, and packed f16 min and max, for
// which PTX does not say what a NaN or a signed zero gives.
// clang-format off
static constexpr Instruction instructions[] = {
  // kinds   element     lanes global  workgroup chips   flushes
  {integer,  Element::I32,  1, native, native,   all},
  {wrapping, Element::I32,  1, native, native,   all},
  {exchange, Element::I32,  1, native, native,   all},
  {integer,  Element::I64,  1, native, loop,     all},
  {exchange, Element::I64,  1, native, native,   all},
  {exchange, Element::I128, 1, native, native,   from90},
  {add,      Element::F64,  1, native, loop,     all},
  {add,      Element::F32,  1, native, loop,     all,    true},
  {add,      Element::F32,  2, native, none,     from90, true},
  {add,      Element::F32,  4, native, none,     from90, true},
  {add,      Element::F16,  2, native, loop,     all},
  {add,      Element::F16,  4, native, none,     from90},
  {add,      Element::F16,  8, native, none,     from90},
  {add,      Element::BF16, 2, native, loop,     from90},
  {add,      Element::BF16, 4, native, none,     from90},
  {add,      Element::BF16, 8, native, none,     from90},
};

static constexpr Scope scopes[] = {
  Scope::Workgroup, Scope::Cluster, Scope::Device, Scope::System};

static constexpr Family nvidia = {
  Backend::NVPTX,
  instructions,
  /*minUpdateSize=*/4,
  // PTX leaves a race between atomics of different sizes undefined.
  /*minLoadStoreSize=*/4,
  scopes,
  /*namesLanes=*/true,
  /*workgroupMemory=*/49152,
  /*tableBudget=*/32768,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 64},
};

static constexpr StringLiteral triple = "nvptx64-nvidia-cuda";

// PTX 8.4 has 128-bit accesses at every scope, and 8.6 has one-way fences.
static constexpr Target chips[] = {
  // name            cpu       features  group  lanes CAS load clusters
  {"sm_75",  triple, "sm_75",  "+ptx84", before90, 32, 8,  16,  false, nvidia},
  {"sm_80",  triple, "sm_80",  "+ptx84", before90, 32, 8,  16,  false, nvidia},
  {"sm_86",  triple, "sm_86",  "+ptx84", before90, 32, 8,  16,  false, nvidia},
  {"sm_87",  triple, "sm_87",  "+ptx84", before90, 32, 8,  16,  false, nvidia},
  {"sm_88",  triple, "sm_88",  "+ptx90", before90, 32, 8,  16,  false, nvidia},
  {"sm_89",  triple, "sm_89",  "+ptx84", before90, 32, 8,  16,  false, nvidia},
  {"sm_90",  triple, "sm_90",  "+ptx86", from90,   32, 16, 16,  true,  nvidia},
  {"sm_100", triple, "sm_100", "+ptx86", from90,   32, 16, 16,  true,  nvidia},
  {"sm_103", triple, "sm_103", "+ptx88", from90,   32, 16, 16,  true,  nvidia},
  {"sm_110", triple, "sm_110", "+ptx90", from90,   32, 16, 16,  true,  nvidia},
  {"sm_120", triple, "sm_120", "+ptx87", from90,   32, 16, 16,  true,  nvidia},
};
// clang-format on

ArrayRef<Target> tables::getNVIDIAChips() { return chips; }
