#pragma once

#include <functional>

#include <longstride/base/index.hpp>

namespace longstride::checks {

struct MemoryUse {
  Index peak_bytes = 0;
  Index kept_bytes = 0;
  Index allocations = 0;
};

/// What `body` allocates in the default memory space, as Kokkos Tools see it.
MemoryUse measure_memory(const std::function<void()>& body);

}  // namespace longstride::checks
