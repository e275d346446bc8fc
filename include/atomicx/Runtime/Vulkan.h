//===- Vulkan.h - Run SPIR-V on a Vulkan device -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_VULKAN_H
#define ATOMICX_RUNTIME_VULKAN_H

#include "atomicx/Runtime/Launch.h"

namespace mlir::atomicx {

class VulkanKernel : public Launcher {
public:
  /// Returns the seconds that the dispatch took, without copying.
  virtual llvm::Expected<double> time(Launch &launch) = 0;
  llvm::Error run(Launch &launch) final { return time(launch).takeError(); }
};

/// The machine's best Vulkan device, through a loader found at run time.
class VulkanDevice {
public:
  /// Refuses a device that cannot run the code, or is known to get it wrong.
  static llvm::Expected<VulkanDevice &> get();
  virtual ~VulkanDevice() = default;

  virtual StringRef getName() const = 0;
  /// Those of `feature` that it has.
  virtual unsigned getFeatures() const = 0;

  /// Loads the kernel of `launch` from a module with atomicx's bindings.
  virtual llvm::Expected<std::unique_ptr<VulkanKernel>>
  load(StringRef spirv, const Launch &launch) = 0;
};

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_VULKAN_H
