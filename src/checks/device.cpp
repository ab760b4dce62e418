#include "checks/device.hpp"

#include <fstream>
#include <iostream>
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
#include <KokkosKernels_config.h>
#endif

#include <longstride/arch/device.hpp>
#include <longstride/base/message.hpp>

namespace longstride::checks {
namespace {

using detail::concatenate;

[[maybe_unused]] std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

template <class Space>
std::pair<std::string, std::string> device_and_driver([[maybe_unused]] const Space& exec) {
  if constexpr (detail::runs_on_host<Space>) {
    return {processor_name(), "none"};
  } else {
    return {arch::TeamFor<Space>::device_name(exec), arch::TeamFor<Space>::driver(exec)};
  }
}

std::string dotted(int version) {
  return concatenate(version / 10000, ".", version / 100 % 100, ".", version % 100);
}

}  // namespace

Description platform() {
  const auto [device, driver] = device_and_driver(Exec());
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

bool print_platform_if_asked(int argc, char** argv, Description (*describe)()) {
  if (argc != 2 || std::string_view(argv[1]) != "--platform") return false;
  for (const auto& [key, value] : describe())
    std::cout << "platform\t" << key << '\t' << value << '\n';
  return true;
}

}  // namespace longstride::checks
