#pragma once

#include <longstride/longstride.hpp>
#include <vector>

namespace ls = longstride;
using Matrix = ls::CsrMatrix<double, int, int>;
using Row = std::vector<std::pair<int, double>>;

template <class T>
Kokkos::View<T*, Matrix::memory_space> on_device(const std::vector<T>& values) {
  const Kokkos::View<T*, Matrix::memory_space> view("example", values.size());
  ls::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// row(i) lists the columns and values of row i. Columns outside the matrix are dropped.
template <class MakeRow>
Matrix from_rows(int row_count, int column_count, const MakeRow& row) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int i = 0; i < row_count; ++i) {
    for (const auto& [column, value] : row(i)) {
      if (column < 0 || column >= column_count) continue;
      columns.push_back(column);
      values.push_back(value);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return {row_count, column_count, on_device(offsets), on_device(columns), on_device(values)};
}

/// The five-point Laplacian on a grid of side x side points.
inline Matrix laplacian(int side) {
  return from_rows(side * side, side * side, [side](int i) {
    const int left = i % side > 0 ? i - 1 : -1;
    const int right = i % side < side - 1 ? i + 1 : -1;
    return Row{{i - side, -1}, {left, -1}, {i, 4}, {right, -1}, {i + side, -1}};
  });
}
