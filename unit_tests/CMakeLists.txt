find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

# Makes each GoogleTest case of TARGET a CTest test. They are listed when CTest runs, so that a
# machine without the GPU can build them.
function(discover_tests target)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES ${ARGN})
endfunction()

add_library(longstride_test_support STATIC support/main.cpp)
target_include_directories(longstride_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(longstride_test_support PUBLIC
  longstride_checks longstride_generators longstride_io GTest::gmock Threads::Threads)

set(LONGSTRIDE_EMULATED_TEAMS 2 CACHE STRING "How many of the four emulated teams a host build tests")

# These instantiate much and run little, or emulate warps, which spend their time switching stacks.
# A target of their own lets them share a precompiled header.
add_library(longstride_unoptimized_tests OBJECT
  calls_test.cpp
  copy/drop_in_test.cpp
  dense_lu/dense_lu_test.cpp
  gemm/forms.cpp
  krylov/calls_test.cpp
  krylov/extremes_test.cpp
  krylov/forms.cpp
  krylov/property_test.cpp
  primitives/teams_test.cpp
  sparse/assembly_test.cpp
  sparse/extremes_test.cpp
  sparse/new_values_test.cpp
  spgemm/forms.cpp
  std_complex_test.cpp
  triangular/forms.cpp
)
# It runs no kernel, so builds that emulate fewer teams to save time go without it.
if(LONGSTRIDE_EMULATED_TEAMS GREATER 1 AND NOT longstride_kokkos_devices MATCHES "CUDA|HIP|SYCL")
  target_sources(longstride_unoptimized_tests PRIVATE core/architectures_test.cpp)
endif()
target_compile_options(longstride_unoptimized_tests PRIVATE -O0)
target_compile_definitions(longstride_unoptimized_tests PUBLIC
  LONGSTRIDE_EMULATED_TEAMS=${LONGSTRIDE_EMULATED_TEAMS})
target_link_libraries(longstride_unoptimized_tests PUBLIC longstride_test_support)

add_executable(longstride_tests
  contract_test.cpp
  copy/deep_copy_test.cpp
  copy/forms_test.cpp
  core/loops_test.cpp
  core/teams_test.cpp
  exp/exp_test.cpp
  gemm/arguments_test.cpp
  gemm/batch_test.cpp
  gemm/property_test.cpp
  gemm/tail_test.cpp
  io/matrix_market_test.cpp
  sparse/transpose_test.cpp
  spgemm/hostile_test.cpp
  spgemm/map_test.cpp
  spgemm/spgemm_test.cpp
  triangular/incomplete_lu_test.cpp
  triangular/property_test.cpp
  triangular/solver_test.cpp
)
longstride_add_host_code(longstride_tests
  core/host_memory_test.cpp
  core/overlap_test.cpp
  core/pool_test.cpp
  exp/reference.cpp
  gemm/host_test.cpp
  gemm/choice_test.cpp
  generators/generators_test.cpp
  io/output_file_test.cpp
  io/reader_test.cpp
  primitives/search_test.cpp
  support/emulator.cpp
)
target_include_directories(longstride_tests_host PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/perf_tests)
target_link_libraries(longstride_tests_host PRIVATE GTest::gmock)
target_link_libraries(longstride_tests PRIVATE longstride_calibration longstride_unoptimized_tests)
# These instantiate team kernels, as the library does. The rest are compiled as users' code is.
set_property(SOURCE gemm/forms.cpp primitives/teams_test.cpp sparse/transpose_test.cpp
             APPEND PROPERTY COMPILE_OPTIONS ${longstride_warps})
discover_tests(longstride_tests)

# A program of their own, which is all that ThreadSanitizer needs to build.
add_executable(longstride_thread_tests threads_test.cpp)
target_link_libraries(longstride_thread_tests PRIVATE longstride_test_support)
discover_tests(longstride_thread_tests)

if(LONGSTRIDE_KOKKOS_KERNELS)
  add_executable(longstride_kokkos_kernels_tests sparse/kokkos_kernels_test.cpp)
  target_link_libraries(longstride_kokkos_kernels_tests PRIVATE
    longstride_test_support ${LONGSTRIDE_KOKKOS_KERNELS})
  discover_tests(longstride_kokkos_kernels_tests)
endif()

if(TARGET Longstride::kokkos_kernels)
  add_library(longstride_unhooked_tests OBJECT hooks/unhooked.cpp)
  target_link_libraries(longstride_unhooked_tests PRIVATE longstride_test_support ${LONGSTRIDE_KOKKOS_KERNELS})
  add_executable(longstride_hooks_tests hooks/dense_test.cpp hooks/sparse_test.cpp)
  target_link_libraries(longstride_hooks_tests PRIVATE
    longstride_test_support longstride_unhooked_tests Longstride::kokkos_kernels)
  discover_tests(longstride_hooks_tests)
endif()

add_subdirectory(large)
add_subdirectory(link_order)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)

find_package(Python3 3.9 REQUIRED)
function(add_python_test name module label)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(${name} PROPERTIES
    LABELS ${label} ENVIRONMENT LONGSTRIDE_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()
add_python_test(Configure configure_test scripts)
add_python_test(Layout layout_test scripts)
add_python_test(Nightly nightly_test scripts)
if(TARGET Longstride::kokkos_kernels)
  add_python_test(HooksInstalled hooks_test hooks)
endif()
if(LONGSTRIDE_BUILD_BENCHMARKS)
  add_python_test(Survey survey_test scripts)
  add_python_test(Cluster cluster_test scripts)
  add_python_test(Weekly weekly_test scripts)
  add_python_test(SpgemmBenchmark spgemm_benchmark_test scripts)
  if(NOT longstride_kokkos_devices MATCHES "CUDA|HIP|SYCL")
    add_python_test(LoadedPeers peers_test scripts)
  endif()
endif()
if(LONGSTRIDE_BUILD_TOOL)
  add_python_test(Manual manual_test scripts)
  add_python_test(Tool tool_test scripts)
  add_python_test(ToolFiles tool_files_test scripts)
  add_python_test(Consumer consumer_test consumer)
endif()

# What the sanitizers and kokkos-kernels presets run, and what the threads preset does.
add_custom_target(small_tests DEPENDS longstride_tests example_conjugate_gradient example_elasticity
  example_gmres example_gram_schmidt example_mesh_derivative example_multigrid example_quick_start)
add_custom_target(thread_tests DEPENDS longstride_thread_tests)
add_dependencies(small_tests thread_tests)
if(LONGSTRIDE_KOKKOS_KERNELS)
  add_dependencies(thread_tests longstride_kokkos_kernels_tests example_kokkos_kernels)
  if(LONGSTRIDE_BUILD_BENCHMARKS)
    add_dependencies(small_tests longstride_named_peers)
  endif()
endif()
if(TARGET Longstride::kokkos_kernels)
  add_dependencies(thread_tests longstride_hooks_tests example_unchanged_solver)
endif()
