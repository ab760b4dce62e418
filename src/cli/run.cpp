#include "checks/device.hpp"
#include "cli/abort_as_error.hpp"
#include "cli/commands.hpp"

namespace longstride::cli {

Report run_with_kokkos(std::vector<std::string> flags, const std::function<Report()>& command) {
  // Kokkos' advice on thread binding would come between the user and a one-line error.
  flags.insert(flags.begin(), {"longstride", "--kokkos-disable-warnings"});
  std::vector<char*> arguments(flags.size() + 1);
  std::transform(flags.begin(), flags.end(), arguments.begin(),
                 [](std::string& flag) { return flag.data(); });
  auto count = static_cast<int>(flags.size());
  std::optional<Kokkos::ScopeGuard> kokkos;
  with_abort_as_error([&] { kokkos.emplace(count, arguments.data()); });

  Report report = command();
  const auto platform = checks::platform();
  for (const char* key : {"backend", "device"}) report.fields.emplace_back(key, platform.at(key));
  return report;
}

}  // namespace longstride::cli
