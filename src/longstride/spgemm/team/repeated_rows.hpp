#pragma once

// Finds the rows that have the columns of the row before, as the unknowns of one node do.

#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

/// A group of lanes for each row.
struct FindRepeatedRows {
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 8;
  static constexpr int scratch_bytes = sizeof(WarpTotals<Key, threads>);

  Entries matrix;
  Index row_count;
  int lanes_shift;  ///< At most a warp's.
  bool* repeats;
  Index* repeated_entries;  ///< May be null.

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, lanes_shift);
    const Index row = team.rank() * (threads >> lanes_shift) + group.number();
    Span mine;
    if (row < row_count && row % tuning::most_like_rows != 0) {
      mine = matrix.row(row);
      if (mine.size() != matrix.row(row - 1).size() || mine.size() > tuning::longest_repeated_row)
        mine = {};
    }
    auto size = static_cast<int>(mine.size());
    const IndexWords columns = matrix.columns.from(mine.begin - size);
    for (int i = group.lane(); team.ballot(i < size) != 0; i += group.size()) {
      if ((team.ballot(i < size && columns[i] != columns[size + i]) & group.lanes_in_warp()) != 0)
        size = 0;
    }
    if (row < row_count && group.lane() == 0) repeats[row] = size > 0;
    const Key found = scan_over_team<threads>(team, static_cast<Key>(group.lane() == 0 ? size : 0),
                                              team.template scratch<Key>())
                          .total;
    if (team.thread() == 0 && found > 0 && repeated_entries != nullptr)
      Kokkos::atomic_add(repeated_entries, Index{found});
  }
};

}  // namespace longstride::detail::spgemm
