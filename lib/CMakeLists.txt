add_library(AtomicXUpstream INTERFACE)
# A program with the property ATOMICX_STATIC gets upstream's archives instead of
# its shared libraries. They are listed by path because their targets, as
# packaged, depend on the shared ones.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a
  ${LLVM_LIBRARY_DIR}/libPolly*.a)
list(FILTER archives EXCLUDE REGEX "Test|CAPI")
set(static "$<BOOL:$<TARGET_PROPERTY:ATOMICX_STATIC>>")
target_link_libraries(AtomicXUpstream INTERFACE
  "$<$<NOT:${static}>:MLIR;LLVM>"
  "$<BUILD_INTERFACE:$<${static}:${archives};-l:libz.a;-l:libzstd.a>>")
set(installed_includes
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>" ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_include_directories(AtomicXUpstream INTERFACE ${installed_includes})
target_compile_features(AtomicXUpstream INTERFACE cxx_std_17)
atomicx_export(AtomicXUpstream)

file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(AtomicXPrecompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(AtomicXPrecompiled PRIVATE ../cmake/Precompiled.h)
atomicx_configure_target(AtomicXPrecompiled)

add_atomicx_library(AtomicXDialect
  Dialect/AtomicXDialect.cpp
  Dialect/AtomicXOps.cpp
  Dialect/Canonicalize.cpp
  Dialect/Properties.cpp
  Dialect/ScatterOps.cpp
)

add_atomicx_library(AtomicXTarget
  Target/AMD.cpp
  Target/Host.cpp
  Target/Metal.cpp
  Target/NVIDIA.cpp
  Target/SPIRV.cpp
  Target/Target.cpp
  LINK_LIBS AtomicXDialect
)

add_atomicx_library(AtomicXTransforms
  Transforms/AttachTarget.cpp
  Transforms/AvoidFolds.cpp
  Transforms/CheckKernels.cpp
  Transforms/Combine/Combine.cpp
  Transforms/Combine/Contribution.cpp
  Transforms/Combine/Deferral.cpp
  Transforms/Combine/Indices.cpp
  Transforms/Combine/Lanes.cpp
  Transforms/Combine/Neighbors.cpp
  Transforms/Combine/Plan.cpp
  Transforms/Combine/Registers.cpp
  Transforms/Combine/Subgroup.cpp
  Transforms/Combine/Table.cpp
  Transforms/Division.cpp
  Transforms/Emitter.cpp
  Transforms/ExpandCollectives.cpp
  Transforms/Flatten/Buffers.cpp
  Transforms/Flatten/Flatten.cpp
  Transforms/Flatten/Ordering.cpp
  Transforms/Flatten/Scalars.cpp
  Transforms/FoldViews.cpp
  Transforms/Hoist.cpp
  Transforms/HoistAllocations.cpp
  Transforms/Import.cpp
  Transforms/InlineIntoKernels.cpp
  Transforms/Kinds.cpp
  Transforms/Legalize/Expander.cpp
  Transforms/Legalize/Legalize.cpp
  Transforms/Legalize/Padding.cpp
  Transforms/Legalize/Words.cpp
  Transforms/Math/ExpandMath.cpp
  Transforms/Math/Functions.cpp
  Transforms/Math/NarrowFloats.cpp
  Transforms/Math/Trigonometry.cpp
  Transforms/Memory.cpp
  Transforms/RuntimeChecks.cpp
  Transforms/Schedule/Bufferize.cpp
  Transforms/Schedule/Building.cpp
  Transforms/Schedule/ChooseForHost.cpp
  Transforms/Schedule/Device.cpp
  Transforms/Schedule/FoldRows.cpp
  Transforms/Schedule/FoldScalars.cpp
  Transforms/Schedule/Host.cpp
  Transforms/Schedule/InPlace.cpp
  Transforms/Schedule/Owners.cpp
  Transforms/Schedule/Partials.cpp
  Transforms/Schedule/PrivateCopies.cpp
  Transforms/Schedule/Region.cpp
  Transforms/Schedule/Schedule.cpp
  Transforms/Schedule/Traverse.cpp
  Transforms/Schedule/Vectorizer.cpp
  Transforms/Simplify.cpp
  Transforms/Strategy.cpp
  Transforms/Views.cpp
  LINK_LIBS AtomicXTarget
)

add_atomicx_library(AtomicXToLLVMCommon
  Conversion/Common/Code.cpp
  Conversion/Common/Patterns.cpp
  LINK_LIBS AtomicXTarget
)

add_atomicx_library(AtomicXToNVVM
  Conversion/NVVM/AtomicXToNVVM.cpp
  Conversion/NVVM/KernelsToNVVM.cpp
  Conversion/NVVM/PTX.cpp
  LINK_LIBS AtomicXToLLVMCommon
)

add_atomicx_library(AtomicXToROCDL
  Conversion/ROCDL/AtomicXToROCDL.cpp
  Conversion/ROCDL/KernelsToROCDL.cpp
  LINK_LIBS AtomicXToLLVMCommon
)

add_atomicx_library(AtomicXToLLVM
  Backends/Host/CallOuts.cpp
  Conversion/LLVM/AtomicXToLLVM.cpp
  Conversion/LLVM/KernelsToLLVM.cpp
  LINK_LIBS AtomicXToLLVMCommon AtomicXTransforms
)

add_atomicx_library(AtomicXToSPIRV
  Conversion/SPIRV/AtomicXToSPIRV.cpp
  Conversion/SPIRV/Interface.cpp
  Conversion/SPIRV/Patterns.cpp
  LINK_LIBS AtomicXToLLVMCommon AtomicXTransforms
)

add_atomicx_library(AtomicXToAIR
  Conversion/AIR/AtomicXToAIR.cpp
  Conversion/AIR/Patterns.cpp
  LINK_LIBS AtomicXToLLVMCommon AtomicXTransforms
)

add_atomicx_library(AtomicXPipelines
  Pipelines/Compiler.cpp
  Pipelines/ExternalTool.cpp
  Pipelines/HostSupport.cpp
  Pipelines/Lower.cpp
  Pipelines/Metal/AIRText.cpp
  Pipelines/Metal/Metallib.cpp
  Pipelines/Metal/TargetAttr.cpp
  Pipelines/Pipeline.cpp
  Pipelines/Registration.cpp
  Pipelines/Source.cpp
  Pipelines/SPIRVBinary.cpp
  Pipelines/Unit.cpp
  LINK_LIBS AtomicXToAIR AtomicXToLLVM AtomicXToNVVM AtomicXToROCDL AtomicXToSPIRV
)

set_property(SOURCE Pipelines/ExternalTool.cpp PROPERTY COMPILE_DEFINITIONS
  ATOMICX_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

find_package(Threads REQUIRED)
add_library(AtomicXHostLaunch STATIC Runtime/HostLaunch.c Runtime/HostScatter.c)
target_link_libraries(AtomicXHostLaunch PUBLIC Threads::Threads -l:libgomp.so.1)
target_include_directories(AtomicXHostLaunch INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
atomicx_export(AtomicXHostLaunch)

# By its path, so that users of the other libraries need not find Boost.
get_target_property(boost_context Boost::context LOCATION)
add_atomicx_library(AtomicXRuntime
  Runtime/Arguments.cpp
  Runtime/Array.cpp
  Runtime/ArrayScatter.cpp
  Runtime/ArrayScatterModule.cpp
  Runtime/Call.cpp
  Runtime/DeviceCall.cpp
  Runtime/Faults.cpp
  Runtime/Forks.cpp
  Runtime/GPUs.cpp
  Runtime/Host.cpp
  Runtime/Launch.cpp
  Runtime/Numbers.cpp
  Runtime/OpenCL.cpp
  Runtime/Program.cpp
  Runtime/Signature.cpp
  Runtime/Simulator/AIR.cpp
  Runtime/Simulator/AMDGPU.cpp
  Runtime/Simulator/Atomics.cpp
  Runtime/Simulator/Instrumenter.cpp
  Runtime/Simulator/Launcher.cpp
  Runtime/Simulator/Machine.cpp
  Runtime/Simulator/Memory.cpp
  Runtime/Simulator/NVPTX.cpp
  Runtime/Simulator/Retarget.cpp
  Runtime/Simulator/Simulator.cpp
  Runtime/StreamErrors.cpp
  Runtime/Vulkan.cpp
  Runtime/VulkanContext.cpp
  LINK_LIBS AtomicXHostLaunch AtomicXPipelines ${boost_context}
)
# Only the headers: the loaders are found at run time.
find_path(ATOMICX_VULKAN_INCLUDE_DIR vulkan/vulkan.h REQUIRED)
find_path(ATOMICX_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
target_include_directories(AtomicXRuntime SYSTEM PRIVATE ${Boost_INCLUDE_DIRS}
  ${ATOMICX_OPENCL_INCLUDE_DIR} ${ATOMICX_VULKAN_INCLUDE_DIR})

add_atomicx_library(AtomicXCAPI
  CAPI/Dialect.cpp
  CAPI/Program.cpp
  CAPI/Recovery.cpp
  CAPI/Scatter.cpp
  LINK_LIBS AtomicXRuntime
)

add_atomicx_library(AtomicXTools
  Tools/Compile.cpp
  Tools/Driver.cpp
  Tools/Npy.cpp
  Tools/Opt.cpp
  Tools/Run.cpp
  LINK_LIBS AtomicXRuntime
)
set_property(SOURCE Tools/Driver.cpp PROPERTY COMPILE_DEFINITIONS
  ATOMICX_VERSION="${PROJECT_VERSION}")

# A driver has an LLVM of its own, which would bind to the templates of ours if
# a program exported them.
get_directory_property(hidden BUILDSYSTEM_TARGETS)
list(TRANSFORM hidden REPLACE .+ "LINKER:--exclude-libs=lib\\0.a")
target_link_options(AtomicXRuntime INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${hidden}>")

add_atomicx_c_library(AtomicXC)
target_include_directories(AtomicXC INTERFACE ${installed_includes})
atomicx_export(AtomicXC)
