//===- Launch.cpp - One run of a kernel -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Launch.h"

#include "Device.h"
#include "atomicx/Runtime/Vulkan.h"
#include "atomicx/Target/Target.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

std::vector<void *>
Launch::getParameterPointers(MutableArrayRef<uint64_t> addresses) {
  std::vector<void *> pointers;
  pointers.reserve(parameters.size());
  for (Parameter &parameter : parameters) {
    if (parameter.buffer)
      pointers.push_back(&addresses[*parameter.buffer]);
    else
      pointers.push_back(parameter.bytes.data());
  }
  return pointers;
}

std::vector<Parameter> Launch::getSlots() const {
  std::vector<Parameter> slots;
  for (const Parameter &parameter : parameters) {
    if (parameter.buffer &&
        (slots.empty() || slots.back().buffer != parameter.buffer))
      slots.push_back(parameter);
    for (size_t at = 0; at < parameter.bytes.size(); at += 8)
      slots.emplace_back(Parameter{parameter.bytes.substr(at, 8), std::nullopt})
          .bytes.resize(8);
  }
  return slots;
}

std::string Launch::getNumbers() const {
  std::string numbers;
  for (const Parameter &slot : getSlots())
    numbers += slot.bytes;
  return numbers;
}

/// Those of `feature` that the device of a SPIR-V target has.
static llvm::Expected<unsigned> getDeviceFeatures(const Target &target) {
  if (target.family.backend == Backend::OpenCL)
    return getOpenCLFeatures();
  llvm::Expected<VulkanDevice &> device = VulkanDevice::get();
  if (!device)
    return device.takeError();
  return device->getFeatures();
}

llvm::Expected<const Target &> atomicx::findDeviceTarget(StringRef name) {
  llvm::Expected<const Target &> target = Target::lookup(name);
  if (!target || !target->isSPIRV())
    return target;
  llvm::Expected<unsigned> features = getDeviceFeatures(*target);
  if (!features)
    return features.takeError();
  return target->withFeatures(*features)->adjust(
      name.substr(name.find_first_of("+-")));
}

static LoadResult loadSPIRV(const CompiledModule &compiled,
                            const Launch &launch) {
  const Target &target = compiled.getTarget();
  llvm::Expected<unsigned> features = getDeviceFeatures(target);
  if (!features)
    return features.takeError();
  if (target.group & ~(*features | feature::always | feature::cpu))
    return llvm::createStringError(
        "the device is " + target.withFeatures(*features)->name +
        ", which cannot run code for " + target.name);
  std::string spirv = cantFail(compiled.emitBinary());
  if (target.family.backend == Backend::OpenCL)
    return loadOnOpenCL(spirv, launch);
  return cantFail(VulkanDevice::get()).load(spirv, launch);
}

llvm::Error atomicx::checkLaunch(const Launch &launch, const Target &target) {
  auto check = [&](const Twine &what, uint64_t value, uint64_t limit,
                   uint64_t least = 1) -> llvm::Error {
    if (value < least)
      return llvm::createStringError(what + " must be positive");
    if (value <= limit)
      return llvm::Error::success();
    return llvm::createStringError(
        llvm::formatv("{0} is {1}, but a launch on {2} may have up to {3}",
                      what, value, target.name, limit));
  };
  const Family &limits = target.family;
  for (auto [dim, name] : llvm::enumerate(StringRef("xyz"))) {
    if (llvm::Error error = check("the grid's size in " + Twine(name),
                                  launch.grid[dim], limits.maxGrid[dim]))
      return error;
    if (llvm::Error error = check("the block's size in " + Twine(name),
                                  launch.block[dim], limits.maxBlock[dim]))
      return error;
    if (limits.backend == Backend::AMDGPU)
      if (llvm::Error error =
              check("the number of threads in " + Twine(name),
                    uint64_t(launch.grid[dim]) * launch.block[dim], UINT32_MAX))
        return error;
  }
  if (llvm::Error error = check("the number of threads in a block",
                                llvm::product_of(launch.block, uint64_t(1)),
                                limits.maxBlock[0]))
    return error;
  return check("the dynamic workgroup memory in bytes",
               launch.dynamicWorkgroupMemory, limits.workgroupMemory, 0);
}

LoadResult atomicx::loadOnDevice(const CompiledModule &compiled,
                                 const Launch &launch, bool areIndependent) {
  switch (compiled.getTarget().family.backend) {
  case Backend::NVPTX:
    return loadOnCuda(compiled, launch);
  case Backend::AMDGPU:
    return loadOnHip(compiled, launch);
  case Backend::Host:
    return loadOnHost(compiled, launch, areIndependent);
  case Backend::Vulkan:
  case Backend::OpenCL:
    return loadSPIRV(compiled, launch);
  case Backend::Metal:
    return noDevice("atomicx has no launcher for Metal");
  }
  llvm_unreachable("unknown back end");
}
