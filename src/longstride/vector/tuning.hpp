#pragma once

// How sums are cut into parts. That depends on the shape and the layout alone, and not on the
// device or the number of threads, so that the bits do not either.

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::vector::tuning {

inline constexpr int threads_shift = 8;
inline constexpr int threads = 1 << threads_shift;
/// The 16-byte loads that a thread has in flight for each vector.
inline constexpr int packs_in_flight = 4;
inline constexpr Index most_teams = 2048;
/// Up to so many sweeps, one wave of teams is sooner done than several.
inline constexpr Index most_sweeps_of_a_wave = 4096;
inline constexpr Index teams_of_a_wave = 512;
/// One team does this many sweeps sooner than a second launch would start.
inline constexpr Index most_sweeps_alone = 4;

inline constexpr Index host_block_rows = 512;
inline constexpr Index host_part_rows = 4 * host_block_rows;
inline constexpr Index host_most_tasks = 1024;
/// A task takes this many columns of a row-major array, so that it reads long runs.
inline constexpr Index host_group_columns = 64;

/// Each task sums one part of the rows in one group of columns.
struct SumGrid {
  Index group_columns = 1;
  Index groups = 0;
  Index part_rows = 0;
  Index parts = 1;

  /// Parts are multiples of `granule` rows.
  SumGrid(Index rows, Index columns, Index columns_in_group, Index granule, Index most_tasks)
      : group_columns(columns_in_group), groups(ceil_div(columns, columns_in_group)) {
    const Index granules = larger<Index>(ceil_div(rows, granule), 1);
    const Index each = ceil_div(granules, larger<Index>(most_tasks / groups, 1));
    part_rows = each * granule;
    parts = ceil_div(granules, each);
  }
};

constexpr Index most_teams_for(Index sweeps_of_a_column, Index groups) {
  if (sweeps_of_a_column <= most_sweeps_alone) return 1;
  return sweeps_of_a_column <= most_sweeps_of_a_wave / groups ? teams_of_a_wave : most_teams;
}

/// A team is 2^shift columns wide: as wide as the rows if those are contiguous, and otherwise as
/// the columns are too short for it.
inline int across_shift(Index rows, Index columns, Index rows_of_a_thread, bool is_row_major) {
  const int down = is_row_major ? 0 : arch::ceil_log2(ceil_div(rows, rows_of_a_thread));
  return smaller(larger(threads_shift - down, 0), arch::ceil_log2(columns));
}

}  // namespace longstride::detail::vector::tuning
