#include <longstride/transpose/plan.hpp>

#include <longstride/base/message.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/host/huge_pages.hpp>
#include <longstride/sparse/pattern_checks.hpp>
#include <longstride/transpose/host/refresh.hpp>
#include <longstride/transpose/team/refresh.hpp>

namespace longstride::detail::transpose {

namespace {

constexpr const char* label = "longstride::transpose::entries";

[[noreturn]] void throw_other_pattern(Index entries) {
  throw StructureError(message(
      "transpose", "the result does not have the sorted, transposed pattern of the matrix's ",
      entries, " entries"));
}

/// Duplicates keep their stored order, which only transposing again finds.
template <class Exec>
void refresh_with_duplicates(const Exec& exec, const Csr& matrix, Index entries,
                             const Csr& result) {
  const Groups groups = group_by_column(Lifetime::call, label, exec, matrix, entries);
  if (!same_indices(label, exec, result.offsets, groups.offsets.array, result.row_count + 1) ||
      !same_indices(label, exec, result.columns, groups.keys.array, entries)) {
    throw_other_pattern(entries);
  }
  require_separate_entries("transpose", result, entries, matrix, entries);
  gather_values(label, exec, groups, matrix, result.values);
}

}  // namespace

template <class Exec>
void write_transpose(const Exec& exec, Csr matrix, const Pattern& pattern, const Csr& result) {
  const Index entry_count = pattern.entry_count;
  const Lease offsets = rebase(exec, matrix, pattern);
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
    const Groups groups = group_by_column(Lifetime::call, label, exec, matrix, entry_count);
    copy_pattern(label, exec, result, groups.as_rows(matrix.row_count, matrix.type));
    gather_values(label, exec, groups, matrix, result.values);
  }
}

template <class Exec>
void refresh_transpose(const Exec& exec, Csr matrix, const Csr& result) {
  if (result.row_count != matrix.column_count || result.column_count != matrix.row_count) {
    throw ShapeError(message("transpose", "the matrix is ", matrix.row_count, " x ",
                             matrix.column_count, " but the result is ", result.row_count, " x ",
                             result.column_count));
  }
  QueuedScan of_result = queue_scan(exec, result, true);
  const Inspection pattern = inspect("transpose", "the matrix", exec, matrix, !runs_on_host<Exec>);
  const Lease offsets = rebase(exec, matrix, pattern);
  const Index entries = pattern.entry_count;
  if (result.offset_count == 0) {
    if (result.row_count > 0) throw_other_pattern(entries);
    return;
  }
  const PatternScan found = *of_result.result.data();
  if (!found.is_valid() || found.first_entry != 0 || found.entry_count != entries)
    throw_other_pattern(entries);
  if (found.descents > 0) return refresh_with_duplicates(exec, matrix, entries, result);
  if (entries == 0) return;

  if constexpr (runs_on_host<Exec>) {
    const KokkosHostExecutor<Exec> host(exec);
    const CursorRefresh refresh(label, host, matrix, result, entries);
    if (!refresh.patterns_match()) throw_other_pattern(entries);
    require_separate_entries("transpose", result, entries, matrix, entries);
    refresh.copy_values(
        IndexBuffer(Lifetime::call, label, exec, refresh.cursor_count(), entries).array);
  } else {
    if (!has_mirrored_places(label, exec, matrix, result, entries)) throw_other_pattern(entries);
    require_separate_entries("transpose", result, entries, matrix, entries);
    copy_mirrored(label, exec, matrix, pattern, result, found.longest_row);
  }
}

template <class Exec>
TransposeMap map_transpose(const Exec& exec, Csr matrix) {
  TransposeMap map;
  map.given = inspect("TransposePlan", "the matrix", exec, matrix);
  const Lease offsets = rebase(exec, matrix, map.given);
  map.columns = group_by_column(Lifetime::plan, label, exec, matrix, map.given.entry_count);
  map.transposed = inspect("TransposePlan", "the transpose", exec,
                           map.columns.as_rows(matrix.row_count, matrix.type));
  return map;
}

template <class Exec>
void write_mapped(const Exec& exec, const TransposeMap& map, Csr matrix, const Csr& result) {
  const Lease offsets = rebase(exec, matrix, map.given);
  copy_pattern(label, exec, result, map.columns.as_rows(matrix.row_count, matrix.type));
  gather_values(label, exec, map.columns, matrix, result.values);
}

template <class Exec>
void refresh_mapped(const Exec& exec, const TransposeMap& map, Csr matrix, Csr result) {
  result.is_vouched_for = matrix.is_vouched_for;
  PatternChecks checks(plan_reuse, exec);
  checks.queue("the matrix", matrix, map.given);
  checks.queue("the result", result, map.transposed);
  checks.wait_and_judge();
  const Lease offsets = rebase(exec, matrix, map.given);
  require_separate_entries(plan_reuse, result, map.given.entry_count, matrix,
                           map.given.entry_count);
  gather_values(label, exec, map.columns, matrix, result.values);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                             \
  template void write_transpose(const Exec&, Csr, const Pattern&, const Csr&);   \
  template void refresh_transpose(const Exec&, Csr, const Csr&);                 \
  template TransposeMap map_transpose(const Exec&, Csr);                         \
  template void write_mapped(const Exec&, const TransposeMap&, Csr, const Csr&); \
  template void refresh_mapped(const Exec&, const TransposeMap&, Csr, Csr);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::transpose
