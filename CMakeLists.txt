cmake_minimum_required(VERSION 3.25)

# pip has no preset, and this is the compiler that the build is fastest with.
if(SKBUILD)
  find_program(CMAKE_C_COMPILER NAMES clang-22 cc)
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()
project(AtomicX VERSION 0.3.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(ATOMICX_INCLUDE_TESTS "Configure the test suite" ON)
option(ATOMICX_ENABLE_PYTHON "Build the Python package" OFF)
option(ATOMICX_SELF_CONTAINED "Put all of LLVM that it needs into that package" OFF)

find_package(MLIR 22.1 REQUIRED CONFIG PATHS /usr/lib/llvm-22/lib/cmake/mlir)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)

list(APPEND CMAKE_MODULE_PATH
  ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/cmake)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddAtomicX)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})

# TableGen reads its search path from the directory's includes.
include_directories(include)
include_directories(SYSTEM
  ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

add_subdirectory(include/atomicx)
add_subdirectory(lib)
add_subdirectory(tools)
if(ATOMICX_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
if(ATOMICX_INCLUDE_TESTS)
  add_subdirectory(benchmark/host)
  add_subdirectory(benchmark/vulkan)
  add_subdirectory(test)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/atomicx)
configure_file(cmake/AtomicXConfig.cmake.in AtomicXConfig.cmake @ONLY)
write_basic_package_version_file(AtomicXConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/AtomicXConfig.cmake ${PROJECT_BINARY_DIR}/AtomicXConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT AtomicX)
install(EXPORT AtomicXTargets NAMESPACE AtomicX:: DESTINATION ${package_dir} COMPONENT AtomicX)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE COMPONENT AtomicX
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
