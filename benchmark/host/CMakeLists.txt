add_custom_command(OUTPUT kernels.o
  COMMAND atomicx-compile ${CMAKE_CURRENT_SOURCE_DIR}/kernels.mlir --target=cpu -o kernels.o
  DEPENDS atomicx-compile kernels.mlir)

find_package(Threads REQUIRED)
add_executable(host-benchmark EXCLUDE_FROM_ALL main.cpp kernels.o)
target_compile_features(host-benchmark PRIVATE cxx_std_20)
target_compile_options(host-benchmark PRIVATE -O3)
target_link_libraries(host-benchmark PRIVATE Threads::Threads)

add_custom_target(run-host-benchmark COMMAND host-benchmark USES_TERMINAL)
