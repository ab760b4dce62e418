# Shortens a host build: precompiles the headers that most sources share, and optimizes the small
# tests only lightly. The library, the tool, the sweeps and the benchmarks compile to the same code.
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL" OR NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
  return()
endif()

set(LONGSTRIDE_LIGHT_TARGETS "^longstride_(tests|thread_tests|test_support|kokkos_kernels_tests|hooks_tests|unhooked_tests)"
    CACHE STRING "Regular expression for the targets that a quick build optimizes lightly")

# GCC's -Og takes no longer than its -O0, but clang's is -O1.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(light_optimization -Og)
else()
  set(light_optimization -O0)
endif()

function(precompile_shared_headers target)
  longstride_list_sources(sources ${target})
  list(LENGTH sources count)
  if(count LESS 4)  # Precompiling costs about what three sources save.
    return()
  endif()

  # A precompiled header serves only the options that it was compiled with.
  get_target_property(target_options ${target} COMPILE_OPTIONS)
  foreach(source IN LISTS sources)
    get_source_file_property(options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(options AND NOT options IN_LIST target_options)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()

  set(headers <algorithm> <cmath> <functional> <memory> <span> <sstream> <vector>)
  if(NOT target MATCHES "_host$")
    list(APPEND headers <Kokkos_Core.hpp>)
  endif()
  if(target MATCHES "_tests")
    list(APPEND headers <filesystem> <fstream> <gmock/gmock.h>)
  endif()
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

longstride_list_targets(targets ${PROJECT_SOURCE_DIR})
foreach(target IN LISTS targets)
  if(target MATCHES "${LONGSTRIDE_LIGHT_TARGETS}" AND NOT target MATCHES "unoptimized")
    target_compile_options(${target} PRIVATE ${light_optimization})
  endif()
  precompile_shared_headers(${target})
endforeach()
