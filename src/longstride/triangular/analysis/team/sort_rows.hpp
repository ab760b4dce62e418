#pragma once

// A stable radix sort of the rows, which keeps bundles together and neighbours near.

#include <longstride/core/ranges.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/triangular/analysis/team/step_shapes.hpp>
#include <longstride/triangular/team/schedule.hpp>
#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// The level of a row's bundle, and below it the rank of its kind among the kinds that occur.
struct RowKeys {
  TriangleRows rows;
  StepShapes shapes;
  std::uint32_t kinds;
  int kind_bits;

  LONGSTRIDE_INLINE Index operator()(Index row) const {
    const Index step = rows.step(row);
    return (shapes.levels[step] - place_in_bundle(shapes.inner_needs[step])) << kind_bits |
           arch::count_ones(kinds & ((1U << shapes.kinds[step]) - 1));
  }
};

inline constexpr int most_digit_bits = 8;

/// Each warp of the sort takes a share of the rows.
constexpr Index sorting_warps(Index size) { return smaller<Index>(ceil_div(size, 512), 4096); }

/// Counts the digits of each warp's share, or with the counts' offsets puts the rows in order.
template <class Team>
struct SortPass {
  using Mask = typename Team::Mask;
  static constexpr int threads = 4 * Team::lanes;
  static constexpr int teams_per_processor = 8;
  static constexpr int scratch_bytes = (4 << most_digit_bits) * static_cast<int>(sizeof(Index));
  static constexpr int batch = 4;

  RowKeys keys;
  Index warps;
  int shift;
  int bits;
  IndexArray from;  ///< Null for the order of the steps.
  IndexArray to;    ///< Null to count.
  Index* counts;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index warp = team.rank() * (threads / Team::lanes) + team.warp();
    if (warp >= warps) return;
    Index* cursors = team.template scratch<Index>() + (team.warp() << most_digit_bits);
    for (int digit = team.lane(); digit < 1 << bits; digit += Team::lanes) {
      cursors[digit] = to.data == nullptr ? 0 : counts[digit * warps + warp];
    }
    team.warp_barrier();
    for (Span mine = granular_share(keys.rows.size, Team::lanes, warps, warp); mine.size() > 0;) {
      Index rows[batch];
      int digits[batch];
      LONGSTRIDE_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Index i = smaller(mine.begin + b * Team::lanes + team.lane(), mine.end - 1);
        rows[b] = from.data == nullptr ? keys.rows.step(i) : from[i];
        digits[b] = static_cast<int>(keys(rows[b]) >> shift) & ((1 << bits) - 1);
      }
      LONGSTRIDE_UNROLL
      for (int b = 0; b < batch; ++b, mine.begin += Team::lanes) {
        if (mine.size() > 0) place(team, rows[b], digits[b], team.lane() < mine.size(), cursors);
      }
    }
    for (int digit = team.lane(); to.data == nullptr && digit < 1 << bits; digit += Team::lanes) {
      counts[digit * warps + warp] = cursors[digit];
    }
  }

  LONGSTRIDE_INLINE void place(const Team& team, Index row, int digit, bool exists,
                               Index* cursors) const {
    Mask equals = team.ballot(exists);
    for (int bit = 0; bit < bits; ++bit) {
      const bool is_set = (digit >> bit & 1) != 0;
      const Mask ones = team.ballot(is_set);
      equals &= is_set ? ones : ~ones;
    }
    const auto below = static_cast<std::uint64_t>(equals & ((Mask{1} << team.lane()) - 1));
    const Index position = cursors[digit] + arch::count_ones(static_cast<std::uint32_t>(below)) +
                           arch::count_ones(static_cast<std::uint32_t>(below >> 32));
    team.warp_barrier();
    if (equals >> team.lane() == 1) cursors[digit] = position + 1;
    team.warp_barrier();
    if (exists && to.data != nullptr) to.set(position, row);
  }
};

/// `spare` is as long as `sorted`, and `counts` has room for all digits of all sorting warps.
template <class Team, class Exec>
void sort_rows(const Exec& exec, const RowKeys& keys, int key_bits, IndexArray sorted,
               IndexArray spare, Index* counts) {
  constexpr const char* label = "longstride::triangular::sort";
  using Kernel = SortPass<Team>;
  const auto passes = static_cast<int>(larger<Index>(1, ceil_div(key_bits, most_digit_bits)));
  const auto bits = static_cast<int>(ceil_div(key_bits, passes));
  const Index warps = sorting_warps(keys.rows.size);
  const Index teams = ceil_div(warps, Kernel::threads / Team::lanes);
  IndexArray from;
  for (int pass = 0; pass < passes; ++pass) {
    const IndexArray to = (passes - pass) % 2 == 1 ? sorted : spare;
    launch_teams<Team>(label, exec, teams,
                       Kernel{keys, warps, pass * bits, bits, from, {}, counts});
    scan_range(label, exec, warps << bits, ExclusiveSum{counts});
    launch_teams<Team>(label, exec, teams,
                       Kernel{keys, warps, pass * bits, bits, from, to, counts});
    from = to;
  }
}

}  // namespace longstride::detail::triangular
