#pragma once

// Reductions and scans within a warp. Every lane must call those that shuffle. The order of their
// steps is fixed, so a floating-point result is the same in every run.

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail {

/// A butterfly over each aligned group of `lanes` lanes, among those that lie a multiple of
/// `spacing` apart. Both are powers of two. With a commutative `join`, all get the same bits.
template <class Team, class T, class Join>
LONGSTRIDE_INLINE T reduce_over_lanes(const Team& team, T value, int lanes, const Join& join,
                                      int spacing = 1) {
  for (int distance = lanes / 2; distance >= spacing; distance /= 2) {
    join(value, team.shuffle(value, team.lane() ^ distance));
  }
  return value;
}

template <class Team, class T>
LONGSTRIDE_INLINE T sum_over_lanes(const Team& team, const T& value, int lanes, int spacing = 1) {
  return reduce_over_lanes(team, value, lanes, [](T& sum, const T& more) { sum += more; }, spacing);
}

template <class Team, class T>
LONGSTRIDE_INLINE T least_of_warp(const Team& team, T value) {
  return reduce_over_lanes(team, value, Team::lanes,
                           [](T& least, T other) { least = smaller(least, other); });
}

template <class Team, class T>
LONGSTRIDE_INLINE T greatest_of_warp(const Team& team, T value) {
  return reduce_over_lanes(team, value, Team::lanes,
                           [](T& greatest, T other) { greatest = larger(greatest, other); });
}

/// An inclusive scan (Hillis and Steele) of segments of at most Longest lanes. A lane's segment
/// begins at `head`. join(value, earlier, distance) takes in what lies `distance` lanes before.
template <int Longest, class Team, class T, class Join>
LONGSTRIDE_INLINE T scan_over_segments(const Team& team, T value, int head, const Join& join) {
  for (int distance = 1; distance < Longest; distance *= 2) {
    const T earlier = team.shuffle(value, (team.lane() - distance) & (Team::lanes - 1));
    if (team.lane() - distance >= head) join(value, earlier, distance);
  }
  return value;
}

template <class Team, class T>
LONGSTRIDE_INLINE T inclusive_sum_over_warp(const Team& team, T value) {
  return scan_over_segments<Team::lanes>(team, value, 0,
                                         [](T& sum, T earlier, int) { sum += earlier; });
}

LONGSTRIDE_INLINE int count_lanes(std::uint64_t mask) {
  return arch::count_ones(static_cast<std::uint32_t>(mask)) +
         arch::count_ones(static_cast<std::uint32_t>(mask >> 32));
}

/// How many lanes of `mask` come before this one.
template <class Team>
LONGSTRIDE_INLINE int rank_among(const Team& team, typename Team::Mask mask) {
  return count_lanes(mask & ((typename Team::Mask{1} << team.lane()) - 1));
}

/// last_where() over [0, count) for each half of a warp, whose lanes probe side by side. Each half
/// may have its own predicate.
template <class Team, class Predicate>
LONGSTRIDE_INLINE Index last_where_in_half(const Team& team, Index count,
                                           const Predicate& is_before) {
  constexpr int ways = Team::lanes / 2;
  const int way = team.lane() & (ways - 1);
  const auto half = (Team::all_lanes >> ways) << (team.lane() - way);
  Index found = 0;
  for (Index step = count; step > 1;) {
    step = ceil_div(step, ways);
    const Index place = found + way * step;
    found += step * count_lanes(half & team.ballot(way > 0 && place < count && is_before(place)));
  }
  return found;
}

}  // namespace longstride::detail
