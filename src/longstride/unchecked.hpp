#pragma once

#include <memory>

#include <longstride/sparse/traits.hpp>

namespace longstride {

/// A matrix that the caller vouches for; see unchecked().
template <detail::SparseMatrix Matrix>
struct Unchecked {
  Matrix matrix;  ///< It shares the Views of the one that was given.
};

/// Waives the check of `matrix` in spmv(), and in every call that gives a plan new values. Such a
/// call checks only extents and overlap, and never waits. The caller vouches that the offsets and
/// columns are valid and, for a plan, are the planned ones. If they are not, memory is read and
/// written out of bounds.
///
///     ls::spmv(exec, 1, ls::unchecked(m), x, 0, y);
template <detail::SparseMatrix Matrix>
[[nodiscard]] Unchecked<Matrix> unchecked(const Matrix& matrix) {
  return {matrix};
}

namespace detail {

template <class Matrix>
struct Unwrap {
  using type = Matrix;
};

template <class Matrix>
struct Unwrap<Unchecked<Matrix>> {
  using type = Matrix;
};

template <class T>
using Unwrapped = typename Unwrap<T>::type;

/// A sparse matrix, or an unchecked one.
template <class T, class Exec>
concept MaybeUncheckedOn = SparseMatrixOn<Unwrapped<T>, Exec>;

template <class T, class Planned, class Exec>
concept MaybeUncheckedLike = SparseMatrixLike<Unwrapped<T>, Planned, Exec>;

template <class Matrix>
Csr lower_sparse(const Unchecked<Matrix>& wrapper) {
  Csr matrix = lower_sparse(wrapper.matrix);
  matrix.is_vouched_for = true;
  return matrix;
}

template <class Matrix>
Csr lower_pattern(const Unchecked<Matrix>& wrapper) {
  Csr pattern = lower_pattern(wrapper.matrix);
  pattern.is_vouched_for = true;
  return pattern;
}

/// A matrix that has no values yet counts as its pattern.
template <class Matrix>
Csr lower_sparse_or_pattern(const Matrix& matrix) {
  const Csr whole = lower_sparse(matrix);
  return whole.capacity == 0 ? lower_pattern(matrix) : whole;
}

/// Keeps the values of `matrix` alive, for a plan that shares them.
template <SparseMatrix Matrix>
std::shared_ptr<const void> hold_values(const Matrix& matrix) {
  return std::make_shared<typename SharedCsr<Matrix>::values_view>(
      SparseTraits<Matrix>::share(matrix).values());
}

template <class Matrix>
std::shared_ptr<const void> hold_values(const Unchecked<Matrix>& wrapper) {
  return hold_values(wrapper.matrix);
}

}  // namespace detail
}  // namespace longstride
