# Sets LONGSTRIDE_KOKKOS_KERNELS to the target of a Kokkos Kernels that has been found or added.
# Trilinos gives it a name of its own.
if(TARGET Kokkos::kokkoskernels)
  set(LONGSTRIDE_KOKKOS_KERNELS Kokkos::kokkoskernels)
elseif(TARGET KokkosKernels::all_libs)
  set(LONGSTRIDE_KOKKOS_KERNELS KokkosKernels::all_libs)
endif()

# Sets `result` to why the hooks cannot serve it, or to nothing.
function(longstride_check_kokkos_kernels result)
  set(${result} "" PARENT_SCOPE)
  if(NOT LONGSTRIDE_KOKKOS_KERNELS)
    set(${result} "Longstride::kokkos_kernels needs Kokkos Kernels. Set KokkosKernels_ROOT to its prefix." PARENT_SCOPE)
    return()
  endif()
  # Trilinos' package states the version of Trilinos.
  get_target_property(folders ${LONGSTRIDE_KOKKOS_KERNELS} INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
  find_file(config KokkosKernels_config.h PATHS ${folders} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(STRINGS ${config} version REGEX "^#define KOKKOSKERNELS_VERSION_M")
  string(REGEX MATCHALL "[0-9]+" version "${version}")
  list(JOIN version . version)
  if(NOT version MATCHES "^4[.][57]$")
    set(${result} "Longstride::kokkos_kernels knows only Kokkos Kernels 4.5 and 4.7, but this project uses ${version}." PARENT_SCOPE)
  endif()
endfunction()
