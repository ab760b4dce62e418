# Builds Longstride as part of a project that uses a packaged Tpetra.
cmake_minimum_required(VERSION 3.22)
project(TpetraWithLongstride LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED)
add_subdirectory(../../.. longstride)

add_executable(solve local_apply.cpp solve.cpp)
# Tpetra's library must find our local_apply.cpp in place of its own.
set_target_properties(solve PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(solve PRIVATE Longstride::kokkos_kernels MPI::MPI_CXX)
# Tpetra's own package would ask for those of all that it can work with.
foreach(name tpetra tpetraclassic teuchoskokkoscomm teuchoskokkoscompat teuchoscomm teuchosparameterlist teuchoscore)
  find_library(${name}_library trilinos_${name} REQUIRED)
  target_link_libraries(solve PRIVATE ${${name}_library})
endforeach()

enable_testing()
add_test(NAME Example.tpetra
         COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:solve>)
set_tests_properties(Example.tpetra PROPERTIES
  ENVIRONMENT "LONGSTRIDE_HOOKS_REPORT=on;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1"
  PASS_REGULAR_EXPRESSION "spmv: [1-9][0-9]* served, 0 .*spmv: [1-9][0-9]* served, 0 "
  FAIL_REGULAR_EXPRESSION wrong)
