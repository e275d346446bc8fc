//===- Vulkan.cpp - Run SPIR-V on a Vulkan device -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Vulkan.h"

#include "VulkanContext.h"
#include "atomicx/Target/Target.h"

#include <chrono>

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct Pipeline {
  VkDescriptorSetLayout setLayout;
  VkPipelineLayout layout;
  VkPipeline handle;
};

/// Owns the objects of a kernel or of one dispatch. After the first failure its
/// steps do nothing.
class Dispatch {
public:
  explicit Dispatch(const VulkanContext &context)
      : context(context), device(context.device) {}
  ~Dispatch() {
    for (auto &undo : llvm::reverse(cleanups))
      undo();
  }

  llvm::Expected<Pipeline> compile(StringRef spirv, const Launch &launch);
  llvm::Expected<double> run(const Pipeline &pipeline, Launch &launch);

private:
  template <typename Function, typename... Args>
  void step(StringRef what, Function function, Args... args) {
    if (result == VK_SUCCESS) {
      result = function(args...);
      failedStep = what;
    }
  }

  template <typename Handle, typename Info>
  Handle create(StringRef what,
                VkResult (*make)(VkDevice, const Info *,
                                 const VkAllocationCallbacks *, Handle *),
                void (*destroy)(VkDevice, Handle,
                                const VkAllocationCallbacks *),
                const Info &info) {
    Handle handle = {};
    step(what, make, device, &info, nullptr, &handle);
    cleanups.emplace_back(
        [this, destroy, handle] { destroy(device, handle, nullptr); });
    return handle;
  }

  std::pair<VkBuffer, VkDeviceMemory> allocate(size_t size,
                                               VkMemoryPropertyFlags wanted);
  /// Returns the commands that bind the pipeline and the buffers.
  std::function<void(VkCommandBuffer)> prepare(const Pipeline &pipeline,
                                               ArrayRef<VkBuffer> buffers);
  /// Runs the commands after all earlier ones, and returns the seconds they
  /// took.
  double submit(function_ref<void(VkCommandBuffer)> record);

  const VulkanContext &context;
  VkDevice device;
  VkResult result = VK_SUCCESS;
  StringRef failedStep;
  SmallVector<std::function<void()>> cleanups;
};

#define CREATE(Name, ...)                                                      \
  create("create a " #Name, VULKAN(context, vkCreate##Name),                   \
         VULKAN(context, vkDestroy##Name), Vk##Name##CreateInfo{__VA_ARGS__})

struct Kernel : VulkanKernel {
  explicit Kernel(const VulkanContext &context)
      : context(context), owner(context) {}

  llvm::Expected<double> time(Launch &launch) override {
    // A queue takes one thread at a time.
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    return Dispatch(context).run(pipeline, launch);
  }

  const VulkanContext &context;
  Dispatch owner;
  Pipeline pipeline = {};
};

struct Device : VulkanDevice {
  StringRef getName() const override { return context.properties.deviceName; }
  unsigned getFeatures() const override { return context.features; }

  llvm::Expected<std::unique_ptr<VulkanKernel>>
  load(StringRef spirv, const Launch &launch) override {
    auto kernel = std::make_unique<Kernel>(context);
    if (llvm::Error error =
            kernel->owner.compile(spirv, launch).moveInto(kernel->pipeline))
      return error;
    return kernel;
  }

  VulkanContext context;
};
} // namespace

std::pair<VkBuffer, VkDeviceMemory>
Dispatch::allocate(size_t size, VkMemoryPropertyFlags wanted) {
  VkBuffer buffer = CREATE(
      Buffer, VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
          VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  if (result != VK_SUCCESS)
    return {};
  VkMemoryRequirements needs;
  VULKAN(context, vkGetBufferMemoryRequirements)(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  VULKAN(context, vkGetPhysicalDeviceMemoryProperties)(context.chip, &kinds);
  // The specification promises a device-local kind, and a coherent one.
  uint32_t kind = 0;
  while (!(needs.memoryTypeBits >> kind & 1) ||
         (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted)
    ++kind;
  VkDeviceMemory memory =
      create("allocate memory", VULKAN(context, vkAllocateMemory),
             VULKAN(context, vkFreeMemory),
             VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  nullptr, needs.size, kind});
  step("bind memory", VULKAN(context, vkBindBufferMemory), device, buffer,
       memory, 0);
  return {buffer, memory};
}

static constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

static llvm::Error checkLimits(const VkPhysicalDeviceLimits &limits,
                               const Launch &launch) {
  for (unsigned dim : llvm::seq(3U))
    if (launch.grid[dim] > limits.maxComputeWorkGroupCount[dim] ||
        launch.block[dim] > limits.maxComputeWorkGroupSize[dim] ||
        llvm::product_of(launch.block) > limits.maxComputeWorkGroupInvocations)
      return llvm::createStringError(
          "the device takes a grid of up to " +
          Twine(limits.maxComputeWorkGroupCount[dim]) +
          " and a block of up to " +
          Twine(limits.maxComputeWorkGroupSize[dim]) + " in " +
          Twine("xyz"[dim]) + ", and " +
          Twine(limits.maxComputeWorkGroupInvocations) + " threads in a block");
  if (launch.buffers.size() >= limits.maxPerStageDescriptorStorageBuffers)
    return llvm::createStringError(
        "the device takes up to " +
        Twine(limits.maxPerStageDescriptorStorageBuffers - 1) + " memrefs");
  for (const Buffer &buffer : launch.buffers)
    if (llvm::alignTo(buffer.bytes.size(), 8) > limits.maxStorageBufferRange)
      return llvm::createStringError(buffer.name + " has more than the " +
                                     Twine(limits.maxStorageBufferRange) +
                                     " bytes that the device can bind");
  return llvm::Error::success();
}

llvm::Expected<Pipeline> Dispatch::compile(StringRef spirv,
                                           const Launch &launch) {
  if (llvm::Error error = checkLimits(context.properties.limits, launch))
    return error;
  uint32_t count = launch.buffers.size() + 1;
  SmallVector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t binding : llvm::seq(count))
    bindings.push_back({binding, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  VkDescriptorSetLayout setLayout = CREATE(
      DescriptorSetLayout, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      nullptr, 0, count, bindings.data());
  VkPipelineLayout layout =
      CREATE(PipelineLayout, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
             nullptr, 0, 1, &setLayout);

  std::vector<uint32_t> words(spirv.size() / 4);
  std::memcpy(words.data(), spirv.data(), spirv.size());
  VkPipelineShaderStageCreateInfo stage = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      nullptr,
      0,
      VK_SHADER_STAGE_COMPUTE_BIT,
      CREATE(ShaderModule, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
             0, spirv.size(), words.data()),
      launch.kernel.c_str()};
  VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage,
      layout};
  VkPipeline pipeline = {};
  step("compile the kernel", VULKAN(context, vkCreateComputePipelines), device,
       VkPipelineCache(), 1, &info, nullptr, &pipeline);
  cleanups.emplace_back([this, pipeline] {
    VULKAN(context, vkDestroyPipeline)(device, pipeline, nullptr);
  });

  if (llvm::Error error = checkVulkan(result, failedStep))
    return error;
  return Pipeline{setLayout, layout, pipeline};
}

std::function<void(VkCommandBuffer)>
Dispatch::prepare(const Pipeline &pipeline, ArrayRef<VkBuffer> buffers) {
  uint32_t count = buffers.size();
  VkDescriptorPoolSize size = {storage, count};
  VkDescriptorSetAllocateInfo request = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      CREATE(DescriptorPool, VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
             nullptr, 0, 1, 1, &size),
      1, &pipeline.setLayout};
  VkDescriptorSet set = {};
  step("allocate descriptors", VULKAN(context, vkAllocateDescriptorSets),
       device, &request, &set);
  for (uint32_t binding = 0; binding < count && result == VK_SUCCESS;
       ++binding) {
    VkDescriptorBufferInfo range = {buffers[binding], 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  nullptr,
                                  set,
                                  binding,
                                  0,
                                  1,
                                  storage,
                                  nullptr,
                                  &range};
    VULKAN(context, vkUpdateDescriptorSets)(device, 1, &write, 0, nullptr);
  }
  return [this, pipeline, set](VkCommandBuffer commands) {
    VULKAN(context, vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                       pipeline.handle);
    VULKAN(context,
           vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                    pipeline.layout, 0, 1, &set, 0, nullptr);
  };
}

double Dispatch::submit(function_ref<void(VkCommandBuffer)> record) {
  VkCommandBufferAllocateInfo request = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
      CREATE(CommandPool, VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
             0, context.queueFamily),
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = {};
  VkCommandBufferBeginInfo begin = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  step("allocate commands", VULKAN(context, vkAllocateCommandBuffers), device,
       &request, &commands);
  step("record commands", VULKAN(context, vkBeginCommandBuffer), commands,
       &begin);
  if (result != VK_SUCCESS)
    return 0;
  record(commands);
  VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
          VK_ACCESS_HOST_READ_BIT};
  VULKAN(context, vkCmdPipelineBarrier)(
      commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
      &barrier, 0, nullptr, 0, nullptr);
  step("record commands", VULKAN(context, vkEndCommandBuffer), commands);

  VkQueue queue = {};
  VULKAN(context, vkGetDeviceQueue)(device, context.queueFamily, 0, &queue);
  VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO};
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  auto start = std::chrono::steady_clock::now();
  step("submit commands", VULKAN(context, vkQueueSubmit), queue, 1, &info,
       VkFence());
  step("run the kernel", VULKAN(context, vkQueueWaitIdle), queue);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

llvm::Expected<double> Dispatch::run(const Pipeline &pipeline, Launch &launch) {
  if (llvm::Error error = checkLimits(context.properties.limits, launch))
    return error;
  std::string numbers = launch.getNumbers();
  SmallVector<std::string *> contents = {&numbers};
  for (Buffer &buffer : launch.buffers)
    contents.push_back(&buffer.bytes);

  SmallVector<VkBuffer> buffers;
  SmallVector<VkBufferCopy> uploads;
  size_t total = 0;
  for (std::string *bytes : contents) {
    size_t size = llvm::alignTo(std::max<size_t>(bytes->size(), 1), 8);
    buffers.push_back(
        allocate(size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).first);
    uploads.push_back({std::exchange(total, total + size), 0, size});
  }
  auto staging = allocate(total, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                     VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  void *mapped = nullptr;
  step("map memory", VULKAN(context, vkMapMemory), device, staging.second, 0,
       VK_WHOLE_SIZE, 0, &mapped);
  auto bind = prepare(pipeline, buffers);

  submit([&](VkCommandBuffer commands) {
    for (auto [bytes, buffer, upload] :
         llvm::zip_equal(contents, buffers, uploads)) {
      llvm::copy(*bytes, static_cast<char *>(mapped) + upload.srcOffset);
      VULKAN(context, vkCmdCopyBuffer)(commands, staging.first, buffer, 1,
                                       &upload);
    }
    // Some drivers compile at the first dispatch.
    bind(commands);
    VULKAN(context, vkCmdDispatch)(commands, 0, 0, 0);
  });
  double seconds = submit([&](VkCommandBuffer commands) {
    bind(commands);
    VULKAN(context, vkCmdDispatch)(commands, launch.grid[0], launch.grid[1],
                                   launch.grid[2]);
  });
  submit([&](VkCommandBuffer commands) {
    for (auto [buffer, upload] : llvm::zip_equal(buffers, uploads)) {
      VkBufferCopy download = {0, upload.srcOffset, upload.size};
      VULKAN(context, vkCmdCopyBuffer)(commands, buffer, staging.first, 1,
                                       &download);
    }
  });
  if (llvm::Error error = checkVulkan(result, failedStep))
    return error;
  for (auto [bytes, upload] : llvm::zip_equal(contents, uploads))
    std::copy_n(static_cast<char *>(mapped) + upload.srcOffset, bytes->size(),
                bytes->data());
  return seconds;
}

llvm::Expected<VulkanDevice &> VulkanDevice::get() {
  // It is never closed: at exit, a driver's own clean-up may have run first.
  static auto *device = new Device;
  static const std::string problem = toString(device->context.open());
  if (problem.empty())
    return *device;
  return llvm::createStringError(problem);
}
