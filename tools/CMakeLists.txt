foreach(tool IN ITEMS atomicx-compile atomicx-opt atomicx-run)
  add_executable(${tool} ${tool}.cpp)
  target_link_libraries(${tool} PRIVATE AtomicXTools)
  atomicx_export(${tool})
endforeach()

# With it, a large module compiles a quarter faster.
find_package(mimalloc 2 CONFIG QUIET)
if(mimalloc_FOUND)
  target_link_libraries(atomicx-compile PRIVATE mimalloc)
  target_link_libraries(atomicx-opt PRIVATE mimalloc)
endif()

add_library(AtomicXPlugin MODULE Plugin.cpp)
target_link_libraries(AtomicXPlugin PRIVATE AtomicXPipelines)
target_compile_definitions(AtomicXPlugin PRIVATE ATOMICX_VERSION="${PROJECT_VERSION}")
set_target_properties(AtomicXPlugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
atomicx_export(AtomicXPlugin)

# The tools look beside themselves first, so no PATH needs setting.
find_program(ATOMICX_PTXAS ptxas DOC "NVIDIA's assembler")
if(ATOMICX_PTXAS)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${ATOMICX_PTXAS} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ptxas SYMBOLIC)
endif()

# A runner for machines without LLVM, which scripts/bundle takes along.
add_executable(atomicx-run-static EXCLUDE_FROM_ALL atomicx-run.cpp)
target_link_libraries(atomicx-run-static PRIVATE AtomicXTools)
target_link_options(atomicx-run-static PRIVATE -s LINKER:--gc-sections)
set_target_properties(atomicx-run-static PROPERTIES ATOMICX_STATIC ON)
