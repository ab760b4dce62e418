#pragma once

#include <longstride/spgemm/team/scratch_table.hpp>
#include <longstride/spgemm/team/windowed_row.hpp>

namespace longstride::detail::spgemm {

/// The columns of a wide window: hashed, and then sorted into a list.
template <class Row>
struct WindowTable {
  static constexpr int keys_per_thread = 16;
  static constexpr int slots_shift = window_threads_shift + 4;
  static constexpr int slots = window_threads * keys_per_thread;
  /// Every thread may add one more before it sees that the table is full.
  static constexpr Key most_columns = slots - 2 * window_threads;
  static constexpr Index usual_columns = Index{slots} / 8 * 5;
  static_assert(slots <= 4 * Row::most_chunks);

  const Row& row;

  /// Returns the number of columns, or more than most_columns. Unless it only counts, it lists them
  /// in order.
  [[nodiscard]] LONGSTRIDE_INLINE Key fill(Span window) const {
    const auto& team = row.team;
    auto& scratch = row.scratch;
    const ScratchTable<Key> table{scratch.words(), {slots_shift, row.in.seed}};
    row.for_each_column(window, slots / 4, no_key, [&](Key column) {
      if (team.peek(&scratch.hashed) > most_columns) return;
      Key added = 0;
      table.insert(team, column, added);
      if (added != 0) team.add(&scratch.hashed, Key{1});
    });
    const Key count = scratch.hashed;
    if (!Row::counts_only && count <= most_columns)
      table.sort<keys_per_thread>(LaneGroup(team, window_threads_shift));
    return count;
  }

  /// Where to end a window that overflowed: in the middle of a sample of its columns, so that the
  /// attempts do not depend on how far those are spread.
  [[nodiscard]] LONGSTRIDE_INLINE Index median_column(Span window) const {
    constexpr int samples = 64;
    const auto& team = row.team;
    auto& scratch = row.scratch;
    if (team.thread() == 0) scratch.least = static_cast<Key>(window.end - window.size() / 4);
    team.barrier();
    if (team.thread() < samples) {
      const Key mine = scratch.words()[team.thread()];
      int balance = 0;
      for (int i = 0; i < samples; ++i) {
        const Key other = scratch.words()[i];
        balance += other == no_key ? 0 : other < mine ? 1 : -1;
      }
      if (balance >= 0) team.minimize(&scratch.least, mine);
    }
    team.barrier();
    return scratch.least;
  }

  LONGSTRIDE_INLINE void write_columns(int count) const {
    for (int i = row.team.thread(); i < count; i += window_threads)
      row.c->set_column(row.left.begin + i, row.scratch.words()[i]);
  }
};

}  // namespace longstride::detail::spgemm
