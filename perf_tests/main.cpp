#include <benchmark/benchmark.h>

#include <iostream>

#include "peers/peers.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

void describe_build() {
  using benchmark::AddCustomContext;
  for (const auto& [key, value] : platform()) AddCustomContext(key, value);
#ifdef KOKKOS_ENABLE_CUDA
  AddCustomContext("cublas", peers::cublas_version());
  AddCustomContext("cusparse", peers::cusparse_version());
#else
  AddCustomContext("openblas", peers::openblas_version());
#endif
}

int run(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (!file.starts_with("--")) continue;
    std::cerr << "error: unknown flag " << file << "; other arguments are Matrix Market files\n";
    return 2;
  }
  describe_build();
  Suite suite;
  add_fill(suite);
  add_copy(suite);
  add_exp(suite);
  add_gemm(suite);
  add_solve(suite, files);
  add_spgemm(suite, files);
  add_read(suite);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}

}  // namespace
}  // namespace longstride::benchmarks

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (longstride::checks::print_platform_if_asked(argc, argv)) return 0;
  benchmark::Initialize(&argc, argv);
  return longstride::benchmarks::run({argv + 1, argv + argc});
}
