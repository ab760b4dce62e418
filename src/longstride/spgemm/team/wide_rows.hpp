#pragma once

#include <longstride/spgemm/team/hashed_rows.hpp>

namespace longstride::detail::spgemm {

/// In place of windows: writes the wide columns of a row that fit the table of CountHashedRows.
struct WriteWideColumns {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = 3;
  static constexpr int slots_shift = CountHashedRows<WideKey>::slots_shift;
  static constexpr int keys_per_thread = 1 << slots_shift;
  static constexpr int scratch_bytes = sizeof(WideKey) * threads * keys_per_thread;

  Inputs in;
  Entries c;
  Index first;  ///< In the list of binned rows.

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    constexpr int lanes_shift = tuning::most_lanes_shift;
    const Index row = in.arrays.binned[first + team.rank()];
    const LaneGroup group(team, lanes_shift);
    const ScratchTable<WideKey> table{team.template scratch<WideKey>(),
                                      {lanes_shift + slots_shift, in.seed}};
    fill_scratch<keys_per_thread>(group, table.keys, no_key);
    team.barrier();
    Key added = 0;
    in.for_each_column<WideKey, Pace::in_step>(
        team, in.work_of(row), lanes_shift,
        [&](WideKey column) { table.insert_in_step(team, column, added); });
    team.barrier();
    table.sort<keys_per_thread>(group);

    const Span entries{in.arrays.wide_offsets()[row], in.arrays.wide_offsets()[row + 1]};
    for (int i = team.thread(); i < entries.size(); i += threads)
      c.set_column(entries.begin + i, static_cast<Index>(table.keys[i]));
  }
};

}  // namespace longstride::detail::spgemm
