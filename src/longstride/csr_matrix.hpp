#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/core/index_array.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/errors.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride {

/// A matrix in compressed sparse row form. It shares its three Views, as copies of it do. Row i
/// has the entries from offsets(i) up to offsets(i + 1), in any order; duplicates count as a sum.
/// The offsets need not start at 0, so a part of them makes a block of rows without a copy.
///
///     const ls::CsrMatrix m(rows, columns, offsets, column_indices, values);
template <class Value, detail::IndexInteger Column = int, detail::IndexInteger Offset = Index,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class CsrMatrix {
 public:
  /// \{
  /// The types of its numbers, its memory and its Views.
  using value_type = Value;
  using column_type = Column;
  using offset_type = Offset;
  using memory_space = typename MemorySpace::memory_space;
  using offsets_view = Kokkos::View<Offset*, MemorySpace>;
  using columns_view = Kokkos::View<Column*, MemorySpace>;
  using values_view = Kokkos::View<Value*, MemorySpace>;
  /// \}

  /// A matrix of 0 x 0.
  CsrMatrix() = default;

  /// The Views may be longer than needed. Their contents are checked by each call that uses them.
  /// Throws ShapeError if a count is negative, or there are not more offsets than rows.
  CsrMatrix(Index row_count, Index column_count, const offsets_view& offsets,
            const columns_view& columns, const values_view& values)
      : row_count_(row_count),
        column_count_(column_count),
        offsets_(offsets),
        columns_(columns),
        values_(values) {
    detail::require_csr_extents(row_count, column_count, detail::allocated_size(offsets));
  }

  /// Adds const.
  template <class V, class C, class O, class S>
    requires std::is_convertible_v<V*, Value*> && std::is_convertible_v<C*, Column*> &&
             std::is_convertible_v<O*, Offset*>
  CsrMatrix(const CsrMatrix<V, C, O, S>& other)
      : CsrMatrix(other.row_count(), other.column_count(), other.offsets(), other.columns(),
                  other.values()) {}

  /// \{
  /// What it was made from. Kernels may call these too.
  [[nodiscard]] KOKKOS_FUNCTION Index row_count() const { return row_count_; }
  [[nodiscard]] KOKKOS_FUNCTION Index column_count() const { return column_count_; }
  [[nodiscard]] KOKKOS_FUNCTION const offsets_view& offsets() const { return offsets_; }
  [[nodiscard]] KOKKOS_FUNCTION const columns_view& columns() const { return columns_; }
  [[nodiscard]] KOKKOS_FUNCTION const values_view& values() const { return values_; }
  /// \}

  /// The last offset less the first. Reading them fences, as Kokkos::deep_copy does.
  [[nodiscard]] Index entry_count() const {
    if (detail::allocated_size(offsets_) == 0) return 0;
    std::remove_const_t<Offset> first = 0;
    std::remove_const_t<Offset> last = 0;
    Kokkos::deep_copy(first, Kokkos::subview(offsets_, 0));
    Kokkos::deep_copy(last, Kokkos::subview(offsets_, row_count_));
    return static_cast<Index>(last - first);
  }

 private:
  Index row_count_ = 0;
  Index column_count_ = 0;
  offsets_view offsets_;
  columns_view columns_;
  values_view values_;
};

/// Takes the types from the arguments.
template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
CsrMatrix(Index, Index, const Offsets&, const Columns&, const Values&)
    -> CsrMatrix<typename Values::value_type, typename Columns::value_type,
                 typename Offsets::value_type, typename Values::memory_space>;

}  // namespace longstride
