add_library(longstride_peers STATIC)
target_include_directories(longstride_peers PUBLIC ${PROJECT_SOURCE_DIR}/perf_tests)
target_link_libraries(longstride_peers PUBLIC longstride)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(longstride_peers PRIVATE
    cublas.cpp cusparse_formats.cpp cusparse_ilu.cpp cusparse_krylov.cpp cusparse_solve.cpp
    cusparse_spgemm.cpp)
  target_link_libraries(longstride_peers PRIVATE CUDA::cublas CUDA::cusparse)
else()
  find_package(OpenBLAS REQUIRED CONFIG)
  target_sources(longstride_peers PRIVATE openblas.cpp)
  target_include_directories(longstride_peers SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(longstride_peers PRIVATE ${OpenBLAS_LIBRARIES})
endif()

find_path(GRAPHBLAS_INCLUDE_DIR GraphBLAS.h PATH_SUFFIXES suitesparse)
find_library(GRAPHBLAS_LIBRARY graphblas)
if(GRAPHBLAS_INCLUDE_DIR AND GRAPHBLAS_LIBRARY AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_sources(longstride_peers PRIVATE graphblas.cpp)
  target_include_directories(longstride_peers SYSTEM PRIVATE ${GRAPHBLAS_INCLUDE_DIR})
  target_link_libraries(longstride_peers PRIVATE ${GRAPHBLAS_LIBRARY})
  target_compile_definitions(longstride_peers PUBLIC LONGSTRIDE_HAS_GRAPHBLAS)
endif()

# Kokkos Kernels is slow to compile, so the surveys go without what only the named cases use.
if(LONGSTRIDE_KOKKOS_KERNELS)
  target_sources(longstride_peers PRIVATE
    kokkos_kernels_ilu.cpp kokkos_kernels_solve.cpp kokkos_kernels_spgemm.cpp
    kokkos_kernels_spmv.cpp kokkos_kernels_sums.cpp)
  target_link_libraries(longstride_peers PRIVATE ${LONGSTRIDE_KOKKOS_KERNELS})
  target_compile_definitions(longstride_peers PUBLIC LONGSTRIDE_HAS_KOKKOS_KERNELS)
  add_library(longstride_named_peers STATIC kokkos_kernels_gemm.cpp kokkos_kernels_spgemm_named.cpp)
  target_link_libraries(longstride_named_peers PRIVATE longstride_peers ${LONGSTRIDE_KOKKOS_KERNELS})
else()
  add_library(longstride_named_peers INTERFACE)
endif()
