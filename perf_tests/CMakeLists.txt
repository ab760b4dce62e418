find_package(benchmark REQUIRED)

add_library(longstride_peers STATIC)
target_include_directories(longstride_peers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(longstride_peers PUBLIC longstride)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(longstride_peers PRIVATE
    peers/cublas.cpp peers/cusparse_solve.cpp peers/cusparse_spgemm.cpp)
  target_link_libraries(longstride_peers PRIVATE CUDA::cublas CUDA::cusparse)
else()
  find_package(OpenBLAS REQUIRED CONFIG)
  target_sources(longstride_peers PRIVATE peers/openblas.cpp)
  target_include_directories(longstride_peers SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(longstride_peers PRIVATE ${OpenBLAS_LIBRARIES})
endif()
if(LONGSTRIDE_KOKKOS_KERNELS)
  target_sources(longstride_peers PRIVATE
    peers/kokkos_kernels_gemm.cpp peers/kokkos_kernels_solve.cpp peers/kokkos_kernels_spgemm.cpp)
  target_link_libraries(longstride_peers PRIVATE ${LONGSTRIDE_KOKKOS_KERNELS})
  target_compile_definitions(longstride_peers PUBLIC LONGSTRIDE_HAS_KOKKOS_KERNELS)
endif()

add_executable(longstride_benchmarks
  copy.cpp exp.cpp fill.cpp gemm.cpp main.cpp matrices.cpp memory.cpp read.cpp
  solve.cpp spgemm.cpp suite.cpp)
target_link_libraries(longstride_benchmarks PRIVATE
  longstride_checks longstride_generators longstride_io longstride_peers benchmark::benchmark)
