add_library(longstride STATIC
  copy/bytes.cpp
  copy/route.cpp
  exp/exp.cpp
  gemm/gemm.cpp
  gemm/selected.cpp
  sparse/groups.cpp
  sparse/inspect.cpp
  sparse/transpose.cpp
  spgemm/spgemm.cpp
  triangular/analysis.cpp
  triangular/solve.cpp
)
longstride_add_host_code(longstride
  arch/host/instruction_set.cpp
  copy/host/copy.cpp
  copy/host/fill.cpp
  core/array.cpp
  core/host_memory.cpp
  core/overlap.cpp
  elementwise/traversal.cpp
  exp/host/exp.cpp
  gemm/checks.cpp
  gemm/host/gemm.cpp
  sparse/csr.cpp
  sparse/host_csr.cpp
  triangular/host/stages.cpp
)
add_library(Longstride::longstride ALIAS longstride)
target_include_directories(longstride PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_features(longstride PUBLIC cxx_std_20)
target_compile_options(longstride PRIVATE -fno-fast-math)
target_link_libraries(longstride PUBLIC Kokkos::kokkos)
