find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(longstride_tool input.cpp run.cpp solve.cpp spgemm.cpp)
longstride_add_host_code(longstride_tool
  abort_as_error.cpp check.cpp info.cpp main.cpp report.cpp unused_columns.cpp)
target_link_libraries(longstride_tool_host PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(longstride_tool_host PRIVATE LONGSTRIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(longstride_tool PRIVATE longstride_checks longstride_generators longstride_io)
set_target_properties(longstride_tool PROPERTIES OUTPUT_NAME longstride)
