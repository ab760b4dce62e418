#pragma once

// What a pass over the tiles does with the entries and the row ends that it finds. Each thread has
// its own copy, and ends a tile by telling it the place after the last entry.

#include <longstride/add/plan.hpp>
#include <longstride/base/scaling.hpp>
#include <longstride/elementwise/dense_columns.hpp>

namespace longstride::detail::add {

template <class Scalar>
struct SumWriter {
  const void* m_values;
  const void* n_values;
  Scalar alpha;
  Scalar beta;
  Csr sum;
  bool writes_pattern;

  static constexpr bool counts = false;
  static constexpr bool trusts_sizes = true;

  SumWriter(const Addends& sorted, const Csr& result, bool with_pattern)
      : m_values(sorted.m.values),
        n_values(sorted.n.values),
        alpha(from_parts<Scalar>(sorted.alpha)),
        beta(from_parts<Scalar>(sorted.beta)),
        sum(result),
        writes_pattern(with_pattern) {}

  /// A negative place in M or N means that the entry is not there.
  [[nodiscard]] LONGSTRIDE_INLINE Scalar value(Index in_m, Index in_n) const {
    const bool reads_m = in_m >= 0 && alpha != Scalar{};
    const bool reads_n = in_n >= 0 && beta != Scalar{};
    return (reads_m ? times(alpha, load_value<Scalar>(m_values, in_m)) : Scalar{}) +
           (reads_n ? times(beta, load_value<Scalar>(n_values, in_n)) : Scalar{});
  }

  LONGSTRIDE_INLINE void entry(Index place, Index column, const Scalar& value) const {
    if (writes_pattern) sum.columns.set(place, column);
    store_value(value, sum.values, place);
  }

  LONGSTRIDE_INLINE void row_end(Index row, Index place) const {
    if (writes_pattern) sum.offsets.set(row + 1, place);
  }

  LONGSTRIDE_INLINE static void tile_end(Index, Index) {}
};

/// Nothing about the sum has been checked but that it has offsets, and that the tiles' first
/// entries lie within it.
struct SumComparer {
  Csr sum;
  const Index* first_entries;
  Index* verdict;
  Index differences = 0;

  static constexpr bool counts = false;
  static constexpr bool trusts_sizes = false;

  [[nodiscard]] LONGSTRIDE_INLINE static int value(Index, Index) { return 0; }

  LONGSTRIDE_INLINE void entry(Index place, Index column, int) {
    differences |= place < sum.capacity ? sum.columns.unchecked(place) ^ column : 1;
  }

  LONGSTRIDE_INLINE void row_end(Index row, Index place) {
    differences |= sum.offsets.unchecked(row + 1) ^ place;
  }

  LONGSTRIDE_INLINE void tile_end(Index tile, Index place) const {
    const bool starts_wrong = tile == 0 && (sum.offsets.unchecked(0) != 0 || first_entries[0] != 0);
    if (differences != 0 || starts_wrong || place != first_entries[tile + 1]) {
      Kokkos::atomic_store(verdict, Index{1});
    }
  }
};

/// Asks only for the size of each tile, so its places start at zero.
struct SumCounter {
  Index* sizes;

  static constexpr bool counts = true;
  static constexpr bool trusts_sizes = false;

  [[nodiscard]] LONGSTRIDE_INLINE static int value(Index, Index) { return 0; }
  LONGSTRIDE_INLINE static void entry(Index, Index, int) {}
  LONGSTRIDE_INLINE static void row_end(Index, Index) {}
  LONGSTRIDE_INLINE void tile_end(Index tile, Index place) const { sizes[tile] = place; }
};

}  // namespace longstride::detail::add
