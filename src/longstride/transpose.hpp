#pragma once

#include <longstride/core/region.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/traits.hpp>

namespace longstride {
namespace detail::transpose {

template <class Exec>
void write_transpose(const Exec& exec, const Csr& matrix, Index entry_count, const Csr& result);

template <class Exec>
void refresh_transpose(const Exec& exec, const Csr& matrix, const Csr& result);

}  // namespace detail::transpose

/// The transpose of a sparse matrix, not conjugated, with sorted rows. Duplicate entries stay.
/// Waits for `exec`.
///
/// Throws StructureError if `matrix` is invalid, OverflowError if its column type cannot number its
/// rows, and MemoryError if the result does not fit.
///
///     const auto restriction = ls::transpose(exec, prolongation);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix>
detail::OwningOf<Matrix> transpose(const Exec& exec, const Matrix& matrix) {
  const detail::ProfilingRegion region("longstride::transpose");
  const detail::Csr input = detail::lower_sparse(matrix);
  const Index entries = detail::inspect("transpose", "the matrix", exec, input).entry_count;
  const auto result =
      detail::allocate_csr<Matrix>("transpose", exec, input.column_count, input.row_count, entries);
  detail::transpose::write_transpose(exec, input, entries, detail::lower_sparse(result));
  return detail::SparseTraits<detail::OwningOf<Matrix>>::adopt(result);
}

/// Puts the values of `matrix` into `result`, an earlier transpose of its pattern. Waits for
/// `exec`.
///
/// Throws ShapeError or StructureError if `result` has another size or pattern, and OverlapError if
/// its values share memory with `matrix`.
///
///     ls::transpose(exec, prolongation, restriction);
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix,
          detail::SparseMatrixLike<Matrix, Exec> Result>
  requires detail::HasWritableValues<Result>
void transpose(const Exec& exec, const Matrix& matrix, const Result& result) {
  const detail::ProfilingRegion region("longstride::transpose");
  detail::transpose::refresh_transpose(exec, detail::lower_sparse(matrix),
                                       detail::lower_sparse(result));
}

}  // namespace longstride
