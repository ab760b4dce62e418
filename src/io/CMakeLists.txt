find_package(ZLIB REQUIRED)

add_library(longstride_io STATIC)
longstride_add_host_code(longstride_io
  archives.cpp duplicates.cpp entries.cpp header.cpp input_file.cpp output_file.cpp read.cpp
  symmetry.cpp words.cpp write.cpp)
target_link_libraries(longstride_io_host PRIVATE ZLIB::ZLIB)
target_link_libraries(longstride_io PUBLIC longstride PRIVATE ZLIB::ZLIB)
set_target_properties(longstride_io PROPERTIES EXPORT_NAME io)
add_library(Longstride::io ALIAS longstride_io)
