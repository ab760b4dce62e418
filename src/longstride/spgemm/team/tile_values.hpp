#pragma once

// The values of rows that are too long for one table, once their columns are in C: a team for each
// tile of neighbouring entries.

#include <longstride/sparse/team/sort_tiles.hpp>
#include <longstride/spgemm/team/ordered_sums.hpp>
#include <longstride/spgemm/team/scratch_table.hpp>

namespace longstride::detail::spgemm {

template <class Team, class Scalar, class Column, bool Deep>
struct MultiplyTiles {
  static constexpr int threads_shift = 8;
  static constexpr int threads = 1 << threads_shift;
  static constexpr int teams_per_processor = 4;
  /// The entries whose sums fit at once.
  static constexpr int capacity = sizeof(Scalar) > 8 || sizeof(Column) > sizeof(Key)
                                      ? tuning::tile_entries / 2
                                      : tuning::tile_entries;
  static constexpr int slots_shift = std::bit_width(unsigned{capacity});
  using Sums = OrderedSums<Team, threads, Scalar, Column, Deep>;
  static_assert(tuning::most_unsorted_tiles * tuning::tile_entries <= Sums::longest_addend);

  struct alignas(16) Scratch {
    Scalar sums[capacity];
    Column keys[2 * capacity];
    std::uint16_t ranks[2 * capacity];
    typename Sums::Scratch walk;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  Inputs in;
  Entries c;
  const GroupTile* tiles;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const auto [row, first] = tiles[team.rank()];
    const Index* offsets = in.arrays.wide_offsets();
    const Span all{offsets[row], offsets[row + 1]};
    const Index end = smaller(all.begin + first + tuning::tile_entries, all.end);
    LONGSTRIDE_NO_UNROLL
    for (Index begin = all.begin + first; begin < end; begin += capacity) {
      multiply(team, in.work_of(row), all.size(), begin,
               static_cast<int>(smaller<Index>(end - begin, capacity)));
      team.barrier();
    }
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, const RowWork& row, Index length, Index begin,
                                  int count) const {
    const LaneGroup group(team, threads_shift);
    auto& scratch = *team.template scratch<Scratch>();
    const ScratchTable<Column> table{scratch.keys, {slots_shift, in.seed}};
    Column columns[capacity / threads];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < capacity / threads; ++i) {
      const int rank = i * threads + team.thread();
      columns[i] = rank < count ? c.column<Column>(begin + rank) : no_column<Column>;
    }
    const Column least = c.column<Column>(begin);
    const Column greatest = c.column<Column>(begin + count - 1);
    fill_scratch<capacity / threads>(group, scratch.sums, 0);
    fill_scratch<2 * capacity / threads>(group, scratch.keys, no_key);
    team.barrier();
    LONGSTRIDE_UNROLL
    for (int i = 0; i < capacity / threads; ++i) {
      Key added = 0;
      const int slot = table.insert_in_step(team, columns[i], added);
      if (added != 0) scratch.ranks[slot] = static_cast<std::uint16_t>(i * threads + team.thread());
    }

    const bool narrows = in.b_ascends && count < length;
    const auto products = static_cast<Key>(narrows ? Index{row.work} * count / length : row.work);
    Sums(group, scratch.walk, in, row.a_entries, products, row.work == length)
        .add_to(
            scratch.sums,
            [&](Span entries) { return narrows ? within(entries, least, greatest) : entries; },
            [&](Column column) {
              return column >= least && column <= greatest ? scratch.ranks[table.find(column)] : -1;
            });
    for (int i = team.thread(); i < count; i += threads)
      static_cast<Scalar*>(c.values)[begin + i] = scratch.sums[i];
  }

  /// Two searches in one loop, so that their loads overlap.
  [[nodiscard]] LONGSTRIDE_INLINE Span within(Span entries, Column least, Column greatest) const {
    const IndexWords columns = in.b.columns.from(entries.begin);
    Key before = 0;
    Key through = 0;
    for (auto size = static_cast<Key>(entries.size()) + 1; size > 1; size -= size / 2) {
      before += columns.as<Column>(before + size / 2 - 1) < least ? size / 2 : 0;
      through += columns.as<Column>(through + size / 2 - 1) <= greatest ? size / 2 : 0;
    }
    return {entries.begin + before, entries.begin + through};
  }
};

}  // namespace longstride::detail::spgemm
