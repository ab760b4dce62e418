#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/warp.hpp>

namespace longstride::detail {

template <class T>
struct TeamScan {
  T before;  ///< The sum over earlier threads.
  T total;
};

/// Makes the sums within `count` warps from the `first` on into sums over them all.
template <class Team, class T>
LONGSTRIDE_INLINE TeamScan<T> join_warps(const Team& team, int first, int count, T mine,
                                         T through_me, T* warp_totals) {
  if (team.lane() == Team::lanes - 1) warp_totals[team.warp()] = through_me;
  team.barrier();
  TeamScan<T> scan{through_me - mine, 0};
  for (int warp = first; warp < first + count; ++warp) {
    if (warp == team.warp()) scan.before += scan.total;
    scan.total += warp_totals[warp];
  }
  return scan;
}

/// An exclusive sum, in the order of the threads. Every thread must call this. `warp_totals` is
/// scratch memory with a place for each warp, and is in use until the next barrier.
template <int Threads, class Team, class T>
LONGSTRIDE_INLINE TeamScan<T> scan_over_team(const Team& team, T mine, T* warp_totals) {
  return join_warps(team, 0, Threads / Team::lanes, mine, inclusive_sum_over_warp(team, mine),
                    warp_totals);
}

/// The same within each group. A group of at most a warp has only that warp's barrier.
template <class Team, class T>
LONGSTRIDE_INLINE TeamScan<T> scan_over_group(const LaneGroup<Team>& group, T mine,
                                              T* warp_totals) {
  const Team& team = group.team();
  const int lanes = smaller(group.size(), int{Team::lanes});
  const int head = team.lane() & -lanes;
  const T through_me = scan_over_segments<Team::lanes>(
      team, mine, head, [](T& sum, T earlier, int) { sum += earlier; });
  if (group.size() <= Team::lanes) {
    team.warp_barrier();
    return {through_me - mine, team.shuffle(through_me, head + lanes - 1)};
  }
  return join_warps(team, group.first_thread() / Team::lanes, group.size() / Team::lanes, mine,
                    through_me, warp_totals);
}

/// Room for the warps of a team, whatever their width.
template <class T, int Threads>
using WarpTotals = T[Threads / 32];

}  // namespace longstride::detail
