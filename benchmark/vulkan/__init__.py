"""The benchmark on a Vulkan device."""
