#include <longstride/fill.hpp>
#include <longstride/incomplete_lu.hpp>
#include <longstride/spgemm.hpp>
#include <longstride/triangular_solver.hpp>
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

/// Rows row_step - 1, 2 row_step - 1 and so on have `length` entries; the others have none.
template <class Offset, class Column, class Value>
CsrMatrix<float, unsigned, Offset> make_matrix(const Exec& exec, Index rows, Index column_count,
                                               Index row_step, Index length, const Column& column,
                                               const Value& value) {
  const Index entries = rows / row_step * length;
  const CsrMatrix<float, unsigned, Offset> matrix(rows, column_count, make_vector<Offset>(rows + 1),
                                                  make_vector<unsigned>(entries),
                                                  make_vector<float>(entries));
  for_all(
      rows + 1,
      KOKKOS_LAMBDA(Index row) {
        matrix.offsets().data()[row] = static_cast<Offset>(row / row_step * length);
      },
      exec);
  for_all(
      entries,
      KOKKOS_LAMBDA(Index i) {
        const Index row = (i / length + 1) * row_step - 1;
        matrix.columns().data()[i] = static_cast<unsigned>(column(row, i % length));
        matrix.values().data()[i] = value(row, column(row, i % length));
      },
      exec);
  return matrix;
}

/// In the first half of the columns before the row, which gives few, wide levels.
struct EarlierColumn {
  KOKKOS_FUNCTION Index operator()(Index row, Index which) const {
    return (row * 7 + which * 1009) % (row / 2 + 1);
  }
};

struct SolveColumn {
  SolveCase self;

  KOKKOS_FUNCTION Index operator()(Index row, Index which) const {
    if (!self.shares_values) return EarlierColumn()(row, which);
    const Index early_columns = self.rows - self.row_length + 1;
    return which == 0 ? row / 2 % early_columns : early_columns + which - 1;
  }
};

struct ValueByPlace {
  KOKKOS_FUNCTION float operator()(Index row, Index column) const {
    return small_mark(row + 3 * column);
  }
};

struct TriangleTimesMarks {
  SolveCase self;

  KOKKOS_FUNCTION float operator()(Index row, Index j) const {
    float b = small_mark(row + j);
    for (Index i = 0; i < self.row_length && (row + 1) % self.row_step == 0; ++i) {
      const Index column = SolveColumn{self}(row, i);
      if (column < row) b += ValueByPlace()(row, column) * small_mark(column + j);
    }
    return b;
  }
};

/// Solves in place for unknowns that are known. right_side(row, j) belongs to them.
template <class Solver, class RightSide>
Index count_wrong_solved(const Exec& exec, const Solver& solver, Index rows, Index columns,
                         Strides strides, const RightSide& right_side) {
  constexpr float poison = 0.5F;
  const Index cell_count = (rows - 1) * strides.down + (columns - 1) * strides.across + 3;
  const auto cells = make_vector<float>(cell_count);
  float* data = cells.data();
  for_all(cell_count, KOKKOS_LAMBDA(Index i) { data[i] = poison; }, exec);
  for_all(
      rows * columns,
      KOKKOS_LAMBDA(Index e) {
        const Index row = e % rows;
        const Index j = e / rows;
        data[1 + row * strides.down + j * strides.across] = right_side(row, j);
      },
      exec);
  const auto x = strided(data + 1, rows, strides.down, columns, strides.across);
  solver.solve(exec, x, x);
  const Index written =
      count_if(cell_count, KOKKOS_LAMBDA(Index i) { return data[i] != poison; }, exec);
  return std::abs(written - rows * columns) +
         count_if(
             rows * columns,
             KOKKOS_LAMBDA(Index e) {
               return data[1 + e % rows * strides.down + e / rows * strides.across] !=
                      small_mark(e % rows + e / rows);
             },
             exec);
}

template <class Offset>
Index count_wrong_unknowns(const Exec& exec, const SolveCase& self) {
  const TriangularSolver solver(
      exec,
      make_matrix<Offset>(exec, self.rows, self.rows, self.row_step, self.row_length,
                          SolveColumn{self}, ValueByPlace()),
      {.diagonal = Diagonal::unit, .values = self.shares_values ? Values::shared : Values::copied});
  return count_wrong_solved(exec, solver, self.rows, self.columns, self.x,
                            TriangleTimesMarks{self});
}

struct BlockColumn {
  Index blocks;
  KOKKOS_FUNCTION Index operator()(Index row, Index which) const {
    return row % blocks + which * blocks;
  }
};

/// The product of small integer factors, whose pivots divide exactly.
struct BlockValue {
  Index blocks;

  KOKKOS_FUNCTION static float factor(Index row, Index column) {
    const int drawn = mark(row + 3 * column) % 3;
    return static_cast<float>(row == column ? 1 << drawn : drawn - 1);
  }

  KOKKOS_FUNCTION float operator()(Index row, Index column) const {
    float sum = row <= column ? factor(row, column) : 0;
    for (Index k = row % blocks; k < row && k <= column; k += blocks)
      sum += factor(row, k) * factor(k, column);
    return sum;
  }
};

template <class Matrix>
struct MatrixTimesMarks {
  Matrix matrix;

  KOKKOS_FUNCTION float operator()(Index row, Index j) const {
    float b = 0;
    for (Index i = matrix.offsets().data()[row]; i < matrix.offsets().data()[row + 1]; ++i)
      b += matrix.values().data()[i] * small_mark(matrix.columns().data()[i] + j);
    return b;
  }
};

template <class Offset>
Index count_wrong_factors(const Exec& exec, const LuCase& self) {
  const Index rows = self.blocks * self.block_size;
  const BlockColumn column_of{self.blocks};
  const auto matrix =
      make_matrix<Offset>(exec, rows, rows, 1, self.block_size, column_of, BlockValue{self.blocks});
  const IncompleteLu ilu(exec, matrix);
  const auto factors = ilu.factors();
  return count_if(
             rows * self.block_size,
             KOKKOS_LAMBDA(Index i) {
               const Index row = i / self.block_size;
               const Index column = column_of(row, i % self.block_size);
               return factors.offsets().data()[row + 1] != (row + 1) * self.block_size ||
                      factors.columns().data()[i] != column ||
                      factors.values().data()[i] != BlockValue::factor(row, column);
             },
             exec) +
         count_wrong_solved(exec, ilu, rows, self.columns, self.x,
                            MatrixTimesMarks<decltype(matrix)>{matrix});
}

/// Consecutive columns, from a place that depends on the row.
struct BandColumn {
  Index starts;
  KOKKOS_FUNCTION Index operator()(Index row, Index which) const { return row % starts + which; }
};

struct ValueByRow {
  KOKKOS_FUNCTION float operator()(Index row, Index) const { return small_mark(row); }
};

struct ValueByColumn {
  KOKKOS_FUNCTION float operator()(Index, Index column) const { return small_mark(column); }
};

template <class Offset>
Index count_wrong_entries(const Exec& exec, const SpgemmCase& self) {
  const BandColumn band{self.inner - self.a_length + 1};
  const auto a = make_matrix<Offset>(exec, self.rows, self.inner, self.row_step, self.a_length,
                                     band, ValueByRow());
  const auto b = make_matrix<Offset>(exec, self.inner, self.inner + self.b_length - 1, 1,
                                     self.b_length, BandColumn{self.inner}, ValueByColumn());
  const auto c = spgemm(exec, a, b);
  if (self.is_mapped) {
    SpgemmPlan plan(exec, a, b);
    if (!plan.map_products(exec, a, b)) return plan.entry_count();
    fill(exec, c.values(), 0);
    plan.multiply(exec, unchecked(a), unchecked(b), c);
  }
  const Index length = self.a_length + self.b_length - 1;
  const Index entries = self.rows / self.row_step * length;
  if (static_cast<Index>(c.values().size()) != entries) return entries;
  return count_if(
             self.rows + 1,
             KOKKOS_LAMBDA(Index row) {
               return c.offsets().data()[row] != row / self.row_step * length;
             },
             exec) +
         count_if(
             entries,
             KOKKOS_LAMBDA(Index i) {
               const Index row = (i / length + 1) * self.row_step - 1;
               const Index place = i % length;
               const Index terms = Kokkos::min(Kokkos::min(place + 1, length - place),
                                               Kokkos::min(self.a_length, self.b_length));
               return c.columns().data()[i] != band(row, place) ||
                      c.values().data()[i] != small_mark(row) * small_mark(band(row, place)) *
                                                  static_cast<float>(terms);
             },
             exec);
}

}  // namespace

Index SolveCase::bytes() const {
  const Index vectors =
      4 * (rows * (x.down + std::min<Index>(2 * columns, 32)) + (columns - 1) * x.across);
  return rows / row_step * row_length * (shares_values ? 10 : 21) +
         std::max(rows * (on_host ? 64 : 44), rows * 20 + vectors);
}

Index SolveCase::count_wrong(const Exec& exec) const {
  return (rows / row_step * row_length > INT32_MAX ? count_wrong_unknowns<Index>
                                                   : count_wrong_unknowns<int>)(exec, *this);
}

Index LuCase::bytes() const {
  const Index rows = blocks * block_size;
  const Index vectors =
      4 * (rows * (x.down + std::min<Index>(2 * columns, 32)) + (columns - 1) * x.across);
  return rows * (32 * block_size + 96) + vectors;
}

Index LuCase::count_wrong(const Exec& exec) const {
  return (blocks * block_size * block_size > INT32_MAX ? count_wrong_factors<Index>
                                                       : count_wrong_factors<int>)(exec, *this);
}

Index SpgemmCase::bytes() const {
  const Index map = is_mapped ? rows / row_step * a_length * (14 * b_length + 16) : 0;
  return 33 * (rows + inner) +
         8 * (rows / row_step * (2 * a_length + b_length) + inner * b_length) + map;
}

Index SpgemmCase::count_wrong(const Exec& exec) const {
  const Index most_entries =
      std::max(rows / row_step * (a_length + b_length - 1), inner * b_length);
  return (most_entries > INT32_MAX ? count_wrong_entries<Index> : count_wrong_entries<int>)(exec,
                                                                                            *this);
}

}  // namespace longstride::tests
