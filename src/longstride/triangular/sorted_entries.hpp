#pragma once

// The analyses work on ascending rows. Any other matrix is read through a sorted copy of its
// pattern.

#include <longstride/base/message.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/inspect.hpp>

namespace longstride::detail::triangular {

/// Checks a matrix that must be square, and notes whether its rows ascend. Waits for `exec`.
template <class Exec>
Pattern inspect_square(const char* function, const Exec& exec, const Csr& matrix) {
  if (matrix.column_count != matrix.row_count) {
    throw ShapeError(message(function, "the matrix is ", matrix.row_count, " x ",
                             matrix.column_count, ", not square"));
  }
  return inspect(function, "the matrix", exec, matrix, true);
}

/// Keeps a triangle's entries, or all, and may transpose them.
struct SortRule {
  bool keeps_lower = true;
  bool keeps_diagonal = true;
  bool keeps_upper = true;
  bool transposes = false;

  LONGSTRIDE_INLINE Destination operator()(Index row, IndexArray columns, Index entry) const {
    const Index column = columns[entry];
    if (!(column < row ? keeps_lower : column == row ? keeps_diagonal : keeps_upper)) return {};
    return transposes ? Destination{column, row} : Destination{row, column};
  }
};

/// The entries that `rule` keeps, in ascending rows. Waits for `exec`.
template <class Exec>
Groups sort_entries(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                    const SortRule& rule) {
  return group_entries(label, exec, matrix, entry_count,
                       {matrix.row_count, matrix.row_count, Lifetime::plan}, rule);
}

/// The same, with duplicates merged.
template <class Exec>
Groups sort_and_merge(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                      const SortRule& rule) {
  Groups groups = sort_entries(label, exec, matrix, entry_count, rule);
  if (any_key_repeats(exec, groups)) merge_repeats(Lifetime::plan, label, exec, groups);
  return groups;
}

}  // namespace longstride::detail::triangular
