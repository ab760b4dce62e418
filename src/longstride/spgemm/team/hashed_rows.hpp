#pragma once

// Rows whose columns fit in a hash table in scratch memory. A row's table grows with its lanes, so
// one launch with one amount of scratch serves every such bin.

#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spgemm/team/ordered_sums.hpp>
#include <longstride/spgemm/team/scratch_table.hpp>

namespace longstride::detail::spgemm {

inline constexpr int hashed_row_threads = 1 << tuning::most_lanes_shift;

LONGSTRIDE_INLINE constexpr int hashed_entries_per_lane(bool has_wide_columns) {
  return has_wide_columns ? 2 : 4;
}

/// The rows of all hashed bins. They are listed from the longest down, so that those start first.
struct HashedBins {
  static constexpr int count = tuning::most_lanes_shift - tuning::fewest_lanes_shift + 1;

  struct Choice {
    int lanes_shift;
    Index row;  ///< Negative for a group that has none.
  };

  /// Where each bin starts among the teams and in the list of binned rows.
  Index first_teams[count + 1]{};
  Index first_rows[count + 1]{};

  explicit HashedBins(const Tally& bins) {
    first_rows[0] = bins.rows[spilled_bin] + bins.rows[window_bin];
    for (int i = 0; i < count; ++i) {
      const Index rows = bins.rows[tuning::most_lanes_shift - i];
      first_teams[i + 1] = first_teams[i] + ceil_div(rows, Index{1} << i);
      first_rows[i + 1] = first_rows[i] + rows;
    }
  }

  [[nodiscard]] Index team_count() const { return first_teams[count]; }

  template <class Team>
  [[nodiscard]] LONGSTRIDE_INLINE Choice choose(const Team& team, IndexArray binned) const {
    int bin = 0;  // A team has 2^bin rows.
    LONGSTRIDE_UNROLL
    for (int i = 1; i < count; ++i) bin += team.rank() >= first_teams[i] ? 1 : 0;
    const int lanes_shift = tuning::most_lanes_shift - bin;
    const Index place = first_rows[bin] + ((team.rank() - first_teams[bin]) << bin) +
                        (team.thread() >> lanes_shift);
    return {lanes_shift, place < first_rows[bin + 1] ? binned[place] : -1};
  }
};

/// Wide columns have no windows, so their longer rows try the largest table.
template <class Column>
struct CountHashedRows {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = 6;
  static constexpr int slots_shift = 4;
  static constexpr int scratch_bytes =
      (sizeof(Column) * threads << slots_shift) + sizeof(Key) * threads;
  static_assert(tuning::counted_work_per_lane < 1 << slots_shift);

  Inputs in;
  HashedBins bins;
  TeamShare share;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    constexpr bool is_wide = sizeof(Column) > sizeof(Key);
    constexpr Key longest = threads * tuning::counted_work_per_lane;
    const auto [lanes_shift, row] = bins.choose(team, in.arrays.binned);
    const LaneGroup group(team, lanes_shift);
    const RowWork mine = row >= 0 ? in.work_of(row) : RowWork{};
    auto* keys = team.template scratch<Column>();
    const ScratchTable<Column> table{keys + (group.first_thread() << slots_shift),
                                     {lanes_shift + slots_shift, in.seed}};
    Key* total = reinterpret_cast<Key*>(keys + (threads << slots_shift)) + group.number();

    fill_scratch<1 << slots_shift>(group, table.keys, no_key);
    if (group.lane() == 0) *total = 0;
    group.barrier();
    const bool is_too_much = is_wide && !share.allows(mine);
    Key added = 0;
    in.for_each_column<Column, Pace::in_step>(team, is_too_much ? RowWork{} : mine, lanes_shift,
                                              [&](Column column) {
                                                if (is_wide && team.peek(total) > longest)
                                                  column = no_column<Column>;
                                                table.insert_in_step(team, column, added);
                                                if (is_wide && added != 0) {
                                                  team.add(total, added);
                                                  added = 0;
                                                }
                                              });
    added = sum_over_lanes(team, added, smaller(group.size(), Team::lanes));
    if (group.lane() % Team::lanes == 0) team.add(total, added);
    group.barrier();
    if (row < 0 || group.lane() > 0) return;
    if (is_too_much || (is_wide && *total > longest)) {
      in.arrays.work[row] = RowArrays::spilled;
    } else {
      in.arrays.wide_offsets()[row] = *total;
    }
  }
};

template <class Team, class Scalar, class Column, bool Deep>
struct MultiplyHashedRows {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = Deep ? 4 : 5;
  static constexpr bool is_wide = sizeof(Column) > sizeof(Key);
  static constexpr int entries_per_lane = hashed_entries_per_lane(is_wide);
  static constexpr int slots_per_lane = 2 * entries_per_lane;
  static constexpr int slots_shift = slots_per_lane == 8 ? 3 : 2;
  using Sums = OrderedSums<Team, threads, Scalar, Column, Deep>;
  using Four = FourKeys<Column>;

  struct alignas(16) Scratch {
    Scalar sums[threads * slots_per_lane];
    Column keys[threads * slots_per_lane];
    typename Sums::Scratch walk;
    Four wide_lists[is_wide ? threads : 1];  ///< Narrow ones take the place of the addends.
    Key listed[threads >> tuning::fewest_lanes_shift];
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  Inputs in;
  HashedBins bins;
  Entries c;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const auto [lanes_shift, row] = bins.choose(team, in.arrays.binned);
    const LaneGroup group(team, lanes_shift);
    const RowWork mine = row >= 0 ? in.work_of(row) : RowWork{};
    const Index first_entry = row >= 0 ? in.arrays.wide_offsets()[row] : 0;
    const auto length =
        static_cast<int>(row >= 0 ? in.arrays.wide_offsets()[row + 1] - first_entry : 0);
    auto& scratch = *team.template scratch<Scratch>();
    Scalar* sums = scratch.sums + (group.first_thread() << slots_shift);
    const ScratchTable<Column> table{scratch.keys + (group.first_thread() << slots_shift),
                                     {lanes_shift + slots_shift, in.seed}};

    fill_scratch<slots_per_lane>(group, sums, 0);
    fill_scratch<slots_per_lane>(group, table.keys, no_key);
    Sums(group, scratch.walk, in, mine.a_entries, mine.work, mine.work == static_cast<Key>(length))
        .add_to(
            sums, [](Span entries) { return entries; },
            [&](Column column) {
              Key added = 0;
              const int slot = table.insert_in_step(team, column, added);
              return column != no_column<Column> ? slot : -1;
            });
    const Column* list = in.knows_columns ? nullptr : sorted_columns(group, scratch, table);

    LONGSTRIDE_UNROLL
    for (int i = 0; i < entries_per_lane; ++i) {
      const int place = i * group.size() + group.lane();
      if (place >= length) break;
      const Column column = in.knows_columns ? c.column<Column>(first_entry + place) : list[place];
      if (!in.knows_columns) c.set_column(first_entry + place, static_cast<Index>(column));
      static_cast<Scalar*>(c.values)[first_entry + place] = sums[table.find(column)];
    }
  }

  LONGSTRIDE_INLINE static const Column* sorted_columns(const LaneGroup<Team>& group,
                                                        Scratch& scratch,
                                                        const ScratchTable<Column>& table) {
    constexpr Column none = no_column<Column>;
    const Team& team = group.team();
    static_assert(is_wide || sizeof(scratch.walk.addends) == threads * sizeof(Four));
    Four* fours = (is_wide ? scratch.wide_lists : reinterpret_cast<Four*>(scratch.walk.addends)) +
                  group.first_thread();
    auto* list = reinterpret_cast<Column*>(fours);
    Key* listed = scratch.listed + group.number();
    fours[group.lane()] = {{none, none, none, none}};
    if (group.lane() == 0) *listed = 0;
    group.barrier();

    Four mine[slots_per_lane / 4];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < slots_per_lane / 4; ++i)
      mine[i] = reinterpret_cast<const Four*>(table.keys)[i * group.size() + group.lane()];
    Key count = 0;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < slots_per_lane; ++i) count += mine[i / 4].word[i % 4] != none ? 1 : 0;
    Key place = team.add(listed, count);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < slots_per_lane; ++i) {
      if (mine[i / 4].word[i % 4] != none) list[place++] = mine[i / 4].word[i % 4];
    }
    group.barrier();

    Four keys = fours[group.lane()];
    sort_in_registers(group, keys.word, fours);
    fours[group.lane()] = keys;
    group.barrier();
    return list;
  }
};

}  // namespace longstride::detail::spgemm
