# Builds inside Longstride's tests, and on its own against an installed Longstride.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET Longstride::longstride)
  project(LongstrideExamples LANGUAGES CXX)
  find_package(Longstride REQUIRED)
  find_package(KokkosKernels QUIET)
  if(KokkosKernels_FOUND)
    set(LONGSTRIDE_KOKKOS_KERNELS Kokkos::kokkoskernels)
  endif()
  enable_testing()
endif()

function(add_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Longstride::longstride ${ARGN})
endfunction()

foreach(name quick_start multigrid gram_schmidt)
  add_example(${name})
  add_test(NAME Example.${name} COMMAND example_${name})
endforeach()

if(LONGSTRIDE_KOKKOS_KERNELS)
  add_example(conjugate_gradient ${LONGSTRIDE_KOKKOS_KERNELS})
  add_test(NAME Example.conjugate_gradient COMMAND example_conjugate_gradient)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET)
if(MPI_FOUND)
  add_example(gram_schmidt_mpi MPI::MPI_CXX)
  add_test(NAME Example.gram_schmidt_mpi
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_gram_schmidt_mpi>)
  set_tests_properties(Example.gram_schmidt_mpi PROPERTIES LABELS consumer ENVIRONMENT
    "OMP_NUM_THREADS=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
