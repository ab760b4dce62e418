add_library(longstride_checks STATIC
  device.cpp known_failures.cpp limits.cpp memory_meter.cpp residuals.cpp)
target_link_libraries(longstride_checks PUBLIC longstride)
set_property(SOURCE device.cpp PROPERTY COMPILE_DEFINITIONS LONGSTRIDE_VERSION="${PROJECT_VERSION}")
if(LONGSTRIDE_KOKKOS_KERNELS)
  # Only for its version, which its CMake package does not always give.
  set_property(SOURCE device.cpp APPEND PROPERTY COMPILE_DEFINITIONS LONGSTRIDE_HAS_KOKKOS_KERNELS)
  target_include_directories(longstride_checks SYSTEM PRIVATE
    $<TARGET_PROPERTY:${LONGSTRIDE_KOKKOS_KERNELS},INTERFACE_INCLUDE_DIRECTORIES>)
endif()
