#include "checks/device.hpp"

#include <fstream>
#include <iostream>
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
#include <KokkosKernels_config.h>
#endif

#include <longstride/base/message.hpp>

namespace longstride::checks {
namespace {

using detail::concatenate;

[[maybe_unused]] std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; on_host && std::getline(processors, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

std::string dotted(int version) {
  return concatenate(version / 10000, ".", version / 100 % 100, ".", version % 100);
}

}  // namespace

std::map<std::string, std::string> platform() {
#ifdef KOKKOS_ENABLE_CUDA
  int version = 0;
  cudaDriverGetVersion(&version);
  const std::string driver = concatenate("CUDA ", version / 1000, ".", version % 1000 / 10);
  const std::string device = Exec().cuda_device_prop().name;
#else
  const std::string driver = "none";
  const std::string device = processor_name();
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  const std::string kernels = dotted(KOKKOSKERNELS_VERSION);
#else
  const std::string kernels = "none";
#endif
  return {{"backend", Exec::name()},
          {"device", device},
          {"driver", driver},
          {"host_threads", concatenate(Kokkos::DefaultHostExecutionSpace().concurrency())},
          {"kokkos", dotted(KOKKOS_VERSION)},
          {"kokkos_kernels", kernels},
          {"longstride", LONGSTRIDE_VERSION}};
}

bool print_platform_if_asked(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--platform") return false;
  for (const auto& [key, value] : platform())
    std::cout << "platform\t" << key << '\t' << value << '\n';
  return true;
}

}  // namespace longstride::checks
