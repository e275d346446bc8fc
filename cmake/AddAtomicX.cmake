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

# add_atomicx_library(<name> <source>... [LINK_LIBS <library>...])
function(add_atomicx_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} AtomicXUpstream)
  atomicx_configure_target(${name})
endfunction()
