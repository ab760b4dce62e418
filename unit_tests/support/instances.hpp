#pragma once

#include <vector>

#include "checks/device.hpp"

namespace longstride::tests {

/// Instances that run independently: streams, or teams of three threads however few the cores are.
template <class Exec = checks::Exec>
std::vector<Exec> instances(int count) {
#ifdef KOKKOS_ENABLE_OPENMP
  // partition_space would give each a single thread, or the default instance again.
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    std::vector<Exec> teams;
    while (std::ssize(teams) < count) teams.emplace_back(3);
    return teams;
  }
#endif
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>(count, 1));
}

}  // namespace longstride::tests
