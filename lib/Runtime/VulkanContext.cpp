//===- VulkanContext.cpp - A Vulkan device and its features ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VulkanContext.h"

#include "atomicx/Target/Target.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using namespace mlir::atomicx;
using llvm::createStringError;

namespace {
/// VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, which is newer than
/// Debian's headers.
struct ReconvergenceFeatures {
  int32_t sType = 1000434000;
  void *pNext = nullptr;
  VkBool32 shaderMaximalReconvergence = VK_FALSE;
};
} // namespace

llvm::Error atomicx::checkVulkan(VkResult result, StringRef step) {
  if (result == VK_SUCCESS)
    return llvm::Error::success();
  return createStringError("Vulkan failed to " + step + " (VkResult " +
                           Twine(int(result)) + ")");
}

/// Calls a function that is first asked how many results it has.
template <typename T, typename Function, typename... Args>
static SmallVector<T, 0> enumerate(Function function, Args... args) {
  uint32_t count = 0;
  function(args..., &count, nullptr);
  SmallVector<T, 0> results(count);
  function(args..., &count, results.data());
  return results;
}

llvm::Error VulkanContext::open() {
  std::string problem;
  auto loader = llvm::sys::DynamicLibrary::getPermanentLibrary("libvulkan.so.1",
                                                               &problem);
  if (!loader.isValid())
    return createStringError("cannot load Vulkan: " + problem);
  getAddress = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      loader.getAddressOfSymbol("vkGetInstanceProcAddr"));

  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_2;
  VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  info.pApplicationInfo = &application;
  if (llvm::Error error = checkVulkan(
          VULKAN(*this, vkCreateInstance)(&info, nullptr, &instance),
          "find a driver"))
    return error;
  if (llvm::Error error = chooseChip())
    return error;
  return createDevice();
}

llvm::Error VulkanContext::chooseChip() {
  auto rank = [](const VkPhysicalDeviceProperties &each) {
    return each.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
               ? 2
               : each.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
  };
  for (VkPhysicalDevice each : enumerate<VkPhysicalDevice>(
           VULKAN(*this, vkEnumeratePhysicalDevices), instance)) {
    VkPhysicalDeviceProperties candidate;
    VULKAN(*this, vkGetPhysicalDeviceProperties)(each, &candidate);
    if (candidate.apiVersion >= VK_API_VERSION_1_2 &&
        (!chip || rank(candidate) > rank(properties))) {
      chip = each;
      properties = candidate;
    }
  }
  if (!chip)
    return createStringError("there is no Vulkan 1.2 device");

  auto families = enumerate<VkQueueFamilyProperties>(
      VULKAN(*this, vkGetPhysicalDeviceQueueFamilyProperties), chip);
  while (queueFamily < families.size() &&
         !(families[queueFamily].queueFlags & VK_QUEUE_COMPUTE_BIT))
    ++queueFamily;
  if (queueFamily == families.size())
    return createStringError(Twine(properties.deviceName) + " cannot compute");
  return llvm::Error::success();
}

llvm::Error VulkanContext::createDevice() {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): an output.
  VkPhysicalDeviceVulkan12Properties details12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan11Properties details11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &details12};
  VkPhysicalDeviceProperties2 details = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &details11};
  VULKAN(*this, vkGetPhysicalDeviceProperties2)(chip, &details);
  // Older versions of Mesa report 0.0.1.
  if (details12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
      VK_API_VERSION_MAJOR(properties.driverVersion) < 26)
    return createStringError("this lavapipe, " + Twine(details12.driverInfo) +
                             ", may end a loop after 65,535 turns, which loses "
                             "updates; use Mesa 26 or later");

  VkPhysicalDeviceVulkan12Features core12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features core11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &core12};
  VkPhysicalDeviceFeatures2 core = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core11};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floats = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR layout = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
  ReconvergenceFeatures reconvergence;

  llvm::StringSet<> offered;
  for (const auto &each : enumerate<VkExtensionProperties>(
           VULKAN(*this, vkEnumerateDeviceExtensionProperties), chip, nullptr))
    offered.insert(each.extensionName);
  SmallVector<const char *> extensions;
  auto want = [&](const char *name, auto &chained) {
    if (!offered.contains(name))
      return;
    extensions.push_back(name);
    chained.pNext = std::exchange(core.pNext, &chained);
  };
  want("VK_EXT_shader_atomic_float", floats);
  want("VK_KHR_workgroup_memory_explicit_layout", layout);
  want("VK_KHR_shader_maximal_reconvergence", reconvergence);
  if (offered.contains("VK_KHR_portability_subset"))
    extensions.push_back("VK_KHR_portability_subset");
  VULKAN(*this, vkGetPhysicalDeviceFeatures2)(chip, &core);

  if (!core.features.shaderInt64 || !core12.vulkanMemoryModelDeviceScope ||
      !details12.shaderSignedZeroInfNanPreserveFloat32 ||
      !details12.shaderRoundingModeRTEFloat32 ||
      properties.limits.maxComputeSharedMemorySize < 32768)
    return createStringError(
        Twine(properties.deviceName) +
        " lacks shaderInt64, vulkanMemoryModelDeviceScope, "
        "shaderSignedZeroInfNanPreserveFloat32, shaderRoundingModeRTEFloat32 "
        "or 32 KiB of workgroup memory");
  constexpr VkFlags laneOps =
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  for (auto [bit, isThere] : std::initializer_list<std::pair<unsigned, bool>>{
           {feature::int64Atomics, core12.shaderBufferInt64Atomics &&
                                       core12.shaderSharedInt64Atomics &&
                                       layout.workgroupMemoryExplicitLayout},
           {feature::floatAdd, floats.shaderBufferFloat32AtomicAdd &&
                                   floats.shaderSharedFloat32AtomicAdd &&
                                   layout.workgroupMemoryExplicitLayout},
           {feature::cpu, properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU},
           {feature::f64, core.features.shaderFloat64 &&
                              details12.shaderRoundingModeRTEFloat64 &&
                              details12.shaderSignedZeroInfNanPreserveFloat64},
           {feature::narrowStorage,
            core12.storageBuffer8BitAccess && core11.storageBuffer16BitAccess},
           {feature::subgroups,
            (details11.subgroupSupportedOperations & laneOps) == laneOps &&
                reconvergence.shaderMaximalReconvergence}})
    features |= isThere ? bit : 0;

  // Everything that the device has is enabled, but for this, which costs time.
  core.features.robustBufferAccess = VK_FALSE;
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   nullptr,
                                   0,
                                   queueFamily,
                                   1,
                                   &priority};
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &core, 0, 1,
                             &queue};
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  return checkVulkan(
      VULKAN(*this, vkCreateDevice)(chip, &info, nullptr, &device),
      "open the device");
}
