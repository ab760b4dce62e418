#include <longstride/core/instance_lock.hpp>

#include <array>

namespace longstride::detail {

std::unique_lock<std::mutex> lock_instance(std::uint32_t instance) {
  // Kokkos numbers instances in turn, so two seldom share a lock, and then only take turns.
  static std::array<std::mutex, 256> mutexes;
  return std::unique_lock(mutexes[instance % mutexes.size()]);
}

}  // namespace longstride::detail
