#pragma once

// Transposed, gathered and scattered forms of a View, for gemm. None of them copies elements.

#include <Kokkos_Core.hpp>

#include <longstride/core/native.hpp>
#include <longstride/selection.hpp>

namespace longstride {
namespace detail::gemm {

/// Keeps its View alive. A View of rank 1 is one column, and one of rank 3 a batch of matrices.
template <class View>
struct OperandOf {
  using value_type = typename View::value_type;
  using memory_space = typename View::memory_space;
  static constexpr bool is_batch = View::rank() == 3;

  View view;
  SelectedOperand selected;
};

template <AnyView View>
  requires(View::rank() >= 1 && View::rank() <= 3 && Storable<Native<ElementOf<View>>>)
OperandOf<View> as_operand(const View& view) {
  const Array array = lower(view);
  const auto axis = [&](int d) {
    return d >= 0 && d < array.rank ? Axis{array.extent[d], array.stride[d]} : Axis{};
  };
  constexpr bool is_batch = OperandOf<View>::is_batch;
  constexpr int rows = is_batch ? 1 : 0;
  constexpr ScalarType type = scalar_type_of<Native<ElementOf<View>>>;
  return {
      view,
      {{array.data, type, false, axis(rows), axis(rows + 1), axis(rows - 1)}, {}, {}, is_batch}};
}

template <class View>
OperandOf<View> as_operand(const OperandOf<View>& operand) {
  return operand;
}

/// A View of rank 1 to 3 with a floating-point type, or an adapted one.
template <class T>
concept DenseOperand = requires(const T& matrix) { detail::gemm::as_operand(matrix); };

template <class Matrix, class MemorySpace>
concept SelectableIn =
    DenseOperand<Matrix> && ReachableFrom<Matrix, typename MemorySpace::execution_space>;

}  // namespace detail::gemm

/// `matrix`, a View of rank 1 to 3 or another adaptor, with its rows and columns swapped. In a
/// batch those are the last two axes. It cannot fail.
///
///     ls::gemm(exec, 1, ls::transposed(a), b, 0, c);
template <detail::gemm::DenseOperand Matrix>
auto transposed(const Matrix& matrix) {
  auto result = detail::gemm::as_operand(matrix);
  result.selected = result.selected.transposed();
  return result;
}

/// The same, with complex elements conjugated. gemm refuses it as C, with a ShapeError.
///
///     ls::gemm(exec, 1, ls::conjugate_transposed(q), q, 0, gram);
template <detail::gemm::DenseOperand Matrix>
auto conjugate_transposed(const Matrix& matrix) {
  auto result = transposed(matrix);
  if constexpr (detail::is_complex<detail::Native<typename Matrix::value_type>>) {
    result.selected.operand.conjugate = !result.selected.operand.conjugate;
  }
  return result;
}

/// Row i of the result is row selection[i] of `matrix`. Throws ShapeError if the selection was made
/// for another extent or the rows are selected already, and Error if the selection is empty.
///
///     ls::gemm(exec, 1, ls::rows(a, active), b, 0, c);
template <class MemorySpace, detail::gemm::SelectableIn<MemorySpace> Matrix>
auto rows(const Matrix& matrix, const Selection<MemorySpace>& selection) {
  auto result = detail::gemm::as_operand(matrix);
  result.selected = result.selected.with_rows("rows", selection.checked());
  return result;
}

/// Column j of the result is column selection[j] of `matrix`. The errors are those of rows().
///
///     ls::gemm(exec, 1, a, b, 0, ls::columns(c, active));
template <class MemorySpace, detail::gemm::SelectableIn<MemorySpace> Matrix>
auto columns(const Matrix& matrix, const Selection<MemorySpace>& selection) {
  auto result = transposed(matrix);
  result.selected = result.selected.with_rows("columns", selection.checked()).transposed();
  return result;
}

}  // namespace longstride
