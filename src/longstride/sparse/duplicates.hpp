#pragma once

// Duplicates count as their sum. A kernel that took them one by one would lose whatever it adds
// between two that cancel, so a matrix that has any is merged first.

#include <longstride/sparse/groups.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

/// What a first look finds out, as bits.
inline constexpr Index has_duplicates = 1;
inline constexpr Index has_long_unsorted_rows = 2;
inline constexpr int finding_bits = 2;

/// Queues a first look at a checked matrix, which sets its bits in `*findings` from bit `shift` on.
template <class Exec>
void look_for_duplicates(const Exec& exec, const Csr& matrix, const Pattern& pattern,
                         Index* findings, int shift);

/// The sorted and merged rows of a matrix, and room for their values. Empty if it has no
/// duplicates.
struct MergedRows {
  Groups rows;
  Buffer values;

  /// `matrix`, or the merged matrix.
  [[nodiscard]] Csr in_place_of(const Csr& matrix) const {
    if (rows.entry_count == 0) return matrix;
    return {matrix.row_count,   matrix.column_count, matrix.row_count + 1, rows.entry_count,
            rows.offsets.array, rows.keys.array,     values.data(),        matrix.type};
  }

  /// The same for its pattern, whose longest row is then only a bound.
  [[nodiscard]] Inspection in_place_of(Inspection stored) const {
    if (rows.entry_count > 0) {
      stored.entry_count = rows.entry_count;
      stored.is_ascending = true;
    }
    return stored;
  }

  /// Queues the sums of today's values into `sums`.
  template <class Exec>
  void sum_values(const Exec& exec, const Csr& matrix, void* sums) const {
    if (rows.entry_count == 0) return;
    gather_values("longstride::sparse::duplicates", exec, rows, matrix, sums);
  }

  /// in_place_of(matrix), with its values once `exec` has summed them.
  template <class Exec>
  Csr apply(const Exec& exec, const Csr& matrix) const {
    sum_values(exec, matrix, values.data());
    return in_place_of(matrix);
  }

  /// Sums the values for the last time, and frees what it took to do that.
  template <class Exec>
  void settle(const Exec& exec, const Csr& matrix) {
    sum_values(exec, matrix, values.data());
    rows.sources = {};
    rows.first_sources = {};
  }
};

/// Does nothing if the first look found nothing, and otherwise waits for `exec`.
template <class Exec>
MergedRows merge_duplicates(const Exec& exec, const Csr& matrix, const Pattern& pattern,
                            Index findings);

}  // namespace longstride::detail
