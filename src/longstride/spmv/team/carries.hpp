#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spmv/pass.hpp>
#include <longstride/spmv/stored_rows.hpp>

namespace longstride::detail::spmv {

/// A thread looks at one tile for one column. A row that was split there is summed by that thread,
/// its warp or its team, as its length asks.
template <class Team, class Scalar>
struct AddCarries {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 2;
  static constexpr int batch = 8;
  static constexpr int most_alone = 2 * batch;

  struct Shared {
    Scalar sums[threads / Team::lanes];
    Index longest;  ///< At most one row that fills a team begins among a team's tiles.
  };
  static constexpr int scratch_bytes = sizeof(Shared);

  WarpTiles tiles;
  const Scalar* split_sums;
  SpmvPass<Scalar> pass;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index vector = team.rank() % pass.y.count;
    const Index tile = team.rank() / pass.y.count * threads + team.thread();
    const Scalar* carries = split_sums + tiles.carry_place(0, vector);
    const Index count = tile < tiles.count ? tiles.carries_from(tile) : 0;
    const Index row = tile < tiles.count ? tiles.first_row(tile + 1) : 0;
    Shared& shared = *team.template scratch<Shared>();
    if (team.thread() == 0) shared.longest = -1;
    team.barrier();
    if (count > threads) shared.longest = tile;

    Scalar sum = count <= most_alone ? sum_of(carries, {tile, tile + count}, 1) : Scalar{};
    for (auto left = team.ballot(count > most_alone && count <= threads); left != 0;
         left &= left - 1) {
      const int owner = arch::lowest_one(left);
      const Index first = tile - team.lane() + owner;
      const Span mine{first + team.lane(), first + team.shuffle(count, owner)};
      const Scalar total = sum_over_lanes(team, sum_of(carries, mine, Team::lanes), Team::lanes);
      if (team.lane() == owner) sum = total;
    }
    team.barrier();
    if (const Index first = shared.longest; first >= 0) {
      const Span mine{first + team.thread(), first + tiles.carries_from(first)};
      const Scalar total = sum_over_lanes(team, sum_of(carries, mine, threads), Team::lanes);
      if (team.lane() == 0) shared.sums[team.warp()] = total;
      team.barrier();
      for (int warp = 0; tile == first && warp < threads / Team::lanes; ++warp) {
        sum += shared.sums[warp];
      }
    }
    if (count > 0)
      pass.finish_row(row, vector, sum + split_sums[tiles.tail_place(tile + count, vector)]);
  }

  LONGSTRIDE_INLINE static Scalar sum_of(const Scalar* carries, Span span, Index step) {
    Scalar sum{};
    for (; span.begin < span.end; span.begin += batch * step) {
      LONGSTRIDE_UNROLL
      for (int j = 0; j < batch; ++j) {
        sum += j * step < span.size() ? carries[span.begin + j * step] : Scalar{};
      }
    }
    return sum;
  }
};

}  // namespace longstride::detail::spmv
