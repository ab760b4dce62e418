#pragma once

#include <longstride/gemm/team/tile_config.hpp>
#include <longstride/gemm/team/tile_scheduler.hpp>
#include <longstride/primitives/last_arrival.hpp>

namespace longstride::detail::gemm {

/// Room for the accumulators of each team of a Tail, and a counter for each of its tiles.
struct TailMemory {
  std::byte* sums = nullptr;
  ArrivalCounter* arrivals = nullptr;
};

/// Joins the parts of a tile within their launch. Each team leaves its accumulators in memory, and
/// the last to arrive adds them all in the order of k, so no team waits and the result repeats.
template <class Config>
struct TailSums {
  using Accumulators = typename Config::Accumulators;
  using Word = typename Accumulators::Word;
  static constexpr int words = Accumulators::words;
  static constexpr int words_of_team = words * Config::threads;
  static constexpr Index bytes_of_team = words_of_team * bytes_of<Word>;
  static constexpr int loads_at_once = 32;

  /// Whether this team now holds the whole sums. A warp beyond the edge of C has none.
  LONGSTRIDE_INLINE static bool join(const typename Config::Team& team, const TailMemory& memory,
                                     const TileWork& work, Index parts, WarpCorner corner,
                                     Accumulators& accumulators) {
    const bool has_sums = corner.row < work.rows && corner.column < work.columns;
    Word* first =
        reinterpret_cast<Word*>(memory.sums) +
        (work.cut_tile * parts * words_of_team + corner.role * Config::Team::lanes + team.lane());
    if (has_sums) {
      Word* mine = first + work.split * words_of_team;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < words; ++i) mine[Index{i} * Config::threads] = accumulators.word(i);
    }
    if (!team_arrives_last(team, memory.arrivals + work.cut_tile, parts,
                           *team.template scratch<bool>()))
      return false;
    accumulators = {};
    if (has_sums) add(first, static_cast<int>(parts), accumulators);
    return true;
  }

 private:
  LONGSTRIDE_INLINE static void add(const Word* next, int parts, Accumulators& accumulators) {
    constexpr int parts_at_once = larger(1, loads_at_once / words);
    LONGSTRIDE_NO_UNROLL
    for (; parts > 0; parts -= parts_at_once, next += Index{parts_at_once} * words_of_team) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < parts_at_once * words; ++i) {
        const bool exists = i < words || i / words < parts;
        accumulators.word(i % words) += exists ? next[Index{i} * Config::threads] : Word{};
      }
    }
  }
};

}  // namespace longstride::detail::gemm
