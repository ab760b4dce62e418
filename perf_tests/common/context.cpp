#include "common/context.hpp"

#include <iostream>

#include "checks/device.hpp"
#include "peers/peers.hpp"

namespace longstride::benchmarks {

Context context() {
  Context found = checks::platform();
  found.merge(build_record());
#ifdef KOKKOS_ENABLE_CUDA
  found["cublas"] = peers::cublas_version();
  found["cusparse"] = peers::cusparse_version();
#else
  found["openblas"] = peers::openblas_version();
#endif
#ifdef LONGSTRIDE_HAS_GRAPHBLAS
  found["graphblas"] = peers::graphblas_version();
#endif
  return found;
}

bool print_context_if_asked(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--platform") return false;
  for (const auto& [key, value] : context())
    std::cout << "platform\t" << key << '\t' << value << '\n';
  return true;
}

}  // namespace longstride::benchmarks
