#pragma once

#include <longstride/primitives/team_scan.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

inline constexpr int window_threads_shift = 9;
inline constexpr int window_threads = 1 << window_threads_shift;

/// A row of C whose columns one team finds, a window at a time.
template <class TeamType, bool CountsOnly>
struct WindowedRow {
  using Team = TeamType;
  static constexpr bool counts_only = CountsOnly;
  static constexpr int most_chunks = CountsOnly ? 2720 : 2176;
  static constexpr Key chunk_bits = 128;
  static constexpr Index bitmap_columns = Index{most_chunks} * chunk_bits;

  struct Scratch {
    Keys chunks[most_chunks];  ///< The bitmap, or the table.
    Key bits_before[CountsOnly ? 1 : most_chunks];
    WarpTotals<Key, window_threads> warp_totals;
    Key next_column;  ///< The first beyond the window.
    Key hashed;
    Key least;
    Key least_inverse;

    [[nodiscard]] LONGSTRIDE_INLINE Key* words() { return reinterpret_cast<Key*>(chunks); }
  };

  const Team& team;
  Scratch& scratch;
  const Inputs& in;
  const Entries* c;  ///< Null if it only counts.
  Index number;
  /// The entries that are still to be made. In a count, it begins at the number found so far.
  Span left;

  /// A range that holds all columns of the row.
  [[nodiscard]] LONGSTRIDE_INLINE Span extent() const {
    if (in.column_count <= bitmap_columns) return {0, in.column_count};
    if (team.thread() == 0) scratch.least = scratch.least_inverse = no_key;
    team.barrier();
    Key least = no_key;
    Key least_inverse = no_key;
    const auto note = [&](Key column) {
      least = smaller(least, column);
      least_inverse = smaller(least_inverse, ~column);
    };
    if (in.b_ascends) {
      const Span mine = in.a.row(number);
      for (Index i = mine.begin + team.thread(); i < mine.end; i += window_threads) {
        const Span theirs = in.b.row(in.a.columns[i]);
        if (theirs.size() == 0) continue;
        note(in.b.column<Key>(theirs.begin));
        note(in.b.column<Key>(theirs.end - 1));
      }
    } else {
      in.for_each_column<Key>(team, in.work_of(number), window_threads_shift, note);
    }
    lower(&scratch.least, least);
    lower(&scratch.least_inverse, least_inverse);
    team.barrier();
    return {scratch.least, Index{~scratch.least_inverse} + 1};
  }

  /// Sets `chunks` chunks to `word`, calls visit(column) for the row's columns in the window, and
  /// sets next_column. A column may come more than once.
  template <class Visit>
  LONGSTRIDE_INLINE void for_each_column(Span window, int chunks, Key word,
                                         const Visit& visit) const {
    for (int i = team.thread(); i < chunks; i += window_threads)
      scratch.chunks[i] = {{word, word, word, word}};
    if (team.thread() == 0) {
      scratch.next_column = no_key;
      scratch.hashed = 0;
    }
    team.barrier();
    const auto begin = static_cast<Key>(window.begin);
    const auto end = static_cast<Key>(window.end);
    Key next = no_key;
    const auto take = [&](Key column) {
      if (column >= end) {
        next = smaller(next, column);
      } else if (column >= begin) {
        visit(column);
      }
    };
    if (in.suits_warps<Team>(in.work_of(number), window_threads_shift)) {
      in.for_each_column_by_warps(team, in.work_of(number), window_threads_shift, take);
    } else {
      in.for_each_column<Key>(team, in.work_of(number), window_threads_shift, take);
    }
    lower(&scratch.next_column, next);
    team.barrier();
  }

 private:
  LONGSTRIDE_INLINE void lower(Key* word, Key value) const {
    if (value < team.peek(word)) team.minimize(word, value);
  }
};

}  // namespace longstride::detail::spgemm
