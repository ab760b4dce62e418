#pragma once

// Names the Team class of this build's GPU back end as DeviceTeam.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/base/index.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <longstride/arch/cuda/team.hpp>
#elif defined(KOKKOS_ENABLE_HIP)
#include <longstride/arch/hip/team.hpp>
#elif defined(KOKKOS_ENABLE_SYCL)
#include <longstride/arch/sycl/team.hpp>
#else
namespace longstride::arch {
using DeviceTeam = void;
}
#endif

namespace longstride::arch {

/// DeviceTeam, for templates that must also compile in a build without one.
template <class Dependent>
using TeamFor = std::conditional_t<std::is_void_v<Dependent>, void, DeviceTeam>;

/// With stream-ordered allocation, Kokkos frees on HIP's default stream before it waits.
#ifdef KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC
inline constexpr bool freeing_overtakes_kernels = true;
#else
inline constexpr bool freeing_overtakes_kernels = false;
#endif

/// The number of the device of `exec`, or 0 for the host.
template <class Exec>
int device_of([[maybe_unused]] const Exec& exec) {
  if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) {
    return 0;
  } else {
    return TeamFor<Exec>::device(exec);
  }
}

/// Free bytes on the device of `exec`. The host, and a device that cannot tell, report no limit.
template <class Exec>
Index free_device_memory([[maybe_unused]] const Exec& exec) {
  if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) {
    return detail::largest_index;
  } else {
    return TeamFor<Exec>::free_memory(exec);
  }
}

}  // namespace longstride::arch
