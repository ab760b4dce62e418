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
  arch/instruction_set.cpp
  copy/host_copy.cpp
  copy/host_fill.cpp
  core/array.cpp
  core/host_memory.cpp
  core/overlap.cpp
  core/traversal.cpp
  exp/host_exp.cpp
  gemm/checks.cpp
  gemm/host_gemm.cpp
  sparse/csr.cpp
  sparse/host_csr.cpp
  triangular/stages.cpp
)
add_library(Longstride::longstride ALIAS longstride)
target_include_directories(longstride PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_features(longstride PUBLIC cxx_std_20)
target_compile_options(longstride PRIVATE -fno-fast-math)
target_link_libraries(longstride PUBLIC Kokkos::kokkos)
