# What the package needs to work on a machine without LLVM.

set_target_properties(AtomicXPythonCAPI PROPERTIES ATOMICX_STATIC ON)
target_link_options(AtomicXPythonCAPI PRIVATE -fuse-ld=lld LINKER:--icf=all LINKER:--no-undefined)
set_property(TARGET LLVMSupport PROPERTY INTERFACE_LINK_LIBRARIES "LLVMDemangle;-l:libz.a;-l:libzstd.a")

# lld asks for every back end, which would double the size.
set(unused ${LLVM_ALL_TARGETS} ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_DUPLICATES unused)
list(REMOVE_ITEM unused AArch64 AMDGPU NVPTX X86)
foreach(backend IN LISTS unused)
  foreach(part IN ITEMS AsmParser AsmPrinter Target TargetInfo TargetMC)
    string(APPEND stubs "void LLVMInitialize${backend}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT NoBackends.c CONTENT "${stubs}")
add_library(AtomicXWheelParts OBJECT Linker.cpp ${CMAKE_CURRENT_BINARY_DIR}/NoBackends.c)
target_link_libraries(AtomicXPythonCAPI PRIVATE AtomicXWheelParts
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a)

add_executable(ld.lld ld.lld.cpp)
target_link_libraries(ld.lld PRIVATE AtomicXPythonCAPI)

find_program(ATOMICX_LLVM_CONFIG_14 llvm-config-14 REQUIRED)
execute_process(COMMAND ${ATOMICX_LLVM_CONFIG_14} --includedir
  OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${ATOMICX_LLVM_CONFIG_14} --link-static --libfiles asmparser bitwriter
  OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE)
separate_arguments(archives)
add_executable(llvm-as-14 llvm-as-14.cpp)
set_property(TARGET llvm-as-14 PROPERTY INCLUDE_DIRECTORIES ${headers})
target_link_libraries(llvm-as-14 PRIVATE ${archives} -l:libz.a -l:libtinfo.a)
target_link_options(llvm-as-14 PRIVATE LINKER:--gc-sections)

# Where another package has loaded its own, the loader takes that one instead.
find_library(ATOMICX_GOMP libgomp.so.1 REQUIRED)
file(REAL_PATH ${ATOMICX_GOMP} gomp)
install(FILES ${gomp} RENAME libgomp.so.1 DESTINATION atomicx/_mlir_libs COMPONENT AtomicXPython)
install(TARGETS ld.lld llvm-as-14 DESTINATION atomicx/_mlir_libs COMPONENT AtomicXPython)
