#include <benchmark/benchmark.h>

#include <iostream>

#include "checks/device.hpp"
#include "common/context.hpp"
#include "peers/loaded.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

/// The name of a file without its folder and its endings.
std::string matrix_name(const std::string& path) {
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem();
}

/// A file alone is solved with and squared. The scripts name an input themselves, with
/// --input=KERNEL/NAME and then --matrix=FILE or --transposed=FILE for each of its matrices.
std::vector<FileInput> file_inputs(const std::vector<std::string>& arguments) {
  std::vector<FileInput> inputs;
  for (const std::string& argument : arguments) {
    const std::string flag = argument.substr(0, argument.find('=') + 1);
    const std::string value = argument.substr(flag.size());
    if (flag == "--input=") {
      inputs.push_back({value, {}});
    } else if ((flag == "--matrix=" || flag == "--transposed=") && !inputs.empty()) {
      inputs.back().matrices.push_back({value, flag == "--transposed="});
    } else if (argument.starts_with("--")) {
      throw Error("unknown flag " + argument + "; other arguments are Matrix Market files");
    } else {
      for (const char* kernel : {"solve_file/", "spgemm_file/"})
        inputs.push_back({kernel + matrix_name(argument), {{argument}}});
    }
  }
  for (const FileInput& input : inputs) {
    if (input.matrices.empty() || input.matrices.size() > 3)
      throw Error(input.name + " needs one to three matrices");
  }
  return inputs;
}

int run(const std::vector<FileInput>& files) {
  for (const auto& [key, value] : context()) benchmark::AddCustomContext(key, value);
  Suite suite;
  add_fill(suite);
  add_copy(suite);
  add_exp(suite);
  add_gemm(suite);
  add_solve(suite, files);
  add_spgemm(suite, files);
  add_hostile(suite);
  add_read(suite);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}

}  // namespace
}  // namespace longstride::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = longstride::benchmarks;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (!longstride::peers::load_peers(argc, argv)) return 2;
  if (longstride::checks::print_platform_if_asked(argc, argv, benchmarks::context)) return 0;
  benchmark::Initialize(&argc, argv);
  try {
    return benchmarks::run(benchmarks::file_inputs({argv + 1, argv + argc}));
  } catch (const longstride::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
