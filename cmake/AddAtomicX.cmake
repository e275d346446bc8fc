# Gives a target the project's flags and its precompiled header, without which
# each file spends ten seconds on MLIR's.
function(atomicx_configure_target name)
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter)
  add_dependencies(${name} AtomicXIncGen)
  if(NOT name STREQUAL "AtomicXPrecompiled")
    target_precompile_headers(${name} REUSE_FROM AtomicXPrecompiled)
  endif()
endfunction()

# Installs AtomicX<Name>, which find_package then has as AtomicX::<Name>.
function(atomicx_export name)
  string(REGEX REPLACE ^AtomicX "" short ${name})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${short})
  install(TARGETS ${name} EXPORT AtomicXTargets COMPONENT AtomicX
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT AtomicX)
endfunction()

# add_atomicx_library(<name> <source>... [LINK_LIBS <library>...])
function(add_atomicx_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} AtomicXUpstream)
  atomicx_configure_target(${name})
  atomicx_export(${name})
endfunction()

# A shared library with our C API and the core of upstream's, and nothing of C++.
function(add_atomicx_c_library name)
  set(upstream Debug Func GPU Interfaces IR RegisterEverything Transforms)
  list(TRANSFORM upstream REPLACE .+ ${LLVM_LIBRARY_DIR}/libMLIRCAPI\\0.a)
  file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
  add_library(${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp)
  target_link_libraries(${name} PRIVATE
    "$<BUILD_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,${upstream},AtomicXCAPI,AtomicXTools>>")
  target_link_options(${name} PRIVATE LINKER:--gc-sections
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/CAPI/exports.map)
endfunction()
