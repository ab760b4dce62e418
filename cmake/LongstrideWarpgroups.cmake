# longstride_add_warpgroup_code(TARGET SOURCE)
#
# Adds the source whose kernels use wgmma to TARGET. That instruction needs nvcc's target sm_90a
# where Kokkos asks for sm_90, and nvcc_wrapper takes only one. So SOURCE gets everything of Kokkos
# but that flag. In any other build it is an ordinary source, and holds no kernel.
function(longstride_add_warpgroup_code target source)
  set(kokkos_flags)
  if(TARGET Kokkos::kokkoscore)
    get_target_property(kokkos_flags Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  endif()
  get_directory_property(own_flags COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(APPEND own_flags " ${CMAKE_${longstride_language}_FLAGS}"
                          " ${CMAKE_${longstride_language}_FLAGS_${build_type}}")

  if(longstride_language STREQUAL CUDA)
    string(REGEX MATCH "^NVIDIA 90(-real)?$" is_for_hopper
           "${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_ARCHITECTURES}")
  else()
    string(REGEX MATCH "[:;]-arch=sm_90[>;]" is_for_hopper ";${kokkos_flags};")
  endif()
  # Relocatable device code is linked for one target, and a user's flag for one cannot be removed.
  if(NOT is_for_hopper OR NOT LONGSTRIDE_OPTIONAL_TRAITS OR CMAKE_CUDA_SEPARABLE_COMPILATION
     OR "${kokkos_flags} ${own_flags}" MATCHES "(relocatable-device-code|-rdc)[= ;]true"
     OR own_flags MATCHES "(^|[ :;])-(arch|gencode)")
    target_sources(${target} PRIVATE ${source})
    return()
  endif()

  set(objects ${target}_warpgroups)
  set(of_kokkos "TARGET_PROPERTY:Kokkos::kokkos,INTERFACE")
  add_library(${objects} OBJECT ${source})
  set_target_properties(${objects} PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_features(${objects} PRIVATE cxx_std_20)
  target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${objects} SYSTEM PRIVATE "$<${of_kokkos}_INCLUDE_DIRECTORIES>")
  target_compile_definitions(${objects} PRIVATE
    LONGSTRIDE_SM_90A "$<${of_kokkos}_COMPILE_DEFINITIONS>")
  target_compile_options(${objects} PRIVATE
    "$<FILTER:$<${of_kokkos}_COMPILE_OPTIONS>,EXCLUDE,^-arch=>" -arch=sm_90a
    "$<$<COMPILE_LANGUAGE:CXX>:${longstride_exact_math}>")
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  target_compile_definitions(${target} PUBLIC $<BUILD_INTERFACE:LONGSTRIDE_SM_90A>)
endfunction()
