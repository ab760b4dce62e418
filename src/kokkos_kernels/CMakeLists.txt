# It compiles without Kokkos Kernels. Only the application's sources include the hooks.
add_library(longstride_kokkos_kernels STATIC record.cpp states.cpp)
target_link_libraries(longstride_kokkos_kernels PUBLIC longstride)
# Kokkos Kernels includes each of these headers before the functions that we overload.
target_include_directories(longstride_kokkos_kernels INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/entry>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/longstride/kokkos_kernels/entry>)
set_target_properties(longstride_kokkos_kernels PROPERTIES EXPORT_NAME kokkos_kernels)

longstride_check_kokkos_kernels(obstacle)
if(NOT obstacle)
  target_link_libraries(longstride_kokkos_kernels INTERFACE $<BUILD_INTERFACE:${LONGSTRIDE_KOKKOS_KERNELS}>)
  add_library(Longstride::kokkos_kernels ALIAS longstride_kokkos_kernels)
elseif(LONGSTRIDE_KOKKOS_KERNELS)
  message(STATUS "${obstacle}")
endif()
