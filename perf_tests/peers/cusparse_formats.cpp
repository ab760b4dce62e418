#include "peers/cusparse_formats.hpp"

#include "peers/krylov_peers.hpp"

namespace longstride::peers {

ConvertedMatrix in_sliced_ell(const Matrix& matrix) {
  constexpr int height = 32;
  const auto rows = static_cast<int>(matrix.row_count());
  const int slices = (rows + height - 1) / height;
  const auto given = matrix.offsets();
  const auto offsets = uninitialized<int>(slices + 1);
  Index padded = 0;
  Kokkos::parallel_scan(
      "peers::slices", slices + 1,
      KOKKOS_LAMBDA(int slice, Index& before, bool is_final) {
        if (is_final) offsets(slice) = static_cast<int>(before);
        int longest = 0;
        for (int row = slice * height; row < Kokkos::min((slice + 1) * height, rows); ++row)
          longest = Kokkos::max(longest, given(row + 1) - given(row));
        before += Index{longest} * height;
      },
      padded);
  const auto entries = static_cast<Index>(matrix.values().size());
  if (padded > std::min<Index>(2 * entries, INT32_MAX)) return {};

  const auto columns = uninitialized<int>(padded);
  const auto values = uninitialized<double>(padded);
  Kokkos::deep_copy(columns, -1);
  Kokkos::deep_copy(values, 0);
  Kokkos::parallel_for(
      "peers::slices", rows, KOKKOS_LAMBDA(int row) {
        for (int i = given(row); i < given(row + 1); ++i) {
          const int place = offsets(row / height) + (i - given(row)) * height + row % height;
          columns(place) = matrix.columns()(i);
          values(place) = matrix.values()(i);
        }
      });
  return {offsets, columns, values,
          own(cusparseCreateSlicedEll, cusparseDestroySpMat, rows, matrix.column_count(), entries,
              padded, height, offsets.data(), columns.data(), values.data(), CUSPARSE_INDEX_32I,
              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F)};
}

bool fills_blocks(const Matrix& matrix, int width) {
  if (matrix.row_count() % width != 0 || matrix.column_count() % width != 0 ||
      matrix.values().size() % (width * width) != 0)
    return false;
  const auto offsets = matrix.offsets();
  const auto columns = matrix.columns();
  int faults = 0;
  Kokkos::parallel_reduce(
      "peers::blocks", matrix.row_count(),
      KOKKOS_LAMBDA(int row, int& count) {
        const int top = row / width * width;
        const int length = offsets(row + 1) - offsets(row);
        bool fits = length % width == 0 && length == offsets(top + 1) - offsets(top);
        for (int j = 0; fits && j < length; ++j)
          fits = columns(offsets(row) + j) ==
                 columns(offsets(top) + j / width * width) / width * width + j % width;
        count += fits ? 0 : 1;
      },
      faults);
  return faults == 0;
}

ConvertedMatrix in_blocks(const Matrix& matrix) {
  int width = 64;
  while (width > 1 && !fills_blocks(matrix, width)) --width;
  if (width == 1) return {};
  const auto rows = static_cast<int>(matrix.row_count());
  const Index blocks = static_cast<Index>(matrix.values().size()) / (width * width);
  const auto given = matrix.offsets();
  const auto offsets = uninitialized<int>(rows / width + 1);
  const auto columns = uninitialized<int>(blocks);
  const auto values = uninitialized<double>(blocks * width * width);
  Kokkos::parallel_for(
      "peers::blocks", rows + 1, KOKKOS_LAMBDA(int row) {
        const int first = given(row / width * width) / (width * width);
        if (row % width == 0) offsets(row / width) = first;
        for (int j = 0; row < rows && j < given(row + 1) - given(row); ++j) {
          const int block = first + j / width;
          if (row % width == 0 && j % width == 0)
            columns(block) = matrix.columns()(given(row) + j) / width;
          values((block * width + row % width) * width + j % width) =
              matrix.values()(given(row) + j);
        }
      });
  return {
      offsets, columns, values,
      own(cusparseCreateBsr, cusparseDestroySpMat, rows / width, matrix.column_count() / width,
          blocks, width, width, offsets.data(), columns.data(), values.data(), CUSPARSE_INDEX_32I,
          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW)};
}

}  // namespace longstride::peers
