# A Kokkos to compile against, but not to link, for a GPU that this machine lacks. Debian's Kokkos
# ships the headers of every back end, and five generated headers select one. These replace them.
#
#   LONGSTRIDE_KOKKOS_HEADERS   the folder of Kokkos_Core.hpp
#   LONGSTRIDE_KOKKOS_BACKEND   CUDA or HIP
set(backend ${LONGSTRIDE_KOKKOS_BACKEND})
set(generated ${CMAKE_BINARY_DIR}/kokkos_configuration)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${generated} ${LONGSTRIDE_KOKKOS_HEADERS})

if(backend STREQUAL CUDA)
  set(macros ENABLE_CUDA ARCH_HOPPER ARCH_HOPPER90)
  set(setup Cuda)
  set(Kokkos_COMPILE_LANGUAGE CUDA)
  set(Kokkos_CUDA_ARCHITECTURES 90-real)
  target_compile_options(Kokkos::kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-extended-lambda>)
else()
  set(macros ENABLE_HIP ARCH_AMD_GPU ARCH_AMD_GFX90A)
  set(setup HIP)
  target_compile_options(Kokkos::kokkos INTERFACE
    -xhip --offload-arch=gfx90a ${LONGSTRIDE_HIP_FLAGS})
endif()

file(READ ${LONGSTRIDE_KOKKOS_HEADERS}/KokkosCore_config.h configuration)
string(REGEX MATCH "KOKKOS_VERSION_MAJOR ([0-9]+).*KOKKOS_VERSION_MINOR ([0-9]+)" _ "${configuration}")
set(Kokkos_VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
set(Kokkos_ENABLE_${backend} ON)

list(TRANSFORM macros PREPEND "\n#define KOKKOS_")
string(JOIN "" definitions "#define KOKKOS_ENABLE_SERIAL" ${macros})
string(REPLACE "#define KOKKOS_ENABLE_OPENMP\n" "${definitions}\n" configuration "${configuration}")
file(CONFIGURE OUTPUT ${generated}/KokkosCore_config.h CONTENT "${configuration}" @ONLY)
file(CONFIGURE OUTPUT ${generated}/KokkosCore_Config_SetupBackend.hpp
     CONTENT "#include <setup/Kokkos_Setup_${setup}.hpp>\n")
file(CONFIGURE OUTPUT ${generated}/KokkosCore_Config_FwdBackend.hpp
     CONTENT "#include <fwd/Kokkos_Fwd_SERIAL.hpp>\n#include <fwd/Kokkos_Fwd_${backend}.hpp>\n")
file(CONFIGURE OUTPUT ${generated}/KokkosCore_Config_DeclareBackend.hpp
     CONTENT "#include <decl/Kokkos_Declare_SERIAL.hpp>\n#include <decl/Kokkos_Declare_${backend}.hpp>\n")
file(CONFIGURE OUTPUT ${generated}/desul/atomics/Config.hpp
     CONTENT "#define DESUL_ATOMICS_ENABLE_${backend}\n")
