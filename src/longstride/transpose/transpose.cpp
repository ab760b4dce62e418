#include <longstride/transpose.hpp>

#include <longstride/base/message.hpp>
#include <longstride/sparse/group_entries.hpp>

namespace longstride::detail {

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

}  // namespace

template <class Exec>
void write_transpose(const Exec& exec, const Csr& matrix, Index entry_count, const Csr& result) {
  const Groups groups = group_by_column(exec, matrix, entry_count);
  for_each_index(label, exec, result.offset_count,
                 CopyIndices{result.offsets, groups.offsets.array});
  for_each_index(label, exec, entry_count, CopyIndices{result.columns, groups.keys.array});
  gather_values(label, exec, groups, matrix, result.values);
}

template <class Exec>
void refresh_transpose(const Exec& exec, const Csr& matrix, const Csr& result) {
  if (result.row_count != matrix.column_count || result.column_count != matrix.row_count) {
    throw ShapeError(message("transpose", "the matrix is ", matrix.row_count, " x ",
                             matrix.column_count, " but the result is ", result.row_count, " x ",
                             result.column_count));
  }
  const Index entries = inspect("transpose", "the matrix", exec, matrix).entry_count;
  const Groups groups = group_by_column(exec, matrix, entries);
  if (result.capacity < entries ||
      !same_indices(label, exec, result.offsets, groups.offsets.array,
                    smaller(result.offset_count, result.row_count + 1)) ||
      !same_indices(label, exec, result.columns, groups.keys.array, entries)) {
    throw StructureError(message(
        "transpose", "the result does not have the sorted, transposed pattern of the matrix's ",
        entries, " entries"));
  }
  require_separate_entries("transpose", result, entries, matrix, entries);
  gather_values(label, exec, groups, matrix, result.values);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                         \
  template void write_transpose(const Exec&, const Csr&, Index, const Csr&); \
  template void refresh_transpose(const Exec&, const Csr&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
