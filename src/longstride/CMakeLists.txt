add_library(longstride STATIC
  add/add.cpp
  assembly/assembly.cpp
  copy/bytes.cpp
  copy/route.cpp
  core/library_pool.cpp
  dense_lu/dense_lu.cpp
  diagonal/diagonal.cpp
  exp/exp.cpp
  gemm/gemm.cpp
  gemm/selected.cpp
  gemm/team/batch/launch.cpp
  gemm/team/gemm.cpp
  sparse/duplicates.cpp
  sparse/groups.cpp
  sparse/inspect.cpp
  spgemm/spgemm.cpp
  spmv/spmv.cpp
  transpose/transpose.cpp
  triangular/analysis/analysis.cpp
  ilu/fill.cpp
  ilu/ilu.cpp
  triangular/solve/solve.cpp
  vector/vector.cpp
)
longstride_add_host_code(longstride
  arch/host/instruction_set.cpp
  copy/host/copy.cpp
  copy/host/fill.cpp
  copy/host/tiles.cpp
  copy/team/permutation.cpp
  copy/team/sheets.cpp
  core/array.cpp
  core/home.cpp
  core/host_memory.cpp
  core/instance_lock.cpp
  core/overlap.cpp
  core/pool.cpp
  dense_lu/host/kernels.cpp
  elementwise/traversal.cpp
  exp/host/exp.cpp
  gemm/checks.cpp
  gemm/host/batch.cpp
  gemm/host/blocking.cpp
  gemm/host/blocks.cpp
  gemm/host/gemm.cpp
  gemm/host/interleaved_loops.cpp
  gemm/host/kernels.cpp
  gemm/host/slab_loops.cpp
  gemm/team/batch/layout.cpp
  gemm/team/batch/plan.cpp
  gemm/team/choice.cpp
  gemm/team/warpgroup/choice.cpp
  sparse/csr.cpp
  sparse/host/scan_pattern.cpp
  sparse/host_csr.cpp
  spgemm/host/long_rows.cpp
  spgemm/host/numeric.cpp
  spgemm/host/symbolic.cpp
  spmv/host/tile_product.cpp
  transpose/host/refresh.cpp
  triangular/host/pipeline.cpp
  triangular/solve/host/side_by_side.cpp
  triangular/analysis/host/stretches.cpp
  triangular/solve/host/vector_rows.cpp
)
longstride_add_warpgroup_code(longstride gemm/team/warpgroup/launch.cpp)
set_source_files_properties(spgemm/host/numeric.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
add_library(Longstride::longstride ALIAS longstride)
target_include_directories(longstride PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_features(longstride PUBLIC cxx_std_20)
target_compile_options(longstride PRIVATE "$<$<COMPILE_LANGUAGE:CXX,HIP>:${longstride_exact_math}>")
if(NOT LONGSTRIDE_OPTIONAL_TRAITS)
  target_compile_definitions(longstride PUBLIC LONGSTRIDE_NO_OPTIONAL_TRAITS)
endif()
if(Kokkos_ENABLE_CUDA)
  # nvcc takes longer over Kokkos' headers than over one of these sources.
  set_target_properties(longstride PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_AFTER_INCLUDE "#undef LONGSTRIDE_INSTANTIATE")
  set_source_files_properties(copy/bytes.cpp copy/route.cpp core/library_pool.cpp
    PROPERTIES UNITY_GROUP copy)
  set_source_files_properties(gemm/gemm.cpp gemm/selected.cpp PROPERTIES UNITY_GROUP gemm)
  set_source_files_properties(sparse/duplicates.cpp sparse/groups.cpp sparse/inspect.cpp
    PROPERTIES UNITY_GROUP sparse)
  set_source_files_properties(add/add.cpp assembly/assembly.cpp diagonal/diagonal.cpp
    transpose/transpose.cpp PROPERTIES UNITY_GROUP matrices)
  set_source_files_properties(ilu/fill.cpp ilu/ilu.cpp triangular/analysis/analysis.cpp
    PROPERTIES UNITY_GROUP analyses)
endif()
if(Kokkos_ENABLE_SYCL)
  # A first call should compile its own kernel, not all of them.
  target_compile_options(longstride PRIVATE ${longstride_warps} -fsycl-device-code-split=per_kernel)
endif()
target_link_libraries(longstride PUBLIC Kokkos::kokkos)
