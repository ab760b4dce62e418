include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Longstride)

# The library can be installed before the rest is built.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

# The public headers, and those that they reach.
file(GLOB unread CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/longstride/*.hpp)
set(headers)
while(unread)
  list(POP_FRONT unread header)
  if(NOT header IN_LIST headers)
    list(APPEND headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
    file(STRINGS src/${header} includes REGEX "^#include <longstride/")
    list(TRANSFORM includes REPLACE "^#include <([^>]*)>.*" "\\1")
    list(APPEND unread ${includes})
  endif()
endwhile()

install(TARGETS longstride EXPORT LongstrideTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT LongstrideTargets NAMESPACE Longstride:: DESTINATION ${package_folder})
if(LONGSTRIDE_BUILD_IO)
  install(TARGETS longstride_io EXPORT LongstrideIoTargets COMPONENT io)
  install(EXPORT LongstrideIoTargets NAMESPACE Longstride:: DESTINATION ${package_folder} COMPONENT io)
endif()
install(TARGETS longstride_kokkos_kernels EXPORT LongstrideKokkosKernelsTargets)
install(EXPORT LongstrideKokkosKernelsTargets NAMESPACE Longstride:: DESTINATION ${package_folder})
install(DIRECTORY src/kokkos_kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/longstride
        FILES_MATCHING PATTERN *.hpp)
file(RELATIVE_PATH prefix_from_pc_file ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(src/kokkos_kernels/longstride-kokkos-kernels.pc.in longstride-kokkos-kernels.pc.in @ONLY)
set(pc_file ${PROJECT_BINARY_DIR}/pkgconfig/$<CONFIG>/longstride-kokkos-kernels.pc)
file(GENERATE OUTPUT ${pc_file} INPUT ${PROJECT_BINARY_DIR}/longstride-kokkos-kernels.pc.in)
install(FILES ${pc_file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(LONGSTRIDE_BUILD_TOOL)
  set_target_properties(longstride_tool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS longstride_tool COMPONENT tool)
endif()
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)

configure_package_config_file(cmake/LongstrideConfig.cmake.in LongstrideConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(LongstrideConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/LongstrideConfig.cmake
              ${PROJECT_BINARY_DIR}/LongstrideConfigVersion.cmake
              cmake/LongstrideKokkosKernels.cmake cmake/LongstrideKokkosTraits.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build/")
  include(CPack)
endif()
