#pragma once

// A stable radix sort for teams, from the least digit up. Keys has size(), the unsorted items as
// item(place), and their keys as keys(item). Items are indices, and the keys are never stored.

#include <longstride/core/index_array.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/primitives/warp.hpp>

namespace longstride::detail {

inline constexpr int most_digit_bits = 8;

/// Each warp of the sort takes a share of the items.
constexpr Index sorting_warps(Index size) { return smaller<Index>(ceil_div(size, 512), 4096); }

constexpr Index radix_sort_counts(Index size) { return sorting_warps(size) << most_digit_bits; }

/// Counts the digits of each warp's share, or with the counts' offsets puts the items in order.
template <class Team, class Keys>
struct RadixSortPass {
  using Mask = typename Team::Mask;
  static constexpr int threads = 4 * Team::lanes;
  static constexpr int teams_per_processor = 8;
  static constexpr int scratch_bytes = (4 << most_digit_bits) * static_cast<int>(sizeof(Index));
  static constexpr int batch = 4;

  Keys keys;
  Index warps;
  int shift;
  int bits;
  IndexArray from;  ///< Null for the unsorted items.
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
    for (Span mine = granular_share(keys.size(), Team::lanes, warps, warp); mine.size() > 0;) {
      Index items[batch];
      int digits[batch];
      LONGSTRIDE_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Index i = smaller(mine.begin + b * Team::lanes + team.lane(), mine.end - 1);
        items[b] = from.data == nullptr ? keys.item(i) : from[i];
        digits[b] = static_cast<int>(keys(items[b]) >> shift) & ((1 << bits) - 1);
      }
      LONGSTRIDE_UNROLL
      for (int b = 0; b < batch; ++b, mine.begin += Team::lanes) {
        if (mine.size() > 0) place(team, items[b], digits[b], team.lane() < mine.size(), cursors);
      }
    }
    for (int digit = team.lane(); to.data == nullptr && digit < 1 << bits; digit += Team::lanes) {
      counts[digit * warps + warp] = cursors[digit];
    }
  }

  LONGSTRIDE_INLINE void place(const Team& team, Index item, int digit, bool exists,
                               Index* cursors) const {
    Mask equals = team.ballot(exists);
    for (int bit = 0; bit < bits; ++bit) {
      const bool is_set = (digit >> bit & 1) != 0;
      const Mask ones = team.ballot(is_set);
      equals &= is_set ? ones : ~ones;
    }
    const Index position = cursors[digit] + rank_among(team, equals);
    team.warp_barrier();
    if (equals >> team.lane() == 1) cursors[digit] = position + 1;
    team.warp_barrier();
    if (exists && to.data != nullptr) to.set(position, item);
  }
};

/// `spare` is as long as `sorted`, and `counts` has radix_sort_counts() places.
template <class Team, class Exec, class Keys>
void radix_sort(const char* label, const Exec& exec, const Keys& keys, int key_bits,
                IndexArray sorted, IndexArray spare, Index* counts) {
  using Kernel = RadixSortPass<Team, Keys>;
  const auto passes = static_cast<int>(larger<Index>(1, ceil_div(key_bits, most_digit_bits)));
  const auto bits = static_cast<int>(ceil_div(key_bits, passes));
  const Index warps = sorting_warps(keys.size());
  const Index teams = ceil_div(warps, Kernel::threads / Team::lanes);
  IndexArray from;
  for (int pass = 0; pass < passes; ++pass) {
    const IndexArray to = (passes - pass) % 2 == 1 ? sorted : spare;
    launch_teams<Team>(label, exec, teams,
                       Kernel{keys, warps, pass * bits, bits, from, {}, counts});
    exclusive_sum(label, exec, warps << bits, CountsInPlace{counts});
    launch_teams<Team>(label, exec, teams,
                       Kernel{keys, warps, pass * bits, bits, from, to, counts});
    from = to;
  }
}

}  // namespace longstride::detail
