find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.15 CONFIG REQUIRED)
include(AddMLIRPython)

set(MLIR_PYTHON_PACKAGE_PREFIX atomicx)
set(MLIR_BINDINGS_PYTHON_NB_DOMAIN atomicx)
set(LLVM_INSTALL_TOOLCHAIN_ONLY ON)
set(package ${PROJECT_BINARY_DIR}/python_packages/atomicx)
set(CMAKE_INSTALL_RPATH $ORIGIN)
add_compile_definitions(MLIR_PYTHON_PACKAGE_PREFIX=atomicx.)
if(NOT TARGET MLIRPythonSources)
  include(MLIRBindings)
endif()

declare_mlir_python_sources(AtomicXPythonSources
  ROOT_DIR ${CMAKE_CURRENT_SOURCE_DIR}/atomicx
  SOURCES
    __init__.py
    _arrays.py
    _compiler.py
    _errors.py
    _mlir_libs/_atomicx.pyi
    _mlir_libs/_site_initialize_0.py
    _scatter.py
    py.typed
)
declare_mlir_dialect_python_bindings(
  ADD_TO_PARENT AtomicXPythonSources
  ROOT_DIR ${CMAKE_CURRENT_SOURCE_DIR}/atomicx
  TD_FILE dialects/AtomicXOps.td
  SOURCES dialects/atomicx.py
  DIALECT_NAME atomicx
  GEN_ENUM_BINDINGS
)
declare_mlir_python_extension(AtomicXPythonExtension
  MODULE_NAME _atomicx
  ADD_TO_PARENT AtomicXPythonSources
  SOURCES Builder.cpp Module.cpp Operands.cpp Program.cpp Scatter.cpp
  PRIVATE_LINK_LIBS LLVMSupport
)

# One library has the whole C API, so that every module sees the same MLIR.
add_atomicx_c_library(AtomicXPythonCAPI)
set_target_properties(AtomicXPythonCAPI PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package}/_mlir_libs)
if(ATOMICX_SELF_CONTAINED)
  add_subdirectory(wheel)
else()
  list(APPEND CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  set_property(TARGET AtomicXPythonCAPI PROPERTY INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  # Beside the shared LLVM, a second copy of its options would clash.
  set_target_properties(LLVMSupport PROPERTIES
    IMPORTED_LOCATION ${LLVM_LIBRARY_DIR}/libLLVM.so)
  get_target_property(configurations LLVMSupport IMPORTED_CONFIGURATIONS)
  set_target_properties(LLVMSupport PROPERTIES
    IMPORTED_LOCATION_${configurations} ${LLVM_LIBRARY_DIR}/libLLVM.so
    INTERFACE_LINK_LIBRARIES "")
endif()

set(dialects arith builtin cf complex func gpu math memref scf vector)
list(TRANSFORM dialects PREPEND MLIRPythonSources.Dialects.)
add_mlir_python_modules(AtomicXPython
  ROOT_PREFIX ${package}
  INSTALL_PREFIX atomicx
  DECLARED_SOURCES AtomicXPythonSources MLIRPythonSources.Core ${dialects}
  COMMON_CAPI_LINK_LIBS AtomicXPythonCAPI
)

# The stubs of upstream's own extension.
set(stubs ${package}/_mlir_libs/_mlir)
add_custom_command(OUTPUT ${stubs}/ir.pyi
  COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen --quiet --recursive --include-private
    --import ${package}/_mlir_libs --module _mlir --output-dir ${package}/_mlir_libs
  DEPENDS AtomicXPython.extension._mlir.dso)
add_custom_target(AtomicXPythonPackage ALL DEPENDS ${stubs}/ir.pyi)
add_dependencies(AtomicXPythonPackage AtomicXPython)

foreach(tool IN ITEMS atomicx-compile atomicx-opt atomicx-run)
  add_executable(${tool}.packaged ../tools/${tool}.cpp)
  target_link_libraries(${tool}.packaged PRIVATE AtomicXPythonCAPI)
  set_target_properties(${tool}.packaged PROPERTIES
    OUTPUT_NAME ${tool} RUNTIME_OUTPUT_DIRECTORY ${package}/_mlir_libs)
  add_dependencies(AtomicXPythonPackage ${tool}.packaged)
  install(TARGETS ${tool}.packaged DESTINATION atomicx/_mlir_libs COMPONENT AtomicXPython)
endforeach()
install(TARGETS AtomicXPythonCAPI DESTINATION atomicx/_mlir_libs COMPONENT AtomicXPython)
install(DIRECTORY ${stubs} DESTINATION atomicx/_mlir_libs COMPONENT AtomicXPython
  FILES_MATCHING PATTERN *.pyi)
install(FILES _atomicx_tools.py DESTINATION . COMPONENT AtomicXPython)
if(ATOMICX_SELF_CONTAINED)
  add_dependencies(AtomicXPythonPackage ld.lld llvm-as-14)
endif()
