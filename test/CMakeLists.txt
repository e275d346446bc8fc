find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(ATOMICX_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_library(MockCuda SHARED EXCLUDE_FROM_ALL Runner/MockCuda.cpp)
set_target_properties(MockCuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

add_custom_target(check-atomicx
  COMMAND ${ATOMICX_LIT} -sv --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS atomicx-compile atomicx-opt atomicx-run MockCuda
  USES_TERMINAL)
