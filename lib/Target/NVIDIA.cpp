//===- NVIDIA.cpp - The tables of NVIDIA's chips --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Target/Target.h"

using namespace mlir;
using namespace mlir::atomicx;

static constexpr uint32_t add = kindSet(Kind::Add);
static constexpr uint32_t exchange = kindSet(Kind::Xchg);
static constexpr uint32_t wrapping = kindSet(Kind::IncWrap, Kind::DecWrap);
static constexpr uint32_t integer =
    kindSet(Kind::Add, Kind::MinS, Kind::MaxS, Kind::MinU, Kind::MaxU,
            Kind::And, Kind::Or, Kind::Xor);

// Left out on purpose: scalar f16 and bf16 add and the 16-bit compare-and-swap,
// which ptxas turns into loops everywhere, and packed f16 min and max, for
// which PTX does not say what a NaN or a signed zero gives.
// clang-format off
static constexpr Instruction instructions[] = {
  // kinds   element        lanes global           workgroup        since flushes
  {integer,  Element::I32,  1,    Support::Native, Support::Native, 75},
  {wrapping, Element::I32,  1,    Support::Native, Support::Native, 75},
  {exchange, Element::I32,  1,    Support::Native, Support::Native, 75},
  {integer,  Element::I64,  1,    Support::Native, Support::Loop,   75},
  {exchange, Element::I64,  1,    Support::Native, Support::Native, 75},
  {exchange, Element::I128, 1,    Support::Native, Support::Native, 90},
  {add,      Element::F64,  1,    Support::Native, Support::Loop,   75},
  {add,      Element::F32,  1,    Support::Native, Support::Loop,   75,   true},
  {add,      Element::F32,  2,    Support::Native, Support::None,   90,   true},
  {add,      Element::F32,  4,    Support::Native, Support::None,   90,   true},
  {add,      Element::F16,  2,    Support::Native, Support::Loop,   75},
  {add,      Element::F16,  4,    Support::Native, Support::None,   90},
  {add,      Element::F16,  8,    Support::Native, Support::None,   90},
  {add,      Element::BF16, 2,    Support::Native, Support::Loop,   90},
  {add,      Element::BF16, 4,    Support::Native, Support::None,   90},
  {add,      Element::BF16, 8,    Support::Native, Support::None,   90},
};

static constexpr Target::Family nvidia = {
  instructions,
  /*subgroupSize=*/32,
  /*maxLoadStoreSize=*/16,
  /*narrowestScope=*/Scope::Workgroup,
  /*workgroupMemory=*/49152,
  /*tableBudget=*/32768,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 64},
};

// PTX 8.4 has 128-bit accesses at every scope, and 8.6 has one-way fences.
static constexpr Target chips[] = {
  // name    generation features  CAS clusters
  {"sm_75",  75,        "+ptx84", 8,  false, nvidia},
  {"sm_80",  80,        "+ptx84", 8,  false, nvidia},
  {"sm_86",  86,        "+ptx84", 8,  false, nvidia},
  {"sm_87",  87,        "+ptx84", 8,  false, nvidia},
  {"sm_88",  88,        "+ptx90", 8,  false, nvidia},
  {"sm_89",  89,        "+ptx84", 8,  false, nvidia},
  {"sm_90",  90,        "+ptx86", 16, true,  nvidia},
  {"sm_100", 100,       "+ptx86", 16, true,  nvidia},
  {"sm_103", 103,       "+ptx88", 16, true,  nvidia},
  {"sm_110", 110,       "+ptx90", 16, true,  nvidia},
  {"sm_120", 120,       "+ptx87", 16, true,  nvidia},
};
// clang-format on

ArrayRef<Target> Target::getAll() { return chips; }
