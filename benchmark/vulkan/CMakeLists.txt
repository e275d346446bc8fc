add_executable(vulkan-dispatch dispatch.cpp)
target_link_libraries(vulkan-dispatch PRIVATE AtomicXRuntime)
add_dependencies(vulkan-dispatch AtomicXIncGen)
