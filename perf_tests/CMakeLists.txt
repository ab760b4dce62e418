find_package(benchmark REQUIRED)

add_subdirectory(peers)

add_library(longstride_trials STATIC
  common/context.cpp common/gemm_trials.cpp common/matrices.cpp common/memory.cpp
  common/ilu_trials.cpp common/solve_trials.cpp common/spgemm_trials.cpp)
longstride_add_host_code(longstride_trials common/build_record.cpp)
target_link_libraries(longstride_trials PUBLIC
  longstride_checks longstride_generators longstride_io longstride_peers)

add_executable(longstride_benchmarks
  copy.cpp exp.cpp fill.cpp gemm.cpp hostile.cpp main.cpp read.cpp solve.cpp spgemm.cpp suite.cpp)
target_link_libraries(longstride_benchmarks PRIVATE
  longstride_named_peers longstride_trials benchmark::benchmark)

add_executable(longstride_survey
  common/sampled_product.cpp
  survey/add.cpp
  survey/assembly.cpp
  survey/batch.cpp
  survey/calls.cpp
  survey/conjugate_gradient.cpp
  survey/dense_lu.cpp
  survey/gemm.cpp
  survey/hooks.cpp
  survey/main.cpp
  survey/mixed.cpp
  survey/permutation.cpp
  survey/sparse.cpp
  survey/spmv.cpp
  survey/triangular.cpp
  survey/vectors.cpp
)
target_link_libraries(longstride_survey PRIVATE longstride_trials)

add_executable(longstride_calibrate calibrate/main.cpp)
target_link_libraries(longstride_calibrate PRIVATE longstride_calibration longstride_checks)

# What a result records of its build.
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  string(APPEND compiler ", CUDA ${CUDAToolkit_VERSION}")
endif()
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_target_property(own_options longstride COMPILE_OPTIONS)
get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
set(flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${own_options} ${kokkos_options})
if(NOT LONGSTRIDE_OPTIONAL_TRAITS)
  list(APPEND flags -DLONGSTRIDE_NO_OPTIONAL_TRAITS)
endif()
list(TRANSFORM flags REPLACE "[$]<[$]<COMPILE_LANGUAGE:[A-Z,]*>:|>$|.*-NOTFOUND" "")
list(REMOVE_ITEM flags "")
list(JOIN flags " " flags)
file(CONFIGURE OUTPUT build_settings.hpp @ONLY CONTENT [[
constexpr const char* build_compiler = "@compiler@";
constexpr const char* build_flags = R"flags(@flags@)flags";
]])
add_custom_target(longstride_commit BYPRODUCTS build_commit.hpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=build_commit.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/record_commit.cmake VERBATIM)
add_dependencies(longstride_trials_host longstride_commit)
target_include_directories(longstride_trials_host PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

add_library(gustavson MODULE ${PROJECT_SOURCE_DIR}/docs/examples/peer.cpp)
target_include_directories(gustavson PRIVATE peers)
set_target_properties(gustavson PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
