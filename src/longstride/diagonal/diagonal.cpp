#include <longstride/diagonal.hpp>

#include <longstride/base/message.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/duplicates.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/row_pieces.hpp>

namespace longstride::detail::diagonal {

/// The matrix has no duplicates, so each element has one writer. Strides are in bytes.
template <class Scalar>
struct CopyBlocks {
  IndexArray columns;
  const void* values;
  Index count;
  Index width;
  std::byte* blocks;
  Index strides[3];

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    const Index block = width == 1 ? row : row / width;
    if (block >= count) return;
    const Index first = block * width;
    std::byte* const line = blocks + block * strides[0] + (row - first) * strides[1];
    for (Index i = entries.begin; i < entries.end; ++i) {
      const Index column = columns[i] - first;
      if (column >= 0 && column < width)
        store_value(load_value<Scalar>(values, i), line + column * strides[2]);
    }
  }
};

template <class Exec>
void copy_diagonal(const Exec& exec, Csr matrix, const Array& result) {
  constexpr const char* function = "diagonal";
  require_allocated(function, "the result", result);
  const Index length = smaller(matrix.row_count, matrix.column_count);
  const Index width = result.rank == 3 ? result.extent[1] : 1;
  if (saturating_product(result.extent[0], width) != length ||
      (result.rank == 3 && result.extent[2] != width)) {
    throw ShapeError(message(function, "the result is ", result.shape(), ", but must be ",
                             result.rank == 3 ? "square blocks that span " : "as long as ",
                             "the diagonal of ", length, " entries"));
  }
  require_distinct_elements(function, result);
  const Inspection pattern = inspect(function, "the matrix", exec, matrix, true);
  const Lease offsets = rebase(exec, matrix, pattern);
  if (shares_memory(result, matrix, pattern.entry_count))
    throw OverlapError(message(function, "the result shares memory with the matrix"));
  if (length == 0) return;

  const MergedRows merged = merge_any_duplicates(Lifetime::call, exec, matrix, pattern);
  const Lease sums = merged.apply(exec, library_pool(), matrix);
  constexpr std::byte zero[sizeof(Parts)]{};
  fill_bytes(exec, result, zero);
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    for_each_row_piece("longstride::diagonal::copy", exec, matrix,
                       merged.in_place_of(pattern).entry_count,
                       CopyBlocks<Scalar>{matrix.columns,
                                          matrix.values,
                                          result.extent[0],
                                          width,
                                          result.data,
                                          {result.stride[0], result.stride[1], result.stride[2]}});
  });
}

#define LONGSTRIDE_INSTANTIATE(Exec) template void copy_diagonal(const Exec&, Csr, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::diagonal
