//===- AMD.cpp - The tables of AMD's chips --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::tables;

static constexpr unsigned cdna2 = 1, cdna3 = 2, rdna3 = 4, rdna4 = 8;
static constexpr unsigned older = cdna2 | rdna3, newer = cdna3 | rdna4;
static constexpr unsigned all = older | newer;
/// What a PCIe link has no operation for.
static constexpr uint32_t integer = bitwise | minMax | wrapping;

// clang-format off
static constexpr Instruction instructions[] = {
  // kinds         element     lanes global  workgroup chips flushes
  {add | exchange, Element::I32,  1, native, native,   all},
  {add | exchange, Element::I64,  1, native, native,   all},
  {integer,        Element::I32,  1, local,  native,   older},
  {integer,        Element::I32,  1, agent,  native,   newer},
  {integer,        Element::I64,  1, local,  native,   older},
  {integer,        Element::I64,  1, agent,  native,   newer},
  {add,            Element::F32,  1, local,  native,   cdna2, true},
  {add,            Element::F32,  1, local,  native,   rdna3},
  {add,            Element::F32,  1, agent,  native,   newer},
  {add,            Element::F64,  1, local,  native,   cdna2},
  {add,            Element::F64,  1, agent,  native,   cdna3},
  {add,            Element::F16,  2, local,  none,     cdna2},
  {add,            Element::F16,  2, agent,  native,   newer},
  {add,            Element::BF16, 2, agent,  native,   newer},
  {minMaxNum,      Element::F32,  1, none,   native,   cdna2 | cdna3},
  {minMaxNum,      Element::F32,  1, local,  native,   rdna3},
  {minMaxNum,      Element::F32,  1, agent,  native,   rdna4},
  {minMaxNum,      Element::F64,  1, local,  native,   cdna2},
  {minMaxNum,      Element::F64,  1, agent,  native,   cdna3},
  {minMaxNum,      Element::F64,  1, none,   native,   rdna3 | rdna4},
};

static constexpr Scope scopes[] = {
  Scope::Thread, Scope::Subgroup, Scope::Workgroup, Scope::Device, Scope::System};

static constexpr Family amd = {
  Backend::AMDGPU,
  instructions,
  /*minUpdateSize=*/4,
  /*minLoadStoreSize=*/1,
  scopes,
  /*namesLanes=*/false,
  /*workgroupMemory=*/65536,
  /*tableBudget=*/16384,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 1024},
};

static constexpr StringLiteral triple = "amdgcn-amd-amdhsa";
static constexpr StringLiteral wave32 = "+wavefrontsize32";
static constexpr StringLiteral wave64 = "+wavefrontsize64";

// gfx1100 has no wave64 row: its shuffle stays within each half of such a wave.
static constexpr Target chips[] = {
  // name                    cpu       features group lanes CAS load clusters
  {"gfx90a",         triple, "gfx90a",  wave64, cdna2, 64,  8,   8,  false, amd},
  {"gfx942",         triple, "gfx942",  wave64, cdna3, 64,  8,   8,  false, amd},
  {"gfx950",         triple, "gfx950",  wave64, cdna3, 64,  8,   8,  false, amd},
  {"gfx1100",        triple, "gfx1100", wave32, rdna3, 32,  8,   8,  false, amd},
  {"gfx1201",        triple, "gfx1201", wave32, rdna4, 32,  8,   8,  false, amd},
  {"gfx1201+wave64", triple, "gfx1201", wave64, rdna4, 64,  8,   8,  false, amd},
};
// clang-format on

ArrayRef<Target> tables::getAMDChips() { return chips; }
