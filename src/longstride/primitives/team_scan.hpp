#pragma once

#include <longstride/core/teams.hpp>

namespace longstride::detail {

template <class T>
struct TeamScan {
  T before;  ///< The sum over earlier threads.
  T total;
};

/// Every thread must call this. `warp_totals` is scratch memory with a place for each warp, and is
/// in use until the next barrier.
template <int Threads, class Team, class T>
LONGSTRIDE_INLINE TeamScan<T> scan_over_team(const Team& team, T mine, T* warp_totals) {
  T through_me = mine;
  for (int distance = 1; distance < Team::lanes; distance *= 2) {
    const T earlier = team.shuffle(through_me, larger(team.lane() - distance, 0));
    if (team.lane() >= distance) through_me += earlier;
  }
  if (team.lane() == Team::lanes - 1) warp_totals[team.warp()] = through_me;
  team.barrier();

  TeamScan<T> scan{through_me - mine, 0};
  for (int warp = 0; warp < Threads / Team::lanes; ++warp) {
    if (warp == team.warp()) scan.before += scan.total;
    scan.total += warp_totals[warp];
  }
  return scan;
}

/// Room for the warps of a team, whatever their width.
template <class T, int Threads>
using WarpTotals = T[Threads / 32];

}  // namespace longstride::detail
