#pragma once

// Rows whose columns fit in a hash table in scratch memory. A row's table grows with its lanes, so
// one launch with one amount of scratch serves every such bin.

#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/spgemm/team/scratch_table.hpp>

namespace longstride::detail::spgemm {

inline constexpr int hashed_row_threads = 1 << tuning::most_lanes_shift;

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

/// Sets `per_thread` chunks for each lane of a group to `word`.
template <class Group>
LONGSTRIDE_INLINE void fill_chunks(const Group& group, void* start, int per_thread, Key word) {
  LONGSTRIDE_UNROLL
  for (int i = 0; i < per_thread; ++i) {
    static_cast<Chunk*>(start)[(i * group.size()) + group.lane()] = {{word, word, word, word}};
  }
}

struct CountHashedRows {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = 6;
  static constexpr int slots_shift = 4;
  static constexpr int scratch_bytes = 4 * ((threads << slots_shift) + threads);
  static_assert(tuning::counted_work_per_lane < 1 << slots_shift);

  Inputs in;
  HashedBins bins;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const auto [lanes_shift, row] = bins.choose(team, in.arrays.binned);
    const LaneGroup group(team, lanes_shift);
    const RowWork mine = row >= 0 ? in.work_of(row) : RowWork{};
    Key* scratch = team.template scratch<Key>();
    const ScratchTable table{scratch + (group.first_thread() << slots_shift),
                             {lanes_shift + slots_shift, in.seed}};
    Key* total = scratch + ((threads << slots_shift) + group.number());

    fill_chunks(group, table.keys, (1 << slots_shift) / 4, no_key);
    if (group.lane() == 0) *total = 0;
    group.barrier();
    Key added = 0;
    in.for_each_product<NoValue, 4, Pace::in_step>(
        team, mine, lanes_shift,
        [&](Key column, NoValue) { table.insert_in_step(team, column, added); });
    added = sum_over_lanes(team, added, smaller(group.size(), Team::lanes));
    if (group.lane() % Team::lanes == 0) team.add(total, added);
    group.barrier();
    if (row >= 0 && group.lane() == 0) in.arrays.wide_offsets()[row] = *total;
  }
};

inline constexpr int hashed_entries_per_lane = 4;

template <class Scalar>
struct MultiplyHashedRows {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : 6;
  static constexpr int slots_shift = 3;
  static constexpr int most_copies_shift = 6;
  static constexpr int slots_per_lane = 1 << slots_shift;
  static constexpr int slots = threads * slots_per_lane;
  static constexpr int scratch_bytes =
      slots * static_cast<int>(sizeof(Scalar) + sizeof(Key)) +
      4 * (threads * hashed_entries_per_lane + (threads >> tuning::fewest_lanes_shift));

  Inputs in;
  HashedBins bins;
  Entries c;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const auto [lanes_shift, row] = bins.choose(team, in.arrays.binned);
    const LaneGroup group(team, lanes_shift);
    const RowWork mine = row >= 0 ? in.work_of(row) : RowWork{};
    Scalar* sums = team.template scratch<Scalar>() + (group.first_thread() << slots_shift);
    Key* words = reinterpret_cast<Key*>(team.template scratch<Scalar>() + slots);
    Key* list = words + (slots + group.first_thread() * hashed_entries_per_lane);
    Key* listed = words + (slots + threads * hashed_entries_per_lane + group.number());
    const Index first_entry = row >= 0 ? in.arrays.wide_offsets()[row] : 0;
    const auto length =
        static_cast<int>(row >= 0 ? in.arrays.wide_offsets()[row + 1] - first_entry : 0);
    // Many lanes would wait for each other at the few sums of a short row. So its table is smaller,
    // and neighbouring lanes have their own copy of the sums.
    const int copies_shift = larger(smaller(lanes_shift + slots_shift - 2 - arch::ceil_log2(length),
                                            smaller(lanes_shift, int{most_copies_shift})),
                                    0);
    const int table_shift = lanes_shift + slots_shift - copies_shift;
    const ScratchTable table{words + (group.first_thread() << slots_shift), {table_shift, in.seed}};
    Scalar* own_sums = sums + (group.lane() >> (lanes_shift - copies_shift) << table_shift);

    fill_chunks(group, sums, slots_per_lane * static_cast<int>(sizeof(Scalar)) / 16, 0);
    fill_chunks(group, table.keys, slots_per_lane / 4, no_key);
    fill_chunks(group, list, 1, no_key);
    if (group.lane() == 0) *listed = 0;
    group.barrier();
    in.for_each_product<Scalar, 1, Pace::in_step>(
        team, mine, lanes_shift, [&](Key column, Scalar term) {
          Key added = 0;
          const Key slot = table.insert_in_step(team, column, added);
          if (column != no_key) add_atomically<false>(team, own_sums + slot, term);
        });
    if (in.knows_columns) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < hashed_entries_per_lane; ++i) {
        const int place = i * group.size() + group.lane();
        if (place < length) list[place] = c.key(first_entry + place);
      }
    }
    group.barrier();
    if (!in.knows_columns) {
      list_columns(team, group, table, list, listed);
      group.barrier();
      auto* chunks = reinterpret_cast<Chunk*>(list);
      Chunk keys = chunks[group.lane()];
      sort_in_registers(group, keys.word, chunks);
      chunks[group.lane()] = keys;
      group.barrier();
    }

    LONGSTRIDE_UNROLL
    for (int i = 0; i < hashed_entries_per_lane; ++i) {
      const int place = i * group.size() + group.lane();
      if (place >= length) break;
      const Key column = list[place];
      if (!in.knows_columns) c.set_column(first_entry + place, column);
      const Scalar* copies = sums + table.find(column);
      Scalar sum = copies[0];
      LONGSTRIDE_NO_UNROLL
      for (int copy = 1; copy < 1 << copies_shift; ++copy) sum += copies[copy << table_shift];
      static_cast<Scalar*>(c.values)[first_entry + place] = sum;
    }
  }

  template <class Team, class Group>
  LONGSTRIDE_INLINE static void list_columns(const Team& team, const Group& group,
                                             const ScratchTable& table, Key* list, Key* listed) {
    const auto* chunks = reinterpret_cast<const Chunk*>(table.keys) + group.lane();
    const Chunk mine[] = {chunks[0], chunks[group.size()]};
    Key count = 0;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < slots_per_lane; ++i) count += mine[i / 4].word[i % 4] != no_key ? 1 : 0;
    Key place = team.add(listed, count);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < slots_per_lane; ++i) {
      if (mine[i / 4].word[i % 4] != no_key) list[place++] = mine[i / 4].word[i % 4];
    }
  }
};

}  // namespace longstride::detail::spgemm
