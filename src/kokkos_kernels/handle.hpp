#pragma once

// What the hooks of calls with a KokkosKernelsHandle share.
//
// A later call with the same handle may come from an object without the hooks, or be declined. So
// each symbolic phase leaves the handle fit for Kokkos Kernels' own numeric one.

#include <longstride/csr_matrix.hpp>
#include <longstride/loops.hpp>
#include "hook.hpp"
#include "states.hpp"

namespace KokkosKernels::Experimental {
template <class, class, class, class, class, class>
class KokkosKernelsHandle;
}

namespace longstride::hooks {

using KokkosKernels::Experimental::KokkosKernelsHandle;

/// Whether Kokkos Kernels gives this handle's products and sums to cuSPARSE.
template <class Handle, class Exec = typename Handle::HandleExecSpace>
inline constexpr bool goes_to_cusparse =
    has_cusparse && is_device<Exec> && std::is_same_v<typename Handle::size_type, int> &&
    std::is_same_v<typename Handle::nnz_lno_t, int>;

/// The types in which we see a handle's arrays.
template <class Handle, class Exec = typename Handle::HandleExecSpace>
struct Arrays {
  using Value = typename Handle::nnz_scalar_t;
  using Column = typename Handle::nnz_lno_t;
  using Offset = typename Handle::size_type;
  using Space = typename Exec::memory_space;
  using Matrix = CsrMatrix<Value, Column, Offset, Space>;
  using Values = Kokkos::View<Value*, Space>;

  template <class... Views>
  static constexpr bool can_serve =
      (std::is_same_v<Value, float> || std::is_same_v<Value, double> ||
       std::is_same_v<Value, Kokkos::complex<float>> ||
       std::is_same_v<Value, Kokkos::complex<double>>) &&
      sizeof(Column) >= 4 && sizeof(Offset) >= 4 &&
      ((Kokkos::SpaceAccessibility<Exec, typename Views::memory_space>::accessible &&
        !std::is_same_v<typename Views::array_layout, Kokkos::LayoutStride>) &&
       ...);

  template <class... Views>
  static constexpr bool are_values =
      (std::is_same_v<typename Views::non_const_value_type, Value> && ...);

  /// It owns nothing, so the application's use counts stay as they are.
  template <class View>
  static auto borrowed(const View& view) {
    using T = typename View::non_const_value_type;
    return Kokkos::View<T*, Space>(const_cast<T*>(view.data()), view.extent(0));
  }

  template <class Offsets, class Columns, class Numbers = Values>
  static Matrix matrix(Index row_count, Index column_count, const Offsets& offsets,
                       const Columns& columns, const Numbers& values = {}) {
    return {row_count, column_count, borrowed(offsets), borrowed(columns), borrowed(values)};
  }
};

/// The threads that share a row, so that a device's neighbouring ones take neighbouring entries.
class RowLanes {
 public:
  template <class Exec, class Matrix>
  RowLanes(const Exec&, const Matrix& matrix) {
    if (!is_device<Exec>) return;
    while (std::cmp_less(2 * matrix.row_count() << shift_, matrix.columns().size())) ++shift_;
  }

  [[nodiscard]] KOKKOS_FUNCTION Index count() const { return Index{1} << shift_; }

  /// Calls visit(row, entry) for one of count() threads for each row.
  template <class Matrix, class Visit>
  KOKKOS_FUNCTION void for_each_entry(const Matrix& matrix, Index thread,
                                      const Visit& visit) const {
    const Index row = thread >> shift_;
    const auto end = static_cast<Index>(matrix.offsets()(row + 1));
    for (Index i = matrix.offsets()(row) + (thread & (count() - 1)); i < end; i += count())
      visit(row, i);
  }

 private:
  int shift_ = 0;
};

template <class View>
auto first_of(const View& view, Index count) {
  return Kokkos::subview(view, std::pair<Index, Index>(0, count));
}

/// The first place of `row` whose column is at least `column`. The row ascends.
template <class Matrix>
KOKKOS_FUNCTION Index place_of(const Matrix& matrix, Index row, Index column) {
  auto begin = static_cast<Index>(matrix.offsets()(row));
  for (auto end = static_cast<Index>(matrix.offsets()(row + 1)); begin < end;) {
    const Index middle = begin + (end - begin) / 2;
    if (static_cast<Index>(matrix.columns()(middle)) < column) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace longstride::hooks
