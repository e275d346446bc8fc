//===- Launch.cpp - One run of a kernel -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Launch.h"

#include "Device.h"
#include "atomicx/Target/Target.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

std::vector<void *>
Launch::getParameterPointers(MutableArrayRef<uint64_t> addresses) {
  std::vector<void *> pointers;
  for (Parameter &parameter : parameters) {
    if (parameter.buffer)
      pointers.push_back(&addresses[*parameter.buffer]);
    else
      pointers.push_back(parameter.bytes.data());
  }
  return pointers;
}

llvm::Error atomicx::checkLaunch(const Launch &launch, const Target &target) {
  auto check = [&](const Twine &what, uint64_t value,
                   uint64_t limit) -> llvm::Error {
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
  }
  if (llvm::Error error = check("the number of threads in a block",
                                llvm::product_of(launch.block, uint64_t(1)),
                                limits.maxBlock[0]))
    return error;
  return check("the dynamic workgroup memory in bytes",
               launch.dynamicWorkgroupMemory, limits.workgroupMemory);
}

llvm::Error atomicx::runOnDevice(const CompiledModule &compiled,
                                 Launch &launch) {
  switch (compiled.getTarget().family.backend) {
  case Backend::NVPTX:
    return runOnCuda(compiled, launch);
  case Backend::AMDGPU:
    return runOnHip(compiled, launch);
  case Backend::Host:
    return runOnHost(compiled, launch);
  }
  llvm_unreachable("unknown back end");
}
