#pragma once

#include <longstride/core/region.hpp>
#include <longstride/sparse/traits.hpp>

namespace longstride {
namespace detail::diagonal {

template <class Exec>
void copy_diagonal(const Exec& exec, Csr matrix, const Array& result);

}  // namespace detail::diagonal

/// Copies the diagonal of `matrix` into a `result` of rank 1, or its diagonal blocks into one of
/// (count, w, w). Missing entries give zeros, and duplicates their sum. Waits for `exec` to check
/// the matrix.
///
/// Throws ShapeError unless the result spans the whole diagonal, StructureError if the matrix is
/// invalid, and OverlapError if the two share memory.
///
///     ls::diagonal(exec, stiffness, blocks);
///     ls::invert(exec, blocks, blocks);  // block Jacobi
template <detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> Matrix,
          detail::WritableView Result>
  requires((Result::rank() == 1 || Result::rank() == 3) && detail::UsableOn<Result, Exec> &&
           std::is_same_v<detail::Native<detail::ElementOf<Result>>,
                          detail::Native<detail::ValueOf<Matrix>>>)
void diagonal(const Exec& exec, const Matrix& matrix, const Result& result) {
  const detail::ProfilingRegion region("longstride::diagonal");
  detail::diagonal::copy_diagonal(exec, detail::lower_sparse(matrix), detail::lower(result));
}

}  // namespace longstride
