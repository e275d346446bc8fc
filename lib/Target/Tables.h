//===- Tables.h - The chips of each family ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_TARGET_TABLES_H
#define ATOMICX_LIB_TARGET_TABLES_H

#include "atomicx/Target/Target.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

namespace mlir::atomicx::tables {

ArrayRef<Target> getNVIDIAChips();
ArrayRef<Target> getAMDChips();
ArrayRef<Target> getMetalVersions();
ArrayRef<Target> getHosts();
/// Plain `vulkan` and `opencl`.
SmallVector<const Target *> getSPIRVProfiles();
const Target *fromTargetEnv(spirv::TargetEnvAttr attr);
spirv::TargetEnvAttr toTargetEnv(const Target &target, MLIRContext *context);

constexpr uint32_t add = kindSet(Kind::Add);
constexpr uint32_t exchange = kindSet(Kind::Xchg);
constexpr uint32_t wrapping = kindSet(Kind::IncWrap, Kind::DecWrap);
constexpr uint32_t bitwise = kindSet(Kind::And, Kind::Or, Kind::Xor);
constexpr uint32_t minMax =
    kindSet(Kind::MinS, Kind::MaxS, Kind::MinU, Kind::MaxU);
constexpr uint32_t minMaxNum = kindSet(Kind::MinNum, Kind::MaxNum);

constexpr Support none = Support::None;
constexpr Support loop = Support::Loop;
constexpr Support native = Support::Native;
constexpr Support local = Support::Local;
constexpr Support agent = Support::Agent;

} // namespace mlir::atomicx::tables

#endif // ATOMICX_LIB_TARGET_TABLES_H
