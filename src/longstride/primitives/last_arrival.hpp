#pragma once

// Joins partial results without a second launch, and without waiting: whoever arrives last finds
// them all in memory. It adds them in a fixed order, so
// the result does not depend on who that is.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <longstride/core/borrow.hpp>
#include <longstride/core/ranges.hpp>

namespace longstride::detail {

/// Zero before and after each launch.
using ArrivalCounter = std::uint32_t;

/// For one thread. If it is the last of `count`, it sees what the others wrote before they arrived.
LONGSTRIDE_INLINE bool arrives_last(ArrivalCounter* counter, Index count) {
  Kokkos::memory_fence();
  if (Kokkos::atomic_fetch_add(counter, ArrivalCounter{1}) + Index{1} < count) return false;
  Kokkos::atomic_store(counter, ArrivalCounter{0});
  Kokkos::memory_fence();
  return true;
}

/// The same for all lanes of a warp.
template <class Team>
LONGSTRIDE_INLINE bool warp_arrives_last(const Team& team, ArrivalCounter* counter, Index count) {
  team.warp_barrier();
  const bool is_last = team.ballot(team.lane() == 0 && arrives_last(counter, count)) != 0;
  team.warp_barrier();
  return is_last;
}

/// The same for all threads of a team. `verdict` is scratch memory, in use until the next barrier.
template <class Team>
LONGSTRIDE_INLINE bool team_arrives_last(const Team& team, ArrivalCounter* counter, Index count,
                                         bool& verdict) {
  team.barrier();
  if (team.thread() == 0) verdict = arrives_last(counter, count);
  team.barrier();
  return verdict;
}

struct ClearCounters {
  ArrivalCounter* counters;

  KOKKOS_FUNCTION void operator()(Index i) const { counters[i] = 0; }
};

/// At least `count` counters. Only a new block needs clearing.
template <class Exec>
Lease borrow_counters(const SharedPool& pool, const Exec& exec, Index count) {
  constexpr const char* label = "longstride::counters";
  Lease counters = borrow(pool, label, exec, count * bytes_of<ArrivalCounter>);
  if (count > 0 && !counters.is_prepared()) {
    launch_range(label, exec, counters.bytes() / bytes_of<ArrivalCounter>,
                 ClearCounters{counters.data<ArrivalCounter>()});
    counters.is_prepared() = true;
  }
  return counters;
}

}  // namespace longstride::detail
