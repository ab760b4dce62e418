# Sets LONGSTRIDE_KOKKOS_KERNELS to the target of Kokkos Kernels if it is installed beside Kokkos.
# Only tests and benchmarks use it. One from elsewhere would be built on another Kokkos.
find_package(KokkosKernels QUIET NO_DEFAULT_PATH PATHS "${Kokkos_DIR}/.." "${KokkosKernels_ROOT}")
if(TARGET Kokkos::kokkoskernels)
  set(LONGSTRIDE_KOKKOS_KERNELS Kokkos::kokkoskernels)
elseif(TARGET KokkosKernels::all_libs)
  set(LONGSTRIDE_KOKKOS_KERNELS KokkosKernels::all_libs)
endif()
