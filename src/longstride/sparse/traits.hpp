#pragma once

// The door between sparse matrix types and their descriptor.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>

#include <longstride/core/allocate.hpp>
#include <longstride/core/native.hpp>
#include <longstride/csr_matrix.hpp>

namespace longstride::detail {

template <class Matrix>
struct SparseTraits {};

template <class Value, class Column, class Offset, class Space>
struct SparseTraits<CsrMatrix<Value, Column, Offset, Space>> {
  using Shared = CsrMatrix<Value, Column, Offset, Space>;
  using Owning = CsrMatrix<std::remove_const_t<Value>, std::remove_const_t<Column>,
                           std::remove_const_t<Offset>, Space>;

  static const Shared& share(const Shared& matrix) { return matrix; }
  static void share(const Shared&&) = delete;
  static Shared adopt(const Owning& matrix) { return matrix; }
};

/// KokkosSparse::CrsMatrix, recognized by its members so that Kokkos Kernels is no dependency.
template <class Matrix>
concept KokkosKernelsCrs = requires(const Matrix& matrix) {
  matrix.graph.row_map, matrix.values, matrix.numCols();
} && !requires(const Matrix& matrix) { matrix.blockDim(); };

template <template <class...> class Crs, class Value, class Column, class Device, class Memory,
          class Offset>
  requires KokkosKernelsCrs<Crs<Value, Column, Device, Memory, Offset>>
struct SparseTraits<Crs<Value, Column, Device, Memory, Offset>> {
  using Matrix = Crs<Value, Column, Device, Memory, Offset>;
  using Shared = CsrMatrix<Value, const Column, const Offset, typename Device::memory_space>;
  using Owning = Crs<std::remove_const_t<Value>, std::remove_const_t<Column>, Device, void,
                     std::remove_const_t<Offset>>;

  static Shared share(const Matrix& matrix) {
    return {matrix.numRows(), matrix.numCols(), matrix.graph.row_map, matrix.graph.entries,
            matrix.values};
  }

  static Matrix adopt(const typename SparseTraits<Shared>::Owning& matrix) {
    if (std::max(matrix.row_count(), matrix.column_count()) > std::numeric_limits<Column>::max()) {
      throw OverflowError("longstride: a CrsMatrix with 32-bit ordinals cannot be " +
                          std::to_string(matrix.row_count()) + " x " +
                          std::to_string(matrix.column_count()));
    }
    return Matrix("longstride::matrix", static_cast<Column>(matrix.row_count()),
                  static_cast<Column>(matrix.column_count()),
                  static_cast<Offset>(matrix.values().size()), matrix.values(), matrix.offsets(),
                  matrix.columns());
  }
};

/// The CsrMatrix that can share the Views of Matrix.
template <class Matrix>
using SharedCsr = typename SparseTraits<Matrix>::Shared;

/// The same without const, from which a new Matrix is made.
template <class Matrix>
using WritableCsr = typename SparseTraits<SharedCsr<Matrix>>::Owning;

template <class Matrix>
using OwningOf = typename SparseTraits<Matrix>::Owning;

template <class Matrix>
using ValueOf = typename WritableCsr<Matrix>::value_type;

/// A CsrMatrix or a KokkosSparse::CrsMatrix of float, double or their complex types.
template <class Matrix>
concept SparseMatrix = Computable<Native<ValueOf<Matrix>>>;

template <class Matrix, class Exec>
concept SparseMatrixOn = SparseMatrix<Matrix> && UsableOn<SharedCsr<Matrix>, Exec>;

/// Can stand in for Planned in a call on Exec: only the value type has to be the same.
template <class Matrix, class Planned, class Exec>
concept SparseMatrixLike = SparseMatrixOn<Matrix, Exec> &&
                           std::is_same_v<Native<ValueOf<Matrix>>, Native<ValueOf<Planned>>>;

template <class Matrix>
concept HasWritableValues = !std::is_const_v<typename SharedCsr<Matrix>::value_type>;

template <SparseMatrix Matrix>
Csr lower_sparse(const Matrix& given) {
  const auto& matrix = SparseTraits<Matrix>::share(given);
  return {matrix.row_count(),
          matrix.column_count(),
          allocated_size(matrix.offsets()),
          std::min(allocated_size(matrix.columns()), allocated_size(matrix.values())),
          IndexArray::of(matrix.offsets().data()),
          IndexArray::of(matrix.columns().data()),
          const_cast<ValueOf<Matrix>*>(matrix.values().data()),
          scalar_type_of<Native<ValueOf<Matrix>>>};
}

/// For an analysis that reads no values, so that the matrix need not have any yet.
template <SparseMatrix Matrix>
Csr lower_pattern(const Matrix& given) {
  Csr pattern = lower_sparse(given);
  pattern.capacity = allocated_size(SparseTraits<Matrix>::share(given).columns());
  pattern.values = nullptr;
  return pattern;
}

template <SparseMatrix Matrix, class Exec>
typename WritableCsr<Matrix>::offsets_view allocate_offsets(const Exec& exec, Index row_count) {
  return allocate_view<typename WritableCsr<Matrix>::offsets_view>(
      "longstride::matrix::offsets", exec, saturating_sum(row_count, 1));
}

/// Throws OverflowError unless the index types suffice, and MemoryError with the whole need.
/// `offsets` may have been allocated earlier.
template <SparseMatrix Matrix, class Exec>
WritableCsr<Matrix> allocate_csr(const char* function, const Exec& exec, Index row_count,
                                 Index column_count, Index entry_count,
                                 const typename WritableCsr<Matrix>::offsets_view& offsets = {}) {
  using Result = WritableCsr<Matrix>;
  const Csr types = lower_sparse(Result());
  require_index_range(function, types, column_count, entry_count);
  const Index offset_count = saturating_sum(row_count, 1);
  const Index bytes = saturating_sum(
      saturating_product(offset_count, types.offsets.width()),
      saturating_product(entry_count, types.columns.width() + element_bytes(types.type)));
  using Space = typename Result::memory_space;
  const std::string name = std::string("longstride::") + function;
  // Asking a device what is free is slow, and its own memory refuses what does not fit.
  const bool refuses = !runs_on_host<Exec> && std::is_same_v<Space, typename Exec::memory_space>;
  if (!refuses || bytes > memory_override_or(largest_index - 1)) {
    require_memory<Space>(name.c_str(), exec, bytes);
  }
  try {
    return {row_count, column_count,
            offsets.size() > 0 ? offsets : allocate_offsets<Matrix>(exec, row_count),
            allocate_view<typename Result::columns_view>("longstride::matrix::columns", exec,
                                                         entry_count),
            allocate_view<typename Result::values_view>("longstride::matrix::values", exec,
                                                        entry_count)};
  } catch (const MemoryError&) {
    throw_out_of_memory(name.c_str(), Space::name(), bytes, available_memory<Space>(exec));
  }
}

}  // namespace longstride::detail
