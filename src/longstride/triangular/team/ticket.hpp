#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/base/index.hpp>

namespace longstride::detail::triangular {

/// Beyond the tickets of any launch.
inline constexpr Index second_set_ticket = Index{1} << 62;

/// Numbers teams in the order they start, and ends with a barrier. A team that waits only for
/// lower numbers waits for teams that are running, so it cannot hang however few fit on the device.
/// The counter starts at -1: then one fill with ones resets it along with the values.
template <class Team>
LONGSTRIDE_INLINE Index take_ticket(const Team& team, Index* counter, Index* in_scratch) {
  if (team.thread() == 0) *in_scratch = Kokkos::atomic_fetch_add(counter, Index{1}) + 1;
  team.barrier();
  return *in_scratch;
}

}  // namespace longstride::detail::triangular
