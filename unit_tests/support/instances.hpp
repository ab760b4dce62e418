#pragma once

#include <vector>

#include "checks/device.hpp"

namespace longstride::tests {

/// Up to `wanted` instances that run independently: streams, or shares of the host's threads.
inline std::vector<checks::Exec> instances(int wanted) {
  const checks::Exec whole;
  return Kokkos::Experimental::partition_space(
      whole, std::vector<int>(std::min(wanted, whole.concurrency()), 1));
}

}  // namespace longstride::tests
