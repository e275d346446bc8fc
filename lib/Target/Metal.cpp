//===- Metal.cpp - Apple's GPUs -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::tables;

static constexpr unsigned before41 = feature::always | feature::subgroups;
static constexpr unsigned from41 = before41 | feature::metal41;
static constexpr unsigned wide = feature::u64MinMax;

static constexpr uint32_t integer = add | exchange | bitwise | minMax;
static constexpr uint32_t unsignedMinMax = kindSet(Kind::MinU, Kind::MaxU);

// The f32 add flushes subnormals, but so does all f32 arithmetic here.
// clang-format off
static constexpr Instruction instructions[] = {
  // kinds         element     lanes global  workgroup feature         flushes returns
  {integer,        Element::I32, 1, native, native,   feature::always},
  {add,            Element::F32, 1, native, none,     feature::always},
  {add,            Element::F32, 1, native, native,   feature::metal41},
  {unsignedMinMax, Element::I64, 1, native, none,     wide,            false, false},
};

static constexpr Scope scopes[] = {Scope::Workgroup, Scope::Device};

static constexpr Family metal = {
    Backend::Metal,
    instructions,
    /*minUpdateSize=*/4,
    /*minLoadStoreSize=*/4,
    scopes,
    /*namesLanes=*/false,
    /*workgroupMemory=*/32768,
    /*tableBudget=*/16384,
    /*maxGrid=*/{0x7fffffff, 65535, 65535},
    /*maxBlock=*/{1024, 1024, 1024},
    Addressing::Spaced,
};

static constexpr StringLiteral air27 = "air64_v27-apple-macosx15.0.0";
static constexpr StringLiteral air28 = "air64_v28-apple-macosx26.0.0";
static constexpr StringLiteral air29 = "air64_v29-apple-macosx27.0.0";

static constexpr Target chips[] = {
  // name                        language   group            lanes CAS load clusters
  {"metal3.2",             air27, "3.2", "", before41,        32,  4,  4,   false, metal},
  {"metal4.0",             air28, "4.0", "", before41,        32,  4,  4,   false, metal},
  {"metal4.1",             air29, "4.1", "", from41,          32,  4,  4,   false, metal},
  {"metal3.2+u64_min_max", air27, "3.2", "", before41 | wide, 32,  4,  4,   false, metal},
  {"metal4.0+u64_min_max", air28, "4.0", "", before41 | wide, 32,  4,  4,   false, metal},
  {"metal4.1+u64_min_max", air29, "4.1", "", from41 | wide,   32,  4,  4,   false, metal},
};
// clang-format on

ArrayRef<Target> tables::getMetalVersions() { return chips; }
