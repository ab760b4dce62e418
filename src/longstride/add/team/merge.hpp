#pragma once

#include <longstride/add/plan.hpp>
#include <longstride/add/tuning.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/primitives/warp.hpp>

namespace longstride::detail::add {

/// A team merges a tile. Each entry finds its rank in the other matrix's row by bisection. Its
/// place is then its own rank plus that one, less the columns before it that both matrices have.
template <class Team, class Visitor>
struct MergeTile {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 4;
  static constexpr int capacity = tuning::team_capacity;
  static constexpr int batch = capacity / threads;
  static constexpr int words = capacity / 32;

  /// Entries are numbered within the tile, first M's and then N's.
  struct Shared {
    Index columns[capacity];
    std::uint16_t bounds[2][capacity + 2];  ///< Of the rows in M and in N.
    std::uint32_t pairs[words + 1];         ///< A bit for each entry of M that N has too.
    int pairs_before_word[words + 1];
    std::uint32_t differs;

    [[nodiscard]] LONGSTRIDE_INLINE int pairs_before(int entry) const {
      const std::uint32_t earlier = (1U << (entry & 31)) - 1;
      return pairs_before_word[entry >> 5] + arch::count_ones(pairs[entry >> 5] & earlier);
    }
  };
  static constexpr int scratch_bytes = sizeof(Shared);

  struct Sizes {
    int rows;  ///< That end in the tile.
    int of_m;
    int entries;
  };

  IndexArray m_offsets;
  IndexArray m_columns;
  IndexArray n_offsets;
  IndexArray n_columns;
  MergeTiles tiles;
  Visitor visitor;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Shared& shared = *team.template scratch<Shared>();
    const MergePoint first = tiles.points[team.rank()];
    const MergePoint last = tiles.points[team.rank() + 1];
    const auto of_m = static_cast<int>(last.in_m - first.in_m);
    const Sizes sizes{static_cast<int>(last.row - first.row), of_m,
                      of_m + static_cast<int>(last.in_n - first.in_n)};
    load_tile(team, shared, first, sizes);
    team.barrier();

    const bool has_one_pattern = sizes.entries == 2 * of_m && are_alike(team, shared, sizes);
    int others[batch];
    bool is_pair[batch];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int entry = team.thread() + step * threads;
      others[step] = entry < of_m ? entry + of_m : entry - of_m;
      is_pair[step] = entry < (Visitor::counts ? of_m : sizes.entries) &&
                      (has_one_pattern || find_other(shared, sizes, entry, others[step]));
      const auto votes = team.ballot(is_pair[step] && entry < of_m);
      if (entry % 32 == 0)
        shared.pairs[entry / 32] = static_cast<std::uint32_t>(votes >> team.lane());
    }
    team.barrier();
    if (team.warp() == 0) sum_pairs(team, shared);
    team.barrier();

    if constexpr (Visitor::counts) {
      if (team.thread() == 0) {
        visitor.tile_end(team.rank(), sizes.entries - shared.pairs_before_word[words]);
      }
    } else {
      visit(team, shared, first, sizes, others, is_pair);
    }
  }

  LONGSTRIDE_INLINE void load_tile(const Team& team, Shared& shared, const MergePoint& first,
                                   const Sizes& sizes) const {
    Index columns[batch];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int entry = team.thread() + step * threads;
      columns[step] = entry < sizes.of_m      ? m_columns[first.in_m + entry]
                      : entry < sizes.entries ? n_columns[first.in_n + entry - sizes.of_m]
                                              : 0;
    }
    if (team.thread() == 0) shared.differs = 0;
    for (int row = team.thread(); row <= sizes.rows + 1; row += threads) {
      const bool is_inner = row > 0 && row <= sizes.rows;
      const Index in_m = is_inner  ? m_offsets[first.row + row] - first.in_m
                         : row > 0 ? sizes.of_m
                                   : 0;
      const Index in_n = is_inner  ? n_offsets[first.row + row] - first.in_n + sizes.of_m
                         : row > 0 ? sizes.entries
                                   : sizes.of_m;
      shared.bounds[0][row] = static_cast<std::uint16_t>(in_m);
      shared.bounds[1][row] = static_cast<std::uint16_t>(in_n);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < batch; ++step) {
      shared.columns[team.thread() + step * threads] = columns[step];
    }
  }

  /// Terms often have one pattern, and then need no bisection.
  LONGSTRIDE_INLINE static bool are_alike(const Team& team, Shared& shared, const Sizes& sizes) {
    bool differs = false;
    for (int entry = team.thread(); entry < sizes.of_m; entry += threads) {
      differs |= shared.columns[entry] != shared.columns[entry + sizes.of_m];
    }
    for (int row = team.thread(); row <= sizes.rows; row += threads) {
      differs |= shared.bounds[0][row] + sizes.of_m != shared.bounds[1][row];
    }
    if (team.ballot(differs) != 0 && team.lane() == 0) team.set_bits(&shared.differs, 1);
    team.barrier();
    return shared.differs == 0;
  }

  /// Sets `other` to the first entry of the other matrix that does not come before `entry`, and
  /// returns whether that has the same row and column.
  LONGSTRIDE_INLINE static bool find_other(const Shared& shared, const Sizes& sizes, int entry,
                                           int& other) {
    const int side = entry < sizes.of_m ? 0 : 1;
    const int row = last_at_most(shared.bounds[side], 0, sizes.rows + 1, entry);
    const Index column = shared.columns[entry];
    const int end = shared.bounds[1 - side][row + 1];
    other = first_where_not<int>(shared.bounds[1 - side][row], end,
                                 [&](int place) { return shared.columns[place] < column; });
    return other < end && shared.columns[other] == column;
  }

  LONGSTRIDE_INLINE static void sum_pairs(const Team& team, Shared& shared) {
    static_assert(words <= Team::lanes);
    const int lane = team.lane();
    const int sum =
        inclusive_sum_over_warp(team, lane < words ? arch::count_ones(shared.pairs[lane]) : 0);
    if (lane < words) shared.pairs_before_word[lane + 1] = sum;
    if (lane == 0) shared.pairs_before_word[0] = 0;
    if (lane == 0) shared.pairs[words] = 0;
  }

  LONGSTRIDE_INLINE void visit(const Team& team, const Shared& shared, const MergePoint& first,
                               const Sizes& sizes, const int (&others)[batch],
                               const bool (&is_pair)[batch]) const {
    Visitor mine = visitor;
    const Index start = tiles.first_entries[team.rank()];
    const auto place_of = [&](int in_m, int in_n) {
      return start + (in_m + in_n - sizes.of_m - shared.pairs_before(in_m));
    };
    decltype(visitor.value(0, 0)) values[batch];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int entry = team.thread() + step * threads;
      const bool is_of_m = entry < sizes.of_m;
      const bool reads_n = is_of_m ? is_pair[step] : entry < sizes.entries && !is_pair[step];
      values[step] = visitor.value(
          is_of_m ? first.in_m + entry : -1,
          reads_n ? first.in_n + ((is_of_m ? others[step] : entry) - sizes.of_m) : -1);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < batch; ++step) {
      const int entry = team.thread() + step * threads;
      const bool is_of_m = entry < sizes.of_m;
      if (entry >= sizes.entries || (!is_of_m && is_pair[step])) continue;
      mine.entry(place_of(smaller(entry, others[step]), larger(entry, others[step])),
                 shared.columns[entry], values[step]);
    }
    for (int row = team.thread(); row < sizes.rows; row += threads) {
      mine.row_end(first.row + row, place_of(shared.bounds[0][row + 1], shared.bounds[1][row + 1]));
    }
    mine.tile_end(team.rank(), place_of(sizes.of_m, sizes.entries));
  }
};

template <class Team, class Exec, class Visitor>
void merge_on_teams(const char* label, const Exec& exec, const SumAnalysis& plan,
                    const Visitor& visitor) {
  const Csr& m = plan.sorted.m;
  const Csr& n = plan.sorted.n;
  launch_teams<Team>(
      label, exec, plan.tiles.count,
      MergeTile<Team, Visitor>{m.offsets, m.columns, n.offsets, n.columns, plan.tiles, visitor});
}

}  // namespace longstride::detail::add
