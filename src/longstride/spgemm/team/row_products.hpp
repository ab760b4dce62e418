#pragma once

// What the kernels of a product see, and how a group of lanes visits the columns of a row of C.

#include <bit>
#include <cstdint>

#include <longstride/base/scalar.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/spgemm/team/plan.hpp>

namespace longstride::detail::spgemm {

/// Kernels hold a column in a Key if all fit. The last value means none.
using Key = std::uint32_t;
using WideKey = unsigned long long;
template <class Column>
inline constexpr Column no_column = ~Column{0};
inline constexpr Key no_key = no_column<Key>;
using Keys = FourKeys<Key>;

/// In place of a value, where only the pattern matters.
struct NoValue {};

/// An index as it was loaded. Joining the words waits for the load, so a load ahead keeps them
/// apart.
struct LoadedIndex {
  Key low = 0;
  Key high = 0;

  [[nodiscard]] LONGSTRIDE_INLINE Index joined() const {
    return static_cast<Index>(std::uint64_t{high} << 32 | low);
  }
};

/// Indices as words of 32 bits, the low one first, so that reading one takes no branch.
struct IndexWords {
  static_assert(std::endian::native == std::endian::little);

  char* data;
  Key bytes;  ///< Of an index.

  static IndexWords of(IndexArray array) {
    return {static_cast<char*>(array.data), static_cast<Key>(array.width())};
  }

  template <class Place>
  [[nodiscard]] LONGSTRIDE_INLINE IndexWords from(Place i) const {
    return {data + static_cast<std::uint64_t>(i) * bytes, bytes};
  }

  template <class Place>
  [[nodiscard]] LONGSTRIDE_INLINE Key low(Place i) const {
    return *reinterpret_cast<const Key*>(from(i).data);
  }

  template <class Place>
  [[nodiscard]] LONGSTRIDE_INLINE LoadedIndex load(Place i) const {
    const auto* words = reinterpret_cast<const Key*>(from(i).data);
    return {words[0], bytes == 8 ? words[1] : 0};
  }

  template <class Place>
  LONGSTRIDE_INLINE Index operator[](Place i) const {
    return load(i).joined();
  }

  /// For an index that fits a Word.
  template <class Word, class Place>
  [[nodiscard]] LONGSTRIDE_INLINE Word as(Place i) const {
    return sizeof(Word) == sizeof(Key) ? low(i) : static_cast<Word>((*this)[i]);
  }

  [[nodiscard]] LONGSTRIDE_INLINE IndexArray array() const { return {data, bytes == 8}; }
};

/// Fewer than 2^31 neighbouring entries.
struct ShortSpan {
  LoadedIndex begin;
  Key low_end = 0;

  [[nodiscard]] LONGSTRIDE_INLINE Key size() const { return low_end - begin.low; }
};

/// A row of C, as the walks over its products need it.
struct RowWork {
  ShortSpan a_entries;
  Key work = 0;
};

/// The most that one team should take of a product.
struct TeamShare {
  Index work;
  Index a_entries;  ///< Each may need a turn of its own.

  [[nodiscard]] LONGSTRIDE_INLINE bool allows(const RowWork& row) const {
    return row.work <= work && row.a_entries.size() <= a_entries;
  }
};

/// The arrays of a matrix. Kernels hold three, and small kernels launch faster.
struct Entries {
  IndexWords offsets;
  IndexWords columns;
  void* values;

  static Entries of(const Csr& matrix) {
    return {IndexWords::of(matrix.offsets), IndexWords::of(matrix.columns), matrix.values};
  }

  [[nodiscard]] LONGSTRIDE_INLINE Span row(Index which) const {
    return {offsets[which], offsets[which + 1]};
  }

  [[nodiscard]] LONGSTRIDE_INLINE ShortSpan short_row(Index which) const {
    const IndexWords mine = offsets.from(which);
    return {mine.load(0U), mine.low(1U)};
  }

  template <class Column, class Place>
  [[nodiscard]] LONGSTRIDE_INLINE Column column(Place entry) const {
    return columns.as<Column>(entry);
  }

  LONGSTRIDE_INLINE void set_column(Index entry, Index column) const {
    columns.array().set(entry, column);
  }

  template <class Value, class Place>
  [[nodiscard]] LONGSTRIDE_INLINE Value value([[maybe_unused]] Place entry) const {
    if constexpr (std::is_same_v<Value, NoValue>) {
      return {};
    } else {
      return static_cast<const Value*>(values)[entry];
    }
  }
};

/// Whether the lanes of a warp leave a walk one by one, or all make the same visits. Then one that
/// has no product gets no_column.
enum class Pace : std::uint8_t { free, in_step };

template <Pace How, class Team>
LONGSTRIDE_INLINE bool goes_on([[maybe_unused]] const Team& team, bool has_more) {
  if constexpr (How == Pace::in_step) {
    return team.ballot(has_more) != 0;
  } else {
    return has_more;
  }
}

/// What every kernel of a product sees.
struct Inputs {
  Entries a;
  Entries b;
  RowArrays arrays;
  Index column_count;
  Key longest_b;
  Key seed;
  bool b_ascends;
  bool knows_columns;  ///< C has its sorted columns already.

  [[nodiscard]] LONGSTRIDE_INLINE RowWork work_of(Index row) const {
    return {a.short_row(row), arrays.work[row]};
  }

  /// ceil_log2 of the whole part, from the exponent.
  LONGSTRIDE_INLINE static int shift_for(float count) {
    return ((detail::bit_cast<int>(Kokkos::floor(Kokkos::fmax(count, 1.0F))) - 1) >> 23) - 126;
  }

  /// How many of 2^lanes_shift lanes share a row of B: enough for about four entries each on
  /// average, and so many that the longest takes no more steps than all the others.
  [[nodiscard]] LONGSTRIDE_INLINE int width_shift_for(const RowWork& row, int lanes_shift) const {
    const auto b_rows = static_cast<float>(larger(row.a_entries.size(), 1U));
    const float share = 0.25F / b_rows;
    const int widest = larger(smaller(lanes_shift, 5), lanes_shift - shift_for(b_rows));
    const int usual = smaller(shift_for(static_cast<float>(row.work) * share), widest);
    const float squared = static_cast<float>(smaller(longest_b, row.work)) * share *
                          static_cast<float>(1 << lanes_shift);
    return larger(usual, smaller(shift_for(squared) / 2, lanes_shift));
  }

  /// Calls visit(column) for a lane's share of the products, in an aligned group of 2^lanes_shift.
  template <class Column, Pace How = Pace::free, class Team, class Visit>
  LONGSTRIDE_INLINE void for_each_column(const Team& team, const RowWork& row, int lanes_shift,
                                         const Visit& visit) const {
    const Key b_rows = row.a_entries.size();
    const IndexWords mine = a.columns.from(row.a_entries.begin.joined());
    const int lane = team.thread() & ((1 << lanes_shift) - 1);
    const int width_shift = width_shift_for(row, lanes_shift);
    const Key width = 1U << width_shift;
    const Key step = 1U << (lanes_shift - width_shift);

    // Each row of B is found two rounds ahead, to hide the chain of loads that leads to it. Beyond
    // the end, that finds row 0.
    const auto column_at = [&](Key i) { return i < b_rows ? mine.load(i) : LoadedIndex{}; };
    Key entry = lane >> width_shift;
    ShortSpan next = b.short_row(column_at(entry).joined());
    LoadedIndex after_next = column_at(entry + step);
    LONGSTRIDE_NO_UNROLL
    for (; goes_on<How>(team, entry < b_rows); entry += step) {
      const ShortSpan theirs = entry < b_rows ? next : ShortSpan{};
      next = b.short_row(after_next.joined());
      after_next = column_at(entry + 2 * step);
      visit_row<Column, How>(team, theirs, lane & (width - 1), width, visit);
    }
  }

  /// Whether the rows of B that a row meets are all alike, and long enough for each of a team's
  /// warps to take one at a time.
  template <class Team>
  [[nodiscard]] LONGSTRIDE_INLINE bool suits_warps(const RowWork& row, int threads_shift) const {
    const Index b_rows = row.a_entries.size();
    return b_rows >= 1 << (threads_shift - Team::lanes_shift) &&
           2 * Index{row.work} >= b_rows * Team::lanes && b_rows * longest_b <= 4 * Index{row.work};
  }

  /// The visits of a whole team, if suits_warps().
  template <class Team, class Visit>
  LONGSTRIDE_INLINE void for_each_column_by_warps(const Team& team, const RowWork& row,
                                                  int threads_shift, const Visit& visit) const {
    const IndexWords mine = a.columns.from(row.a_entries.begin.joined());
    const auto start_of = [&](std::uint64_t warp) {
      return static_cast<Key>(warp * row.a_entries.size() >> (threads_shift - Team::lanes_shift));
    };
    const Key end = start_of(team.warp() + 1);
    LONGSTRIDE_NO_UNROLL
    for (Key first = start_of(team.warp()); first < end; first += Team::lanes) {
      const ShortSpan found = b.short_row(mine[smaller<Key>(first + team.lane(), end - 1)]);
      const auto count = static_cast<int>(smaller<Key>(end - first, Team::lanes));
      LONGSTRIDE_NO_UNROLL
      for (int i = 0; i < count; ++i) {
        visit_row<Key, Pace::free>(team, team.shuffle(found, i), team.lane(), Team::lanes, visit);
      }
    }
  }

  template <class Column, Pace How, class Team, class Visit>
  LONGSTRIDE_INLINE void visit_row(const Team& team, ShortSpan entries, Key first, Key step,
                                   const Visit& visit) const {
    constexpr int batch = 4;  // The loads of a lane that are in flight together.
    const IndexWords theirs = b.columns.from(entries.begin.joined());
    const Key size = entries.size();
    LONGSTRIDE_NO_UNROLL
    for (Key j = first; goes_on<How>(team, j < size); j += batch * step) {
      Column columns[batch];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const bool present = (i == 0 && How == Pace::free) || j + i * step < size;
        columns[i] = present ? theirs.as<Column>(j + i * step) : no_column<Column>;
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i == 0 || goes_on<How>(team, columns[i] != no_column<Column>)) visit(columns[i]);
      }
    }
  }
};

}  // namespace longstride::detail::spgemm
