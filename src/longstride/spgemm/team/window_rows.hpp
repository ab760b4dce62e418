#pragma once

#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail {

/// Rows too long for a hash table, a team for each. A bitmap in scratch memory marks the columns of
/// one window, so they come out in order, and a column's place is the count of the bits before it.
/// Windows without a column are skipped. With Scalar = NoValue it only counts.
template <class Team, class Scalar>
struct WindowRows {
  static constexpr bool counts_only = std::is_same_v<Scalar, NoValue>;
  static constexpr int threads_shift = 9;
  static constexpr int threads = 1 << threads_shift;
  static constexpr int teams_per_processor = counts_only ? 3 : 2;
  static constexpr int warps = threads / Team::lanes;
  static constexpr int most_chunks = counts_only ? 2752 : 2208;
  static constexpr Key chunk_bits = 128;

  struct Scratch {
    Chunk bitmap[most_chunks];
    Key bits_before[counts_only ? 1 : most_chunks];
    Key warp_totals[warps];
    Key next_column;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  BinnedRows bin;
  Csr c;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto& scratch = *team.template scratch<Scratch>();
    const Index row = bin.rows[team.rank()];
    Index entry = counts_only ? 0 : bin.arrays.offsets[row];
    for (Key start = 0; start != no_key;) {
      const auto chunks = static_cast<int>(
          smaller<Index>(most_chunks, ceil_div(bin.b.column_count - start, chunk_bits)));
      const Key next = mark_columns(team, scratch, row, start, chunks);
      const Key count = count_bits(team, scratch, chunks);
      if constexpr (!counts_only) {
        if (count > 0) write_window(team, scratch, row, start, chunks, {entry, entry + count});
      }
      entry += count;
      start = next;
      team.barrier();
    }
    if (counts_only && team.thread() == 0) bin.arrays.offsets[row] = entry;
  }

  /// Returns the first column beyond the window, if there is one.
  LONGSTRIDE_INLINE Key mark_columns(const Team& team, Scratch& scratch, Index row, Key start,
                                     int chunks) const {
    for (int i = team.thread(); i < chunks; i += threads) scratch.bitmap[i] = {};
    if (team.thread() == 0) scratch.next_column = no_key;
    team.barrier();

    Key* words = scratch.bitmap[0].word;
    Key next = no_key;
    bin.for_each_product<NoValue, 4>(row, team.thread(), threads_shift, [&](Key column, NoValue) {
      if (column < start) return;
      const Key place = column - start;
      if (place >= chunks * chunk_bits) {
        next = smaller(next, column);
      } else if ((team.peek(words + place / 32) >> place % 32 & 1) == 0) {
        team.set_bits(words + place / 32, 1U << place % 32);
      }
    });
    if (next < team.peek(&scratch.next_column)) team.minimize(&scratch.next_column, next);
    team.barrier();
    return scratch.next_column;
  }

  /// The set bits among the first `bits` of a chunk.
  LONGSTRIDE_INLINE static Key ones_below(const Chunk& chunk, Key bits) {
    int ones = 0;
    LONGSTRIDE_UNROLL
    for (Key w = 0; w < 4; ++w) {
      const Key mask = w < bits / 32 ? no_key : w == bits / 32 ? (1U << bits % 32) - 1 : 0;
      ones += arch::count_ones(chunk.word[w] & mask);
    }
    return static_cast<Key>(ones);
  }

  /// Returns the number of marked columns, and fills in bits_before.
  LONGSTRIDE_INLINE Key count_bits(const Team& team, Scratch& scratch, int chunks) const {
    const int per_thread = (chunks + threads - 1) / threads;
    const int first = team.thread() * per_thread;
    const int end = smaller(first + per_thread, chunks);
    Key mine = 0;
    for (int i = first; i < end; ++i) mine += ones_below(scratch.bitmap[i], chunk_bits);

    Key through_me = mine;
    for (int distance = 1; distance < Team::lanes; distance *= 2) {
      const Key earlier = team.shuffle(through_me, larger(team.lane() - distance, 0));
      if (team.lane() >= distance) through_me += earlier;
    }
    if (team.lane() == Team::lanes - 1) scratch.warp_totals[team.warp()] = through_me;
    team.barrier();

    Key total = 0;
    Key before = through_me - mine;
    for (int warp = 0; warp < warps; ++warp) {
      if (warp == team.warp()) before += total;
      total += scratch.warp_totals[warp];
    }
    for (int i = first; i < end && !counts_only; ++i) {
      scratch.bits_before[i] = before;
      before += ones_below(scratch.bitmap[i], chunk_bits);
    }
    return total;
  }

  LONGSTRIDE_INLINE void write_window(const Team& team, const Scratch& scratch, Index row,
                                      Key start, int chunks, Span entries) const {
    Scalar* values = static_cast<Scalar*>(c.values) + entries.begin;
    for (Index i = team.thread(); i < entries.size(); i += threads) values[i] = Scalar{};
    team.barrier();

    const auto rank_of = [&](Key place) {
      return scratch.bits_before[place / chunk_bits] +
             ones_below(scratch.bitmap[place / chunk_bits], place % chunk_bits);
    };
    for (int w = team.thread(); w < 4 * chunks; w += threads) {
      Key bits = scratch.bitmap[w / 4].word[w % 4];
      if (bits == 0) continue;
      for (Index entry = entries.begin + rank_of(32U * w); bits != 0; bits &= bits - 1) {
        c.columns.set(entry++, Index{start} + (32 * w + arch::lowest_one(bits)));
      }
    }
    bin.for_each_product<Scalar, 4>(
        row, team.thread(), threads_shift, [&](Key column, Scalar term) {
          if (column >= start && column - start < chunks * chunk_bits) {
            add_atomically<true>(team, values + rank_of(column - start), term);
          }
        });
  }
};

}  // namespace longstride::detail
