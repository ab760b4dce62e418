#include <longstride/transpose.hpp>

#include <longstride/base/message.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/host/huge_pages.hpp>
#include <longstride/transpose/host/refresh.hpp>
#include <longstride/transpose/team/refresh.hpp>

namespace longstride::detail::transpose {

struct SwapRowAndColumn {
  LONGSTRIDE_INLINE Destination operator()(Index row, Index column) const { return {column, row}; }
};

namespace {

constexpr const char* label = "longstride::transpose::entries";

template <class Exec>
Groups group_by_column(const Exec& exec, const Csr& matrix, Index entry_count) {
  return group_entries(label, exec, matrix, entry_count,
                       {matrix.column_count, matrix.row_count, true}, SwapRowAndColumn{});
}

[[noreturn]] void throw_other_pattern(Index entries) {
  throw StructureError(message(
      "transpose", "the result does not have the sorted, transposed pattern of the matrix's ",
      entries, " entries"));
}

/// Duplicates keep their stored order, which only transposing again finds.
template <class Exec>
void refresh_with_duplicates(const Exec& exec, const Csr& matrix, Index entries,
                             const Csr& result) {
  const Groups groups = group_by_column(exec, matrix, entries);
  if (!same_indices(label, exec, result.offsets, groups.offsets.array, result.row_count + 1) ||
      !same_indices(label, exec, result.columns, groups.keys.array, entries)) {
    throw_other_pattern(entries);
  }
  require_separate_entries("transpose", result, entries, matrix, entries);
  gather_values(label, exec, groups, matrix, result.values);
}

}  // namespace

template <class Exec>
void write_transpose(const Exec& exec, const Csr& matrix, Index entry_count, const Csr& result) {
  if constexpr (runs_on_host<Exec>) {
    prefer_huge_pages(result, entry_count);
    // The sort is stable, so rows come out in order.
    CountingSort<Exec, SwapRowAndColumn> sort(label, exec, matrix, entry_count, matrix.column_count,
                                              {});
    with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
      sort.place(result.offsets, [columns = result.columns, to = result.values,
                                  from = matrix.values](Index place, Index row, Index entry) {
        columns.set(place, row);
        store_value(load_value<Scalar>(from, entry), to, place);
      });
    });
  } else {
    const Groups groups = group_by_column(exec, matrix, entry_count);
    for_each_index(label, exec, result.offset_count,
                   CopyIndices{result.offsets, groups.offsets.array});
    for_each_index(label, exec, entry_count, CopyIndices{result.columns, groups.keys.array});
    gather_values(label, exec, groups, matrix, result.values);
  }
}

template <class Exec>
void refresh_transpose(const Exec& exec, const Csr& matrix, const Csr& result) {
  if (result.row_count != matrix.column_count || result.column_count != matrix.row_count) {
    throw ShapeError(message("transpose", "the matrix is ", matrix.row_count, " x ",
                             matrix.column_count, " but the result is ", result.row_count, " x ",
                             result.column_count));
  }
  const Inspection pattern = inspect("transpose", "the matrix", exec, matrix, !runs_on_host<Exec>);
  const Index entries = pattern.entry_count;
  if (result.offset_count == 0) {
    if (result.row_count > 0) throw_other_pattern(entries);
    return;
  }
  const PatternScan found = scan_pattern(exec, result, true);
  if (!found.is_valid() || found.entry_count != entries) throw_other_pattern(entries);
  if (found.descents > 0) return refresh_with_duplicates(exec, matrix, entries, result);
  if (entries == 0) return;

  if constexpr (runs_on_host<Exec>) {
    const KokkosHostExecutor<Exec> host(exec);
    const CursorRefresh refresh(label, host, matrix, result, entries);
    if (!refresh.patterns_match()) throw_other_pattern(entries);
    require_separate_entries("transpose", result, entries, matrix, entries);
    refresh.copy_values(IndexBuffer(label, exec, refresh.cursor_count(), entries).array);
  } else {
    if (!has_mirrored_places(label, exec, matrix, result, entries)) throw_other_pattern(entries);
    require_separate_entries("transpose", result, entries, matrix, entries);
    copy_mirrored(label, exec, matrix, pattern, result, found.longest_row);
  }
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                         \
  template void write_transpose(const Exec&, const Csr&, Index, const Csr&); \
  template void refresh_transpose(const Exec&, const Csr&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::transpose
