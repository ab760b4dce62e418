#pragma once

// The entries of op(M), where they are not M's own: grouped by column, or with duplicates merged.

#include <longstride/core/forms.hpp>
#include <longstride/sparse/duplicates.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/team/sort_by_column.hpp>

namespace longstride::detail::spmv {

inline constexpr const char* applied_label = "longstride::spmv::rows";

inline bool is_empty(const Groups& applied) { return applied.group_count == 0; }

inline Csr extents_of(const Csr& matrix, Orientation orientation) {
  Csr applied{matrix.row_count, matrix.column_count, 0, 0, {}, {}, nullptr, matrix.type};
  if (orientation.transposes) std::swap(applied.row_count, applied.column_count);
  return applied;
}

/// `matrix` has been inspected and rebased. Waits for `exec` unless its own rows ascend and serve.
template <class Exec>
Groups applied_entries(Lifetime lifetime, const Exec& exec, const Csr& matrix,
                       const Pattern& pattern, Orientation orientation) {
  if (!orientation.transposes) return merge_any_duplicates(lifetime, exec, matrix, pattern).rows;
  Groups columns = group_by_column(lifetime, applied_label, exec, matrix, pattern.entry_count);
  if (!pattern.is_ascending && any_key_repeats(exec, columns))
    merge_repeats(lifetime, applied_label, exec, columns);
  return columns;
}

/// The columns of a matrix that has rows and is vouched for, with no wait. `matrix` becomes the one
/// whose values their sources name.
template <class Form, class Exec>
Groups vouched_columns(const Exec& exec, Csr& matrix) {
  if constexpr (TeamForm<Form>) {
    return sort_by_column<Form>(applied_label, exec, matrix);
  } else {
    await_host_kernels(applied_label, exec);
    const Pattern pattern{.entry_count = matrix.offsets[matrix.row_count] - matrix.offsets[0],
                          .first_entry = matrix.offsets[0]};
    const Lease offsets = rebase(exec, matrix, pattern);
    return group_by_column(Lifetime::call, applied_label, exec, matrix, pattern.entry_count);
  }
}

}  // namespace longstride::detail::spmv
