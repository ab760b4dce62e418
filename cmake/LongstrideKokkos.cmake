# Provides Kokkos::kokkos: the parent project's, or an installed one.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/LongstrideKokkosTraits.cmake)
longstride_read_kokkos_traits(longstride_kokkos_version longstride_kokkos_devices
                              longstride_kokkos_architectures)

# Kokkos matches only equal major versions, so the minimum is checked by hand.
if(longstride_kokkos_version AND longstride_kokkos_version VERSION_LESS 4.5)
  message(FATAL_ERROR "Longstride needs Kokkos 4.5 or newer, but this project has "
                      "${longstride_kokkos_version}. Set Kokkos_ROOT, or run scripts/setup.")
endif()

# These have neither host threads nor teams with shuffles.
foreach(backend OpenACC OpenMPTarget)
  string(TOUPPER ${backend} name)
  if(name IN_LIST longstride_kokkos_devices)
    message(FATAL_ERROR "Longstride has no kernels for Kokkos' ${backend} back end. "
                        "Use a Kokkos that is built with CUDA, HIP or SYCL, or for the host alone.")
  endif()
endforeach()
