# Builds inside Longstride's tests, and on its own against an installed Longstride.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET Longstride::longstride)
  project(LongstrideExamples LANGUAGES CXX)
  find_package(Longstride REQUIRED COMPONENTS io OPTIONAL_COMPONENTS kokkos_kernels)
  if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
    set(CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES ${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES})
    enable_language(${Kokkos_COMPILE_LANGUAGE})
    file(GLOB sources *.cpp)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
  enable_testing()
endif()

function(add_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Longstride::longstride ${ARGN})
endfunction()

foreach(name quick_start gram_schmidt mesh_derivative multigrid elasticity)
  add_example(${name})
  add_test(NAME Example.${name} COMMAND example_${name})
endforeach()

foreach(name conjugate_gradient gmres)
  add_example(${name} Longstride::io)
  add_test(NAME Example.${name} COMMAND example_${name})
  add_test(NAME Example.${name}_on_a_file COMMAND example_${name} ${CMAKE_CURRENT_SOURCE_DIR}/plate.mtx)
endforeach()

add_test(NAME Example.gmres_with_settings
         COMMAND example_gmres --fill-level 2 --shift 0.01 --least-pivot 1e-8 --restart 5)
add_test(NAME Example.gmres_that_fails COMMAND example_gmres --shift -0.9 --restart 1)
set_tests_properties(Example.gmres_that_fails PROPERTIES
  PASS_REGULAR_EXPRESSION "did not converge.*residual.*pivots: the least is")

if(LONGSTRIDE_KOKKOS_KERNELS)
  add_example(kokkos_kernels ${LONGSTRIDE_KOKKOS_KERNELS})
  add_test(NAME Example.kokkos_kernels COMMAND example_kokkos_kernels)
endif()

if(TARGET Longstride::kokkos_kernels)
  add_executable(example_unchanged_solver unchanged_solver.cpp)
  target_link_libraries(example_unchanged_solver PRIVATE Longstride::kokkos_kernels)
  add_test(NAME Example.unchanged_solver COMMAND example_unchanged_solver)
  set_tests_properties(Example.unchanged_solver PROPERTIES ENVIRONMENT LONGSTRIDE_HOOKS_REPORT=on
    PASS_REGULAR_EXPRESSION "converged.*spmv: [1-9][0-9]* served.*spiluk_numeric: 1 served"
    FAIL_REGULAR_EXPRESSION "[1-9][0-9]* declined")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET)
if(MPI_FOUND)
  foreach(name gram_schmidt_mpi conjugate_gradient_mpi)
    add_example(${name} MPI::MPI_CXX)
    add_test(NAME Example.${name}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_${name}>)
    set_tests_properties(Example.${name} PROPERTIES LABELS consumer ENVIRONMENT
      "OMP_NUM_THREADS=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
  endforeach()
endif()
