#pragma once

#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// Sets a bit for each step that needs the step before it.
template <class Team>
struct MarkFollowers {
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 8;
  static constexpr int scratch_bytes = 0;

  TriangleRows rows;
  typename Team::Mask* followers;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index step = team.rank() * threads + team.thread();
    const Index terms = step < rows.size ? rows.term_count(rows.step(step)) : 0;
    const auto bits = team.ballot(
        terms > 0 && rows.needed_step(rows.first_entry(rows.step(step)), terms - 1) == step - 1);
    if (team.lane() == 0 && step < rows.size) followers[step >> Team::lanes_shift] = bits;
  }
};

/// How many followers there are in a row from `step` on, as far as its word tells.
template <class Team>
LONGSTRIDE_INLINE int run_of_followers(const typename Team::Mask* followers, Index step) {
  const typename Team::Mask others =
      ~(followers[step >> Team::lanes_shift] >> (step & (Team::lanes - 1)));
  return others == 0 ? Team::lanes : arch::lowest_one(others);
}

}  // namespace longstride::detail::triangular
