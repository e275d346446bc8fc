//===- VulkanContext.h - A Vulkan device and its features -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_VULKANCONTEXT_H
#define ATOMICX_LIB_RUNTIME_VULKANCONTEXT_H

#include "atomicx/Runtime/Launch.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

/// The Vulkan function `name` of `context`.
#define VULKAN(context, name) (context).find<PFN_##name>(#name)

namespace mlir::atomicx {

struct VulkanContext {
  VulkanContext() = default;
  VulkanContext(const VulkanContext &) = delete;

  /// Opens the best device, with every feature that atomicx can use.
  llvm::Error open();

  template <typename Function>
  Function find(const char *name) const {
    return reinterpret_cast<Function>(getAddress(instance, name));
  }

  PFN_vkGetInstanceProcAddr getAddress = nullptr;
  VkInstance instance = {};
  VkPhysicalDevice chip = {};
  VkDevice device = {};
  VkPhysicalDeviceProperties properties = {};
  uint32_t queueFamily = 0;
  unsigned features = 0;

private:
  llvm::Error chooseChip();
  llvm::Error createDevice();
};

llvm::Error checkVulkan(VkResult result, StringRef step);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_VULKANCONTEXT_H
