#include <longstride/transpose.hpp>

#include <longstride/base/hash.hpp>
#include <longstride/base/message.hpp>
#include <longstride/sparse/group_entries.hpp>

namespace longstride::detail {

struct SwapRowAndColumn {
  LONGSTRIDE_INLINE Destination operator()(Index row, Index column) const { return {column, row}; }
};

/// Of the places of the entries, in any order. A transpose swaps row and column back.
struct HashPlaces {
  IndexArray columns;
  bool is_transpose;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries, std::uint64_t& hash) const {
    constexpr std::uint64_t step = golden_ratio_bits;
    const std::uint64_t start = static_cast<std::uint64_t>(row) * (is_transpose ? 1 : step);
    std::uint64_t sum = 0;
    for (Index i = entries.begin; i < entries.end; ++i) {
      sum += mix_bits(start + static_cast<std::uint64_t>(columns[i]) * (is_transpose ? step : 1));
    }
    hash += sum;
  }
};

/// Finds the mirror image of each entry of `walked` in `searched`, whose rows ascend strictly, and
/// copies the value between them.
template <class Scalar>
struct CopyMirrored {
  Csr walked;
  Csr searched;
  bool writes_walked;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    const void* from = writes_walked ? searched.values : walked.values;
    void* to = writes_walked ? walked.values : searched.values;
    for (Index i = entries.begin; i < entries.end; ++i) {
      const Index column = walked.columns[i];
      const Index j = last_at_most(searched.columns, searched.offsets[column],
                                   searched.offsets[column + 1], row);
      store_value(load_value<Scalar>(from, writes_walked ? j : i), to, writes_walked ? i : j);
    }
  }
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
  const Inspection pattern = inspect("transpose", "the matrix", exec, matrix, true);
  const Index entries = pattern.entry_count;
  if (result.offset_count == 0) {
    if (result.row_count > 0) throw_other_pattern(entries);
    return;
  }
  const PatternScan found = scan_pattern(exec, result, true);
  if (!found.is_valid() || found.entry_count != entries) throw_other_pattern(entries);
  if (found.descents > 0) return refresh_with_duplicates(exec, matrix, entries, result);

  const auto hash_of = [&](const Csr& which, bool is_transpose) {
    return sum_row_pieces<std::uint64_t>(label, exec, which, entries,
                                         HashPlaces{which.columns, is_transpose});
  };
  if (hash_of(matrix, false) != hash_of(result, true)) throw_other_pattern(entries);
  require_separate_entries("transpose", result, entries, matrix, entries);
  // Writing in order is quicker, unless the search is in much longer rows.
  const bool gathers = pattern.is_ascending && pattern.longest_row / 4 <= found.longest_row;
  const Csr& walked = gathers ? result : matrix;
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    for_each_row_piece(label, exec, walked, entries,
                       CopyMirrored<Scalar>{walked, gathers ? matrix : result, gathers});
  });
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                         \
  template void write_transpose(const Exec&, const Csr&, Index, const Csr&); \
  template void refresh_transpose(const Exec&, const Csr&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
