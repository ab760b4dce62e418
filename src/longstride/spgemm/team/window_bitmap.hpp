#pragma once

#include <longstride/spgemm/team/windowed_row.hpp>

namespace longstride::detail::spgemm {

/// The columns of a narrow window, as a bit for each. A column's rank is the count of the bits
/// before it, so nothing is sorted.
template <class Row>
struct WindowBitmap {
  static constexpr Key chunk_bits = Row::chunk_bits;

  const Row& row;
  Span window;

  /// Sets the bits, and returns their number.
  [[nodiscard]] LONGSTRIDE_INLINE Key fill() const {
    const auto& team = row.team;
    auto& scratch = row.scratch;
    const int chunks = chunk_count();
    Key* words = scratch.words();
    row.for_each_column(window, chunks, 0, [&](Key column) {
      const Key place = column - static_cast<Key>(window.begin);
      if ((team.peek(words + place / 32) >> place % 32 & 1) == 0)
        team.set_bits(words + place / 32, 1U << place % 32);
    });
    const int per_thread = (chunks + window_threads - 1) / window_threads;
    const int begin = team.thread() * per_thread;
    const int end = smaller(begin + per_thread, chunks);
    Key mine = 0;
    for (int i = begin; i < end; ++i) mine += ones_below(scratch.chunks[i], 4);
    TeamScan<Key> scan = scan_over_team<window_threads>(team, mine, scratch.warp_totals);
    for (int i = begin; i < end && !Row::counts_only; ++i) {
      scratch.bits_before[i] = scan.before;
      scan.before += ones_below(scratch.chunks[i], 4);
    }
    return scan.total;
  }

  LONGSTRIDE_INLINE void write_columns() const {
    for (int w = row.team.thread(); w < 4 * chunk_count(); w += window_threads) {
      Key bits = row.scratch.words()[w];
      if (bits == 0) continue;
      for (Index entry = row.left.begin + row.scratch.bits_before[w / 4] +
                         ones_below(row.scratch.chunks[w / 4], w % 4);
           bits != 0; bits &= bits - 1) {
        row.c->set_column(entry++,
                          static_cast<Key>(window.begin) + (32U * w + arch::lowest_one(bits)));
      }
    }
  }

 private:
  [[nodiscard]] LONGSTRIDE_INLINE int chunk_count() const {
    return static_cast<int>(ceil_div(window.size(), chunk_bits));
  }

  /// The set bits in the first words of a chunk.
  LONGSTRIDE_INLINE static Key ones_below(const Keys& chunk, int words) {
    int ones = 0;
    LONGSTRIDE_UNROLL
    for (int w = 0; w < 4; ++w) ones += w < words ? arch::count_ones(chunk.word[w]) : 0;
    return static_cast<Key>(ones);
  }
};

}  // namespace longstride::detail::spgemm
