# All of the calibration that needs no GPU, which the unit tests use too.
add_library(longstride_calibration STATIC)
longstride_add_host_code(longstride_calibration cost_header.cpp fit.cpp products.cpp)
target_include_directories(longstride_calibration_host PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests)
target_include_directories(longstride_calibration PUBLIC ${PROJECT_SOURCE_DIR}/perf_tests)
target_link_libraries(longstride_calibration PUBLIC longstride_generators)
