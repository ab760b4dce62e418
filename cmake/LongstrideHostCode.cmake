# longstride_add_host_code(TARGET SOURCE...)
#
# Adds sources that do not include Kokkos to TARGET. They go to the host compiler even in a CUDA
# build, which is quicker and lets them use vector extensions.
function(longstride_add_host_code target)
  add_library(${target}_host OBJECT ${ARGN})
  target_include_directories(${target}_host PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_features(${target}_host PRIVATE cxx_std_20)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target}_host PRIVATE --host-only)
  endif()
  # A parent project's -ffast-math must not reach the kernels.
  target_compile_options(${target}_host PRIVATE
    ${longstride_exact_math} -fno-math-errno -fno-trapping-math -ffp-contract=fast)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_host>)
endfunction()
