#include <longstride/gemm.hpp>

#include "large/cases.hpp"

namespace longstride::tests {
namespace {

constexpr float poison = 0.5F;

Index span_of(Index rows, Index columns, Strides strides) {
  return (rows - 1) * strides.down + (columns - 1) * strides.across + 1;
}

/// Sets element (i, j) to value(i, j), and the cells between elements and one past each end to
/// poison.
template <class Value>
Vector<float> make_cells(const Exec& exec, Index rows, Index columns, Strides strides,
                         const Value& value) {
  const Index count = span_of(rows, columns, strides) + 2;
  const auto cells = make_vector<float>(count);
  float* data = cells.data();
  for_all(count, KOKKOS_LAMBDA(Index i) { data[i] = poison; }, exec);
  for_all(
      rows * columns,
      KOKKOS_LAMBDA(Index e) {
        const Index i = strides.down < strides.across ? e % rows : e / columns;
        const Index j = strides.down < strides.across ? e / rows : e % columns;
        data[1 + i * strides.down + j * strides.across] = value(i, j);
      },
      exec);
  return cells;
}

Strided<float> view_of(const Vector<float>& cells, Index rows, Index columns, Strides strides) {
  return strided(cells.data() + 1, rows, strides.down, columns, strides.across);
}

/// Nonzero at about ten thousand depths, the last among them.
struct DepthFactor {
  Index k;
  KOKKOS_FUNCTION float operator()(Index depth) const {
    return (k - 1 - depth) % (k / 10'000 + 1) == 0 ? 1 + static_cast<float>(mark(depth) >> 7) : 0;
  }
};

struct LeftValue {
  DepthFactor factor;
  KOKKOS_FUNCTION float operator()(Index i, Index depth) const {
    return (small_mark(i) + 4) * factor(depth);
  }
};

struct RightValue {
  KOKKOS_FUNCTION float operator()(Index depth, Index j) const {
    return (small_mark(3 * depth) + 4) * (small_mark(5 * j) + 4);
  }
};

struct Poisoned {
  KOKKOS_FUNCTION float operator()(Index, Index) const { return poison; }
};

/// Where the matrices of a batch lie, after one guard cell.
struct BatchLayout {
  Index count;
  Index rows;
  Index columns;
  bool batch_is_fastest;

  [[nodiscard]] KOKKOS_FUNCTION Index size() const { return count * rows * columns; }
  [[nodiscard]] KOKKOS_FUNCTION Index cell(Index matrix, Index row, Index column) const {
    return 1 + (batch_is_fastest ? matrix % count + count * (row + rows * column)
                                 : (matrix % count * rows + row) * columns + column);
  }

  /// One matrix serves all `products`.
  [[nodiscard]] auto view_of(const Vector<float>& cells, Index products) const {
    const Kokkos::LayoutStride layout(products, cell(1, 0, 0) - 1, rows, cell(0, 1, 0) - 1, columns,
                                      cell(0, 0, 1) - 1);
    return Kokkos::View<float***, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>(
        cells.data() + 1, layout);
  }
};

/// Cell i has small_mark(salt * i), or with no salt, poison.
Vector<float> make_batch(const Exec& exec, const BatchLayout& layout, Index salt) {
  const auto cells = make_vector<float>(layout.size() + 2);
  for_all(
      layout.size() + 2,
      KOKKOS_LAMBDA(Index i) { cells(i) = salt == 0 ? poison : small_mark(salt * i); }, exec);
  return cells;
}

}  // namespace

Index GemmCase::bytes() const {
  return 4 * (span_of(m, k, a) + span_of(k, n, b) + (in_place ? 0 : span_of(m, n, c)));
}

Index GemmCase::count_wrong(const Exec& exec) const {
  const DepthFactor factor{k};
  const auto left = make_cells(exec, m, k, a, LeftValue{factor});
  const auto right = make_cells(exec, k, n, b, RightValue());
  const auto result = in_place ? left : make_cells(exec, m, n, c, Poisoned());
  gemm(exec, 1, view_of(left, m, k, a), view_of(right, k, n, b), 0, view_of(result, m, n, c));

  float sum = 0;
  for (Index depth = k - 1; depth >= 0; depth -= k / 10'000 + 1)
    sum += factor(depth) * (small_mark(3 * depth) + 4);
  const float* data = result.data();
  const GemmCase self = *this;
  const Index written = count_if(
      static_cast<Index>(result.size()), KOKKOS_LAMBDA(Index i) { return data[i] != poison; },
      exec);
  return std::abs(written - m * n) +
         count_if(
             m * n,
             KOKKOS_LAMBDA(Index e) {
               const Index i = self.c.down < self.c.across ? e % self.m : e / self.n;
               const Index j = self.c.down < self.c.across ? e / self.m : e % self.n;
               return data[1 + i * self.c.down + j * self.c.across] !=
                      (small_mark(i) + 4) * sum * (small_mark(5 * j) + 4);
             },
             exec);
}

Index BatchCase::bytes() const {
  return 4 * ((shares_a ? 1 : count) * m * k + count * (k + m) * n);
}

Index BatchCase::count_wrong(const Exec& exec) const {
  const BatchLayout a{shares_a ? 1 : count, m, k, batch_is_fastest};
  const BatchLayout b{count, k, n, batch_is_fastest};
  const BatchLayout c{count, m, n, batch_is_fastest};
  const auto left = make_batch(exec, a, 1);
  const auto right = make_batch(exec, b, 3);
  const auto result = make_batch(exec, c, 0);
  gemm(exec, 1, a.view_of(left, count), b.view_of(right, count), 0, c.view_of(result, count));
  return count_if(
      c.size() + 2,
      KOKKOS_LAMBDA(Index cell) {
        if (cell == 0 || cell > c.size()) return result(cell) != poison;
        const Index e = cell - 1;
        const Index matrix = c.batch_is_fastest ? e % c.count : e / c.columns / c.rows;
        const Index row = e / (c.batch_is_fastest ? c.count : c.columns) % c.rows;
        const Index column = c.batch_is_fastest ? e / c.count / c.rows : e % c.columns;
        float sum = 0;
        for (Index l = 0; l < a.columns; ++l)
          sum += small_mark(a.cell(matrix, row, l)) * small_mark(3 * b.cell(matrix, l, column));
        return result(cell) != sum;
      },
      exec);
}

}  // namespace longstride::tests
