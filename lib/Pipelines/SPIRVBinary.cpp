//===- SPIRVBinary.cpp - Serialize a SPIR-V module ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SPIRVBinary.h"

#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "mlir/Target/SPIRV/Serialization.h"

using namespace mlir;
using spirv::Opcode;

static constexpr auto opAtomicLoad = static_cast<Opcode>(227);
static constexpr uint32_t maximallyReconverges = 6023;

FailureOr<std::string> atomicx::serializeSPIRV(spirv::ModuleOp module,
                                               bool lineInfo) {
  // Upstream writes OpLine only with this extension, which OpLine does not
  // need.
  constexpr auto needless = spirv::Extension::SPV_KHR_non_semantic_info;
  spirv::VerCapExtAttr needs = *module.getVceTriple();
  auto extensions = llvm::to_vector(needs.getExtensions());
  extensions.push_back(needless);
  module.setVceTripleAttr(spirv::VerCapExtAttr::get(
      needs.getVersion(), llvm::to_vector(needs.getCapabilities()), extensions,
      module.getContext()));
  SmallVector<uint32_t, 0> words;
  spirv::SerializationOptions options;
  options.emitDebugInfo = lineInfo;
  if (failed(spirv::serialize(module, words, options)))
    return failure();
  bool usesLanes = llvm::is_contained(needs.getCapabilities(),
                                      spirv::Capability::GroupNonUniformBallot);

  SmallVector<uint32_t, 0> result(
      ArrayRef(words).take_front(spirv::kHeaderWordCount));
  auto append = [&](Opcode opcode, ArrayRef<uint32_t> operands) {
    result.push_back(spirv::getPrefixedOpcode(operands.size() + 1, opcode));
    llvm::append_range(result, operands);
  };
  bool lacksExtension = usesLanes;
  for (ArrayRef<uint32_t> rest =
           ArrayRef(words).drop_front(spirv::kHeaderWordCount);
       !rest.empty(); rest = rest.drop_front(rest.front() >> 16)) {
    auto opcode = static_cast<Opcode>(rest.front() & 0xffff);
    ArrayRef<uint32_t> operands = rest.slice(1, (rest.front() >> 16) - 1);
    if (opcode != Opcode::OpCapability &&
        std::exchange(lacksExtension, false)) {
      SmallVector<uint32_t> name;
      spirv::encodeStringLiteralInto(name, "SPV_KHR_maximal_reconvergence");
      append(Opcode::OpExtension, name);
    }
    if (unsigned start = 0; opcode == Opcode::OpExtension &&
                            spirv::decodeStringLiteral(operands, start) ==
                                stringifyExtension(needless))
      continue;
    if (opcode == Opcode::OpAtomicISub)
      append(opAtomicLoad, operands.drop_back());
    else
      append(opcode, operands);
    // Each kernel has one such mode.
    if (usesLanes && opcode == Opcode::OpExecutionMode &&
        operands[1] == uint32_t(spirv::ExecutionMode::LocalSize))
      append(opcode, {operands[0], maximallyReconverges});
  }
  return std::string(reinterpret_cast<const char *>(result.data()),
                     result.size_in_bytes());
}
