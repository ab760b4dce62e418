#pragma once

#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/primitives/lane_group.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/spgemm/team/scratch_table.hpp>

namespace longstride::detail::spgemm {

/// Rows too long for a group of lanes, a team for each, one window of columns at a time. Where the
/// columns lie close together, a bitmap marks them, and a column's place is the count of the bits
/// before it. Where they lie far apart, they are hashed and sorted, and the window is as wide as
/// the table can hold. With Scalar = NoValue it only counts, and spills the rows that are too much.
template <class Team, class Scalar>
struct WindowRows {
  static constexpr bool counts_only = std::is_same_v<Scalar, NoValue>;
  static constexpr int threads_shift = 9;
  static constexpr int threads = 1 << threads_shift;
  static constexpr int teams_per_processor = counts_only ? 3 : 2;

  static constexpr int most_chunks = counts_only ? 2720 : 2176;
  static constexpr Key chunk_bits = 128;
  static constexpr Index bitmap_columns = Index{most_chunks} * chunk_bits;

  static constexpr int keys_per_thread = 16;
  static constexpr int slots_shift = threads_shift + 4;
  static constexpr int slots = threads * keys_per_thread;
  /// Every thread may add one more before it sees that the table is full.
  static constexpr Key most_hashed = slots - 2 * threads;
  static constexpr Index usual_hashed = Index{slots} / 8 * 5;
  static constexpr int samples = 64;

  struct Scratch {
    Chunk chunks[most_chunks];  ///< The bitmap, or the table.
    Key bits_before[counts_only ? 1 : most_chunks];
    WarpTotals<Key, threads> warp_totals;
    Key next_column;
    Key hashed;
    Key least;
    Key least_inverse;

    [[nodiscard]] LONGSTRIDE_INLINE Key* words() { return reinterpret_cast<Key*>(chunks); }
  };
  static constexpr int scratch_bytes = sizeof(Scratch);
  static_assert(slots <= 4 * most_chunks);

  Inputs in;
  Entries c;
  Index first;       ///< In the list of binned rows.
  Index team_share;  ///< The most work that a team should take.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto& scratch = *team.template scratch<Scratch>();
    const Index row = in.arrays.binned[first + team.rank()];
    const Index work = in.arrays.work[row];
    Span left;  // The entries that are still to be made.
    if constexpr (counts_only) {
      if (work > team_share) return spill(team, row);
    } else {
      left = {in.arrays.wide_offsets()[row], in.arrays.wide_offsets()[row + 1]};
    }
    const bool adds = work != left.size();
    Span columns = extent_of(team, scratch, row);
    Index width = ceil_div(columns.size(), larger<Index>(ceil_div(left.size(), usual_hashed), 1));
    if (left.size() <= most_hashed) width = columns.size();

    for (int passes = 0; columns.size() > 0; ++passes) {
      if (counts_only && (passes == tuning::most_window_passes || passes * work > 4 * team_share)) {
        return spill(team, row);
      }
      width = smaller(width, columns.size());
      const bool uses_bitmap = width <= 2 * bitmap_columns;
      if (uses_bitmap) width = smaller(columns.size(), Index{bitmap_columns});
      Span window{columns.begin, columns.begin + width};
      const Key count = uses_bitmap ? mark_columns(team, scratch, row, window, left)
                                    : list_columns(team, scratch, row, window, left);
      const Index next = scratch.next_column;
      if (!uses_bitmap && count > most_hashed) {
        width = median_column(team, scratch, window) - window.begin;
      } else {
        if constexpr (!counts_only) {
          if (!uses_bitmap && in.knows_columns) window.end = next;
          write_window(team, scratch, row, window, {left.begin, left.begin + count}, uses_bitmap,
                       adds);
        }
        left.begin += count;
        columns.begin = next;
        width = width * usual_hashed / larger<Index>(count, 1);
      }
      team.barrier();
    }
    if (counts_only && team.thread() == 0) in.arrays.wide_offsets()[row] = left.begin;
  }

  LONGSTRIDE_INLINE void spill(const Team& team, Index row) const {
    team.barrier();  // Everyone has read the row's work.
    if (team.thread() == 0) in.arrays.work[row] = RowArrays::spilled;
  }

  /// A range that holds all columns of the row.
  LONGSTRIDE_INLINE Span extent_of(const Team& team, Scratch& scratch, Index row) const {
    if (in.column_count <= bitmap_columns) return {0, in.column_count};
    if (team.thread() == 0) scratch.least = scratch.least_inverse = no_key;
    team.barrier();
    Key least = no_key;
    Key least_inverse = no_key;
    const auto note = [&](Key column, NoValue = {}) {
      least = smaller(least, column);
      least_inverse = smaller(least_inverse, ~column);
    };
    if (in.b_ascends) {
      const Span mine = in.a.row(row);
      for (Index i = mine.begin + team.thread(); i < mine.end; i += threads) {
        const Span theirs = in.b.row(in.a.columns[i]);
        if (theirs.size() == 0) continue;
        note(in.b.key(theirs.begin));
        note(in.b.key(theirs.end - 1));
      }
    } else {
      in.for_each_product<NoValue, 1>(team, in.work_of(row), threads_shift, note);
    }
    lower(team, &scratch.least, least);
    lower(team, &scratch.least_inverse, least_inverse);
    team.barrier();
    return {scratch.least, Index{~scratch.least_inverse} + 1};
  }

  LONGSTRIDE_INLINE static void lower(const Team& team, Key* word, Key value) {
    if (value < team.peek(word)) team.minimize(word, value);
  }

  /// Sets `chunks` chunks to `word`, calls visit(column) for the row's columns in the window, and
  /// leaves the first one beyond it in next_column. A column may come more than once.
  template <class Visit>
  LONGSTRIDE_INLINE void gather(const Team& team, Scratch& scratch, Index row, Span window,
                                Span left, int chunks, Key word, const Visit& visit) const {
    for (int i = team.thread(); i < chunks; i += threads) {
      scratch.chunks[i] = {{word, word, word, word}};
    }
    if (team.thread() == 0) {
      scratch.next_column = no_key;
      scratch.hashed = 0;
    }
    team.barrier();

    const auto begin = static_cast<Key>(window.begin);
    const auto end = static_cast<Key>(window.end);
    Key next = no_key;
    const auto take = [&](Key column, NoValue = {}) {
      if (column >= end) {
        next = smaller(next, column);
      } else if (column >= begin) {
        visit(column);
      }
    };
    if (!counts_only && in.knows_columns) {
      for (Index i = left.begin + team.thread(); i < left.end && next == no_key; i += threads) {
        take(c.key(i));
      }
    } else if (counts_only && in.suits_warps<Team>(in.work_of(row), threads_shift)) {
      in.for_each_column_by_warps<4>(team, in.work_of(row), threads_shift, take);
    } else {
      in.for_each_product<NoValue, 4>(team, in.work_of(row), threads_shift, take);
    }
    lower(team, &scratch.next_column, next);
    team.barrier();
  }

  LONGSTRIDE_INLINE static int chunks_of(Span window) {
    return static_cast<int>(ceil_div(window.size(), chunk_bits));
  }

  /// Fills in the bitmap and bits_before, and returns the number of columns.
  LONGSTRIDE_INLINE Key mark_columns(const Team& team, Scratch& scratch, Index row, Span window,
                                     Span left) const {
    const int chunks = chunks_of(window);
    Key* words = scratch.words();
    gather(team, scratch, row, window, left, chunks, 0, [&](Key column) {
      const Key place = column - static_cast<Key>(window.begin);
      if ((team.peek(words + place / 32) >> place % 32 & 1) == 0) {
        team.set_bits(words + place / 32, 1U << place % 32);
      }
    });

    const int per_thread = (chunks + threads - 1) / threads;
    const int begin = team.thread() * per_thread;
    const int end = smaller(begin + per_thread, chunks);
    Key mine = 0;
    for (int i = begin; i < end; ++i) mine += ones_below(scratch.chunks[i], chunk_bits);
    TeamScan<Key> scan = scan_over_team<threads>(team, mine, scratch.warp_totals);
    for (int i = begin; i < end && !counts_only; ++i) {
      scratch.bits_before[i] = scan.before;
      scan.before += ones_below(scratch.chunks[i], chunk_bits);
    }
    return scan.total;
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

  /// Returns the number of columns, or more than most_hashed. Unless it only counts, it lists them
  /// in order. Known columns fill the list, however far they reach.
  LONGSTRIDE_INLINE Key list_columns(const Team& team, Scratch& scratch, Index row, Span window,
                                     Span left) const {
    Key* words = scratch.words();
    if (!counts_only && in.knows_columns) {
      const auto count = static_cast<int>(smaller<Index>(left.size(), most_hashed));
      for (int i = team.thread(); i < count; i += threads) words[i] = c.key(left.begin + i);
      if (team.thread() == 0) {
        scratch.next_column = count < left.size() ? c.key(left.begin + count) : no_key;
      }
      team.barrier();
      return count;
    }

    const ScratchTable table{words, {slots_shift, in.seed}};
    gather(team, scratch, row, window, left, slots / 4, no_key, [&](Key column) {
      if (team.peek(&scratch.hashed) > most_hashed) return;
      Key added = 0;
      table.insert(team, column, added);
      if (added != 0) team.add(&scratch.hashed, Key{1});
    });
    const Key count = scratch.hashed;
    if (!counts_only && count <= most_hashed) sort_table(team, scratch);
    return count;
  }

  /// Empty slots go to the end.
  LONGSTRIDE_INLINE static void sort_table(const Team& team, Scratch& scratch) {
    const Key* words = scratch.words();
    Key keys[keys_per_thread];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < keys_per_thread; ++i) keys[i] = words[i * threads + team.thread()];
    team.barrier();
    sort_in_registers(LaneGroup(team, threads_shift), keys, scratch.chunks);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < keys_per_thread; i += 4) {
      scratch.chunks[(keys_per_thread * team.thread() + i) / 4] = {
          {keys[i], keys[i + 1], keys[i + 2], keys[i + 3]}};
    }
    team.barrier();
  }

  /// Where to end a window whose table overflowed: in the middle of a sample of its columns, so
  /// that the attempts do not depend on how far those are spread.
  LONGSTRIDE_INLINE static Index median_column(const Team& team, Scratch& scratch, Span window) {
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

  /// Without `adds`, no two products share a column.
  LONGSTRIDE_INLINE void write_window(const Team& team, Scratch& scratch, Index row, Span window,
                                      Span entries, bool uses_bitmap, bool adds) const {
    if (entries.size() == 0) return;
    const auto count = static_cast<int>(entries.size());
    Scalar* values = static_cast<Scalar*>(c.values) + entries.begin;
    for (int i = team.thread(); i < count && adds; i += threads) values[i] = Scalar{};
    team.barrier();

    const Key* words = scratch.words();
    const auto begin = static_cast<Key>(window.begin);
    const auto size = static_cast<Key>(window.size());
    const auto bits_below = [&](Key place) {
      return scratch.bits_before[place / chunk_bits] +
             ones_below(scratch.chunks[place / chunk_bits], place % chunk_bits);
    };
    const int word_count = in.knows_columns ? 0 : uses_bitmap ? 4 * chunks_of(window) : count;
    for (int w = team.thread(); w < word_count; w += threads) {
      Key bits = words[w];
      if (!uses_bitmap) {
        c.set_column(entries.begin + w, bits);
      } else if (bits != 0) {
        for (Index entry = entries.begin + bits_below(32U * w); bits != 0; bits &= bits - 1) {
          c.set_column(entry++, begin + (32U * w + arch::lowest_one(bits)));
        }
      }
    }
    in.for_each_product<Scalar, 4>(
        team, in.work_of(row), threads_shift, [&](Key column, Scalar term) {
          if (column - begin >= size) return;
          Scalar* sum = values + (uses_bitmap ? static_cast<int>(bits_below(column - begin))
                                              : last_at_most(words, 0, count, column));
          if (adds) {
            add_atomically<true>(team, sum, term);
          } else {
            *sum = Scalar{} + term;
          }
        });
  }
};

}  // namespace longstride::detail::spgemm
