# Provides Kokkos::kokkos: the parent project's, or an installed one.
if(NOT TARGET Kokkos::kokkos)
  # Kokkos matches only equal major versions, so the minimum is checked by hand.
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION VERSION_LESS 4.5)
    message(FATAL_ERROR "Longstride needs Kokkos 4.5 or newer; ${Kokkos_DIR} has ${Kokkos_VERSION}. "
                        "Set Kokkos_ROOT, or run scripts/setup.")
  endif()
endif()

# These have neither host threads nor teams with shuffles.
foreach(backend OpenACC OpenMPTarget)
  string(TOUPPER ${backend} name)
  if(Kokkos_ENABLE_${name} OR name IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "Longstride has no kernels for Kokkos' ${backend} back end. "
                        "Use a Kokkos that is built with CUDA, HIP or SYCL, or for the host alone.")
  endif()
endforeach()
