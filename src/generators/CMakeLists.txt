add_library(longstride_generators STATIC)
longstride_add_host_code(longstride_generators
  bands.cpp dominant_diagonal.cpp factors.cpp generators.cpp graphs.cpp meshes.cpp stencils.cpp)
target_link_libraries(longstride_generators PUBLIC longstride)
