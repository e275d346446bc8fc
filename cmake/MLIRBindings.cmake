# Declares upstream's Python sources, MLIRPythonSources.*, where the MLIR that
# was found was installed without them.

set(cache $ENV{XDG_CACHE_HOME})
if(NOT cache)
  set(cache $ENV{HOME}/.cache)
endif()
set(cache ${cache}/atomicx/llvm-${LLVM_PACKAGE_VERSION})
set(ATOMICX_MLIR_SOURCE_DIR "" CACHE PATH
  "The folder mlir of llvm-project, if Debian's sources are not to be used")
set(MLIR_SOURCE_DIR ${ATOMICX_MLIR_SOURCE_DIR})
if(NOT MLIR_SOURCE_DIR)
  set(MLIR_SOURCE_DIR ${cache}/mlir)
  if(NOT EXISTS ${MLIR_SOURCE_DIR})
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/get-mlir-bindings ${cache}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

# After its declarations, upstream's file builds a package of its own.
set(upstream ${CMAKE_CURRENT_BINARY_DIR}/upstream)
file(READ ${MLIR_SOURCE_DIR}/python/CMakeLists.txt text)
string(FIND "${text}" "add_mlir_python_common_capi_library(" end)
string(SUBSTRING "${text}" 0 ${end} text)
file(WRITE ${upstream}/declarations.txt "${text}")
configure_file(${upstream}/declarations.txt ${upstream}/source/CMakeLists.txt COPYONLY)
file(CREATE_LINK ${MLIR_SOURCE_DIR}/python/mlir ${upstream}/source/mlir SYMBOLIC)
foreach(unused IN ITEMS acc_common_td omp_common_td LinalgOdsGen)
  add_custom_target(${unused})
endforeach()
add_subdirectory(${upstream}/source ${upstream}/build EXCLUDE_FROM_ALL)
