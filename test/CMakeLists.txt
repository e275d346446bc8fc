find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
find_program(ATOMICX_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
set(ATOMICX_CONFORMANCE_RUNNER atomicx-run CACHE STRING
  "Runs each conformance case: atomicx-run, or atomicx-run-static, which starts faster")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_library(MockGPU SHARED EXCLUDE_FROM_ALL Runner/MockGPU.cpp)
set_target_properties(MockGPU PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)
# Python loads it too, and has no sanitizer's run time.
target_compile_options(MockGPU PRIVATE -fno-sanitize=all)

add_custom_command(TARGET MockGPU POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 mock/libamdhip64.so)

# For scripts/lint, which alone needs Clang's headers. It runs too briefly to
# be worth optimising.
add_library(TidyScope MODULE EXCLUDE_FROM_ALL ../cmake/TidyScope.cpp)
target_compile_options(TidyScope PRIVATE -O0)
set_target_properties(TidyScope PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_custom_target(check-atomicx
  COMMAND ${ATOMICX_LIT} -sv --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS atomicx-compile atomicx-opt atomicx-run AtomicXC AtomicXPlugin MockGPU
    ${ATOMICX_CONFORMANCE_RUNNER}
  USES_TERMINAL)
if(ATOMICX_ENABLE_PYTHON)
  add_dependencies(check-atomicx AtomicXPythonPackage)
endif()
