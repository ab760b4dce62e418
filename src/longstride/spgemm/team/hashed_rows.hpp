#pragma once

// Rows whose columns fit in a hash table in scratch memory. A row's table grows with its lanes, so
// one kernel with one amount of scratch serves every such bin.

#include <longstride/base/hash.hpp>
#include <longstride/spgemm/team/lane_group.hpp>

namespace longstride::detail {

struct ScratchTable {
  Key* keys;
  int slots_shift;

  [[nodiscard]] LONGSTRIDE_INLINE Key home(Key column) const {
    return column * static_cast<Key>(golden_ratio_bits >> 32) >> (32 - slots_shift);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Key after(Key slot) const {
    return (slot + 1) & ((1U << slots_shift) - 1);
  }

  /// Returns the slot of `column`, and counts it in `added` if it is new.
  template <class Team>
  LONGSTRIDE_INLINE Key insert(const Team& team, Key column, Key& added) const {
    for (Key slot = home(column);; slot = after(slot)) {
      Key found = team.peek(keys + slot);
      if (found == no_key) {
        found = team.compare_and_swap(keys + slot, no_key, column);
        added += found == no_key ? 1 : 0;
      }
      if (found == column || found == no_key) return slot;
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Key find(Key column) const {
    Key slot = home(column);
    while (keys[slot] != column) slot = after(slot);
    return slot;
  }
};

inline constexpr int hashed_row_threads = 1 << most_lanes_shift;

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
  static constexpr Index products_per_lane = 12;
  static constexpr int scratch_bytes = 4 * ((threads << slots_shift) + threads);

  BinnedRows bin;
  int lanes_shift;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, lanes_shift);
    Key* scratch = team.template scratch<Key>();
    const ScratchTable table{scratch + (group.first_thread() << slots_shift),
                             lanes_shift + slots_shift};
    Key* total = scratch + ((threads << slots_shift) + group.number());
    const Index which = team.rank() * (threads >> lanes_shift) + group.number();
    const Index row = which < bin.count ? bin.rows[which] : -1;

    fill_chunks(group, table.keys, (1 << slots_shift) / 4, no_key);
    if (group.lane() == 0) *total = 0;
    group.barrier();
    Key added = 0;
    if (row >= 0) {
      bin.for_each_product<NoValue, 1>(row, group.lane(), lanes_shift, [&](Key column, NoValue) {
        table.insert(team, column, added);
      });
    }
    added = sum_over_lanes(team, added, smaller(group.size(), Team::lanes));
    if (group.lane() % Team::lanes == 0) team.add(total, added);
    group.barrier();
    if (row >= 0 && group.lane() == 0) bin.arrays.offsets[row] = *total;
  }
};

inline constexpr int hashed_entries_per_lane = 4;

template <class Scalar>
struct MultiplyHashedRows {
  static constexpr int threads = hashed_row_threads;
  static constexpr int teams_per_processor = sizeof(Scalar) > 8 ? 4 : 6;
  static constexpr int slots_shift = 3;
  static constexpr int slots_per_lane = 1 << slots_shift;
  static constexpr int slots = threads * slots_per_lane;
  static constexpr int scratch_bytes =
      slots * static_cast<int>(sizeof(Scalar) + sizeof(Key)) +
      4 * (threads * hashed_entries_per_lane + (threads >> fewest_lanes_shift));

  BinnedRows bin;
  int lanes_shift;
  Csr c;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const LaneGroup group(team, lanes_shift);
    Scalar* sums = team.template scratch<Scalar>() + (group.first_thread() << slots_shift);
    Key* words = reinterpret_cast<Key*>(team.template scratch<Scalar>() + slots);
    const ScratchTable table{words + (group.first_thread() << slots_shift),
                             lanes_shift + slots_shift};
    Key* list = words + (slots + group.first_thread() * hashed_entries_per_lane);
    Key* listed = words + (slots + threads * hashed_entries_per_lane + group.number());
    const Index which = team.rank() * (threads >> lanes_shift) + group.number();
    const Index row = which < bin.count ? bin.rows[which] : -1;
    const Index first_entry = row >= 0 ? bin.arrays.offsets[row] : 0;

    fill_chunks(group, sums, slots_per_lane * static_cast<int>(sizeof(Scalar)) / 16, 0);
    fill_chunks(group, table.keys, slots_per_lane / 4, no_key);
    fill_chunks(group, list, 1, no_key);
    if (group.lane() == 0) *listed = 0;
    group.barrier();
    if (row >= 0) {
      bin.for_each_product<Scalar, 1>(row, group.lane(), lanes_shift, [&](Key column, Scalar term) {
        Key added = 0;
        add_atomically<false>(team, sums + table.insert(team, column, added), term);
      });
    }
    group.barrier();
    list_columns(team, group, table, list, listed);
    group.barrier();

    auto* chunks = reinterpret_cast<Chunk*>(list);
    Chunk keys = chunks[group.lane()];
    group.sort(keys, chunks);
    chunks[group.lane()] = keys;
    group.barrier();

    LONGSTRIDE_UNROLL
    for (int i = 0; i < hashed_entries_per_lane; ++i) {
      const int place = i * group.size() + group.lane();
      if (list[place] == no_key) break;
      c.columns.set(first_entry + place, list[place]);
      static_cast<Scalar*>(c.values)[first_entry + place] = sums[table.find(list[place])];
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

}  // namespace longstride::detail
