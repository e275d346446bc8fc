add_atomicx_library(AtomicXDriver Driver.cpp LINK_LIBS AtomicXPipelines)

add_atomicx_tool(atomicx-opt atomicx-opt.cpp LINK_LIBS AtomicXPipelines)
add_atomicx_tool(atomicx-compile atomicx-compile.cpp LINK_LIBS AtomicXDriver)
add_atomicx_tool(atomicx-run atomicx-run.cpp
  LINK_LIBS AtomicXDriver AtomicXRuntime)

# The tools look beside themselves first, so no PATH needs setting.
find_program(ATOMICX_PTXAS ptxas DOC "NVIDIA's assembler")
find_program(ATOMICX_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} DOC "The linker of an hsaco")
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(program IN ITEMS "${ATOMICX_PTXAS}" "${ATOMICX_LLD}")
  if(program)
    cmake_path(GET program FILENAME name)
    file(CREATE_LINK ${program} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  endif()
endforeach()

# A runner for machines without LLVM, which scripts/bundle takes along.
add_executable(atomicx-run-static EXCLUDE_FROM_ALL)
target_link_libraries(atomicx-run-static PRIVATE atomicx-run.objects)
target_link_options(atomicx-run-static PRIVATE -s LINKER:--gc-sections)
set_target_properties(atomicx-run-static PROPERTIES ATOMICX_STATIC ON)
