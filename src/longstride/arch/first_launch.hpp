#pragma once

#include <cstdint>
#include <mutex>
#include <shared_mutex>

namespace longstride::arch {

/// A launch with this number always runs alone, and leaves its kernel cold.
inline constexpr int no_device = 64;

/// Calls launch(), which launches one kernel, and has a type of its own for each.
/// At a kernel's first launch on a device Kokkos adds to a cache without a lock, so no other
/// launch of that kernel runs beside that one.
template <class Launch>
void guard_first_launch(int device, const Launch& launch) {
  static std::shared_mutex mutex;
  static std::uint64_t warm_devices = 0;
  const std::uint64_t bit = device < no_device ? std::uint64_t{1} << device : 0;
  if (const std::shared_lock lock(mutex); (warm_devices & bit) != 0) return launch();
  const std::lock_guard lock(mutex);
  launch();
  warm_devices |= bit;
}

}  // namespace longstride::arch
