add_atomicx_tool(vulkan-dispatch dispatch.cpp LINK_LIBS AtomicXRuntime)
