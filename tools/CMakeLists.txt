add_atomicx_library(AtomicXDriver Driver.cpp LINK_LIBS AtomicXPipelines)

add_atomicx_tool(atomicx-opt atomicx-opt.cpp LINK_LIBS AtomicXPipelines)
add_atomicx_tool(atomicx-compile atomicx-compile.cpp LINK_LIBS AtomicXDriver)
add_atomicx_tool(atomicx-run atomicx-run.cpp
  LINK_LIBS AtomicXDriver AtomicXRuntime)

# atomicx-compile looks beside itself first, so no PATH needs setting.
find_program(ATOMICX_PTXAS ptxas DOC "The ptxas to link into the bin directory")
if(ATOMICX_PTXAS)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${ATOMICX_PTXAS} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ptxas SYMBOLIC)
endif()

# A runner for machines without LLVM, which scripts/bundle takes along.
add_executable(atomicx-run-static EXCLUDE_FROM_ALL)
target_link_libraries(atomicx-run-static PRIVATE atomicx-run.objects)
target_link_options(atomicx-run-static PRIVATE -s LINKER:--gc-sections)
set_target_properties(atomicx-run-static PROPERTIES ATOMICX_STATIC ON)
