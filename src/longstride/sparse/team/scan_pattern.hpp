#pragma once

#include <longstride/base/hash.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/last_arrival.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

/// In each round a thread takes `steps` columns and offsets, a team's width apart. Their places
/// depend neither on the matrix's capacity nor on the number of teams, so neither does the hash.
template <class Team>
struct ScanPattern {
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  static constexpr int steps = 8;
  static constexpr int reach = steps * threads;

  struct Shared {
    PatternScan of_warps[threads / Team::lanes];
    bool is_last;
  };
  static constexpr int scratch_bytes = sizeof(Shared);

  Csr matrix;
  std::uint64_t column_limit;
  std::uint64_t offset_limit;
  bool notes_order;
  Index teams;
  PatternScan* of_teams;  ///< The first ends as the whole.
  ArrivalCounter* arrivals;
  PatternScan* result;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Shared& shared = *team.template scratch<Shared>();
    const PatternScan start = PatternScan::start(matrix);
    PatternScan found = start;
    for (Index first = team.rank() * reach + team.thread();
         first < larger(start.entry_count, matrix.row_count); first += teams * reach) {
      if (first < start.entry_count && matrix.columns.wide) {
        scan_columns<std::uint64_t>(first, found);
      } else if (first < start.entry_count) {
        scan_columns<std::uint32_t>(first, found);
      }
      if (first < matrix.row_count && matrix.offsets.wide) {
        scan_offsets<std::uint64_t>(first, found);
      } else if (first < matrix.row_count) {
        scan_offsets<std::uint32_t>(first, found);
      }
    }
    join_threads(team, shared, found);

    if (teams > 1) {
      if (team.thread() == 0) of_teams[team.rank()] = found;
      if (!team_arrives_last(team, arrivals, teams, shared.is_last)) return;
      found = start;
      for (Index other = team.thread(); other < teams; other += threads)
        found.join(of_teams[other]);
      join_threads(team, shared, found);
    }
    if (team.thread() == 0) *result = *of_teams = found;
  }

  /// Leaves the team's findings in its first thread.
  LONGSTRIDE_INLINE static void join_threads(const Team& team, Shared& shared, PatternScan& found) {
    found.hash = sum_over_lanes(team, found.hash, Team::lanes);
    found.descents = sum_over_lanes(team, found.descents, Team::lanes);
    found.longest_row = greatest_of_warp(team, found.longest_row);
    if (team.ballot(!found.is_valid()) != 0) {
      found.first_bad_offset = least_of_warp(team, found.first_bad_offset);
      found.first_bad_column = least_of_warp(team, found.first_bad_column);
    }
    if (team.lane() == 0) shared.of_warps[team.warp()] = found;
    team.barrier();
    for (int warp = 1; team.thread() == 0 && warp < threads / Team::lanes; ++warp)
      found.join(shared.of_warps[warp]);
  }

  /// A thread's indices are summed with these and mixed once. They are odd, so no change of one
  /// index goes unseen.
  LONGSTRIDE_INLINE static constexpr std::uint64_t multiplier(int step) {
    return mix_bits(static_cast<std::uint64_t>(step + 1) * golden_ratio_bits) | 1;
  }

  template <class T>
  LONGSTRIDE_INLINE void scan_columns(Index first, PatternScan& found) const {
    const T* mine = static_cast<const T*>(matrix.columns.data) + found.first_entry + first;
    const auto left = static_cast<int>(smaller<Index>(found.entry_count - first, reach));
    std::uint64_t sum = static_cast<std::uint64_t>(2 * first) * golden_ratio_bits;
    T largest = 0;
    int descents = 0;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int i = step * threads;
      const T column = i < left ? mine[i] : 0;
      const bool compares = notes_order && i < left && (step > 0 || first > 0);
      const T before = compares ? mine[i - 1] : 0;
      sum += column * multiplier(step);
      largest = larger(largest, column);
      descents += compares && column <= before ? 1 : 0;
    }
    found.hash += mix_bits(sum);
    found.descents += descents;
    if (largest < column_limit) return;
    int i = 0;
    while (mine[i] < column_limit) i += threads;
    found.first_bad_column = smaller(found.first_bad_column, found.first_entry + first + i);
  }

  /// Of the ends of rows.
  template <class T>
  LONGSTRIDE_INLINE void scan_offsets(Index first, PatternScan& found) const {
    const T* mine = static_cast<const T*>(matrix.offsets.data) + first;
    const auto left = static_cast<int>(smaller<Index>(matrix.row_count - first, reach));
    const auto limit = static_cast<T>(offset_limit);
    const auto compared = static_cast<T>(
        notes_order ? smaller(static_cast<std::uint64_t>(found.first_entry + found.entry_count),
                              offset_limit)
                    : 0);
    std::uint64_t sum = static_cast<std::uint64_t>(2 * first + 1) * golden_ratio_bits;
    T longest = 0;
    int descents = 0;
    int first_bad = reach;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int i = step * threads;
      const T begin = i < left ? mine[i] : 0;
      const T end = i < left ? mine[i + 1] : 0;
      const bool compares = begin < end && end < compared;
      const Index last = compares ? matrix.columns[static_cast<Index>(end) - 1] : -1;
      const Index next = compares ? matrix.columns[static_cast<Index>(end)] : 0;
      sum += end * multiplier(step);
      longest = larger<T>(longest, end - begin);
      descents += next <= last ? 1 : 0;
      first_bad = smaller(first_bad, end < begin || end > limit ? i : int{reach});
    }
    found.hash += mix_bits(sum);
    found.descents -= descents;
    found.longest_row = larger(found.longest_row, static_cast<Index>(longest));
    if (first_bad < reach)
      found.first_bad_offset = smaller(found.first_bad_offset, first + first_bad + 1);
  }
};

/// Queues the scan into `*result`. The memory that it returns starts with a copy for later kernels.
template <class Team, class Exec>
Lease scan_pattern_on_teams(const char* label, const Exec& exec, const Csr& matrix,
                            bool notes_order, PatternScan* result) {
  using Kernel = ScanPattern<Team>;
  const Index most_teams = Team::processors(exec) * Kernel::teams_per_processor;
  const Index teams =
      smaller(ceil_div(larger(matrix.capacity, matrix.row_count + 1), Kernel::reach), most_teams);
  const auto offset_limit =
      static_cast<std::uint64_t>(smaller(matrix.capacity, matrix.offsets.largest()));
  Lease of_teams = temporary<PatternScan>(label, exec, most_teams);
  const Lease arrivals = borrow_counters(library_pool(), exec, 1);
  launch_teams<Team>(label, exec, teams,
                     Kernel{matrix, column_limit_of(matrix), offset_limit, notes_order, teams,
                            of_teams.data<PatternScan>(), arrivals.data<ArrivalCounter>(), result});
  return of_teams;
}

}  // namespace longstride::detail
