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
inline constexpr const char* findings_label = "longstride::sparse::findings";

/// Queues a first look at a checked matrix, which sets its bits in `*findings` from bit `shift` on.
template <class Exec>
void look_for_duplicates(const Exec& exec, const Csr& matrix, const Pattern& pattern,
                         Index* findings, int shift);

/// The sorted and merged rows of a matrix. Empty if it has no duplicates.
struct MergedRows {
  Groups rows;
  Lease settled_sums{};  ///< See settle().

  [[nodiscard]] bool is_empty() const { return rows.entry_count == 0; }

  /// `matrix`, or the merged matrix without values.
  [[nodiscard]] Csr in_place_of(const Csr& matrix) const {
    return is_empty() ? matrix : rows.as_rows(matrix.column_count, matrix.type);
  }

  /// The same for its pattern, whose longest row is then only a bound.
  [[nodiscard]] Inspection in_place_of(Inspection stored) const {
    if (!is_empty()) {
      stored.entry_count = rows.entry_count;
      stored.is_ascending = true;
    }
    return stored;
  }

  /// Makes `matrix` the merged one, with today's values in the memory that it returns.
  template <class Exec>
  [[nodiscard]] Lease apply(const Exec& exec, const SharedPool& pool, Csr& matrix) const {
    if (is_empty()) return {};
    Lease sums;
    if (!settled_sums.data()) {
      sums = borrow_sums(exec, pool, matrix.type);
      gather_values(label, exec, rows, matrix, sums.data());
    }
    matrix = in_place_of(matrix);
    matrix.values = sums.data() ? sums.data() : settled_sums.data();
    return sums;
  }

  /// For values that will not change: sums them now, and frees the larger map that leads to them.
  template <class Exec>
  void settle(const Exec& exec, const SharedPool& pool, Csr matrix) {
    settled_sums = apply(exec, pool, matrix);
    rows.sources = {};
    rows.first_sources = {};
  }

  template <class Exec>
  [[nodiscard]] Lease borrow_sums(const Exec& exec, const SharedPool& pool, ScalarType type) const {
    return borrow(pool, label, exec, rows.entry_count * element_bytes(type));
  }

  static constexpr const char* label = "longstride::sparse::duplicates";
};

/// Does nothing if the first look found nothing, and otherwise waits for `exec`.
template <class Exec>
MergedRows merge_duplicates(Lifetime lifetime, const Exec& exec, const Csr& matrix,
                            const Pattern& pattern, Index findings);

/// Both steps. Waits for `exec` unless the rows ascend.
template <class Exec>
MergedRows merge_any_duplicates(Lifetime lifetime, const Exec& exec, const Csr& matrix,
                                const Pattern& pattern);

}  // namespace longstride::detail
