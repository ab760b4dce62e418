// The large cases of spmv, add, dot, norm2 and axpby, and their sweeps.

#include <longstride/add.hpp>
#include <longstride/spmv.hpp>
#include <longstride/transpose.hpp>
#include <longstride/vector.hpp>
#include "checks/memory_meter.hpp"
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

constexpr Index giga = Index{1} << 30;
constexpr float poison = 0.5F;

/// Every `row_step`-th row has `length` consecutive columns, which begin near the diagonal.
struct Band {
  Index rows;
  Index row_step;
  Index length;
  Index shift = 0;

  [[nodiscard]] KOKKOS_FUNCTION Index entries_before(Index row) const {
    return row / row_step * length;
  }
  [[nodiscard]] KOKKOS_FUNCTION Index row_of(Index entry) const {
    return (entry / length + 1) * row_step - 1;
  }
  [[nodiscard]] KOKKOS_FUNCTION Index first_column(Index row) const {
    return row + shift + (row % 3 == 0 ? 1 : 0);
  }
  [[nodiscard]] KOKKOS_FUNCTION float at(Index row, Index column) const {
    const bool is_stored = (row + 1) % row_step == 0 && column >= first_column(row) &&
                           column < first_column(row) + length;
    return is_stored ? small_mark(row + 3 * column + shift) : 0;
  }
};

template <class Offset>
CsrMatrix<float, unsigned, Offset> stored(const Exec& exec, const Band& band, Index column_count) {
  const Index entries = band.entries_before(band.rows);
  const CsrMatrix<float, unsigned, Offset> matrix(
      band.rows, column_count, make_vector<Offset>(band.rows + 1), make_vector<unsigned>(entries),
      make_vector<float>(entries));
  for_all(
      band.rows + 1,
      KOKKOS_LAMBDA(Index row) {
        matrix.offsets().data()[row] = static_cast<Offset>(band.entries_before(row));
      },
      exec);
  for_all(
      entries,
      KOKKOS_LAMBDA(Index i) {
        const Index row = band.row_of(i);
        const Index column = band.first_column(row) + i % band.length;
        matrix.columns().data()[i] = static_cast<unsigned>(column);
        matrix.values().data()[i] = small_mark(row + 3 * column + band.shift);
      },
      exec);
  return matrix;
}

/// Whether a plan gives what a single transpose does.
template <class Matrix>
bool transposes_again(const Exec& exec, const Matrix& matrix) {
  const Matrix once = transpose(exec, matrix);
  const Matrix again(once.row_count(), once.column_count(), once.offsets(), once.columns(),
                     make_vector<float>(static_cast<Index>(once.values().size())));
  TransposePlan(exec, matrix).transpose(exec, matrix, again);
  return count_if(
             static_cast<Index>(once.values().size()),
             KOKKOS_LAMBDA(Index i) { return once.values().data()[i] != again.values().data()[i]; },
             exec) == 0;
}

/// y = A x without a plan, checked and not, and then with a plan of each kind, which makes 5 A x.
template <class Offset>
Index count_wrong_products(const Exec& exec, const SpmvCase& self) {
  const Band band{self.rows, self.row_step, self.row_length};
  const Index column_count = self.rows + self.row_length;
  const Index x_rows = self.transposes ? self.rows : column_count;
  const Index y_rows = self.transposes ? column_count : self.rows;
  const Strides strides = self.vectors;
  const Index cell_count = self.cell_count();
  const auto cells = make_vector<float>(cell_count);
  float* data = cells.data();
  for_all(cell_count, KOKKOS_LAMBDA(Index i) { data[i] = poison; }, exec);
  float* x = data + 1;
  float* y = x + x_rows * strides.down;
  for_all(
      x_rows * self.columns,
      KOKKOS_LAMBDA(Index e) {
        x[e % x_rows * strides.down + e / x_rows * strides.across] = small_mark(e);
      },
      exec);

  const auto input = strided(x, x_rows, strides.down, self.columns, strides.across);
  const auto output = strided(y, y_rows, strides.down, self.columns, strides.across);
  const auto matrix = stored<Offset>(exec, band, column_count);
  const SpmvOptions options{self.transposes ? Operation::transpose : Operation::none};
  spmv(exec, 1, matrix, input, 0, output, options);
  spmv(exec, 1, unchecked(matrix), input, 1, output, options);
  SpmvPlan(exec, matrix, options).multiply(exec, 2, input, 1, output);
  SpmvPlan(exec, matrix, {options.operation, Values::shared}).multiply(exec, 1, input, 1, output);

  if (self.transposes && !transposes_again(exec, matrix)) return 1;

  const Index written =
      count_if(cell_count, KOKKOS_LAMBDA(Index i) { return data[i] != poison; }, exec);
  return std::abs(written - (x_rows + y_rows) * self.columns) +
         count_if(
             y_rows * self.columns,
             KOKKOS_LAMBDA(Index e) {
               const Index i = e % y_rows;
               const Index j = e / y_rows;
               const Index first = self.transposes ? i - band.length : i;
               float sum = 0;
               for (Index k = Kokkos::max<Index>(first, 0); k <= first + band.length && k < x_rows;
                    ++k) {
                 sum +=
                     (self.transposes ? band.at(k, i) : band.at(i, k)) * small_mark(k + j * x_rows);
               }
               return y[i * strides.down + j * strides.across] != 5 * sum;
             },
             exec);
}

/// The sum is made with other factors first, so that each form of the call is checked.
template <class Offset>
Index count_wrong_entries(const Exec& exec, const AddCase& self) {
  const Band left{self.rows, self.row_step, self.row_length};
  const Band right{self.rows, self.row_step, self.row_length, self.shift};
  const Band both{self.rows, self.row_step, self.row_length + self.shift};
  const auto m = stored<Offset>(exec, left, self.rows + both.length);
  const auto n = stored<Offset>(exec, right, self.rows + both.length);
  const auto sum = add(exec, 1, m, 2, n);
  const Index entries = both.entries_before(self.rows);
  if (static_cast<Index>(sum.values().size()) != entries) return entries;
  Index wrong = count_if(
      self.rows + 1,
      KOKKOS_LAMBDA(Index row) { return sum.offsets().data()[row] != both.entries_before(row); },
      exec);
  for (const float beta : {2.0F, -3.0F, 5.0F}) {
    if (beta < 0) add(exec, 1, m, beta, n, sum);
    if (beta > 2) AddPlan(exec, m, n).add(exec, 1, m, beta, n, sum);
    wrong += count_if(
        entries,
        KOKKOS_LAMBDA(Index i) {
          const Index row = both.row_of(i);
          const Index column = both.first_column(row) + i % both.length;
          return sum.columns().data()[i] != column ||
                 sum.values().data()[i] != left.at(row, column) + beta * right.at(row, column);
        },
        exec);
  }
  return wrong;
}

/// Ones are so few that a `float` counts them exactly, but both ends of the vector are full of
/// them.
KOKKOS_INLINE_FUNCTION bool is_one(Index position, Index span) {
  return position < 9000 || span - position < 9000 || (mark(position) == 0 && position % 4 == 0);
}

/// axpby works in place, so that a second visit shows. Its check leaves the input of the sums.
Index count_wrong_vector_results(const Exec& exec, float* data, Index guard, Index size,
                                 Index stride) {
  const Index span = size * stride;
  const auto is_element = KOKKOS_LAMBDA(Index i) {
    return i >= 0 && i < span && (stride == 1 || i % stride == 0);
  };
  for_all(
      span + 2 * guard, KOKKOS_LAMBDA(Index i) { data[i - guard] = small_mark(i) + poison; }, exec);
  const Kokkos::View<float*, Kokkos::LayoutStride, Memory> x(data,
                                                             Kokkos::LayoutStride(size, stride));
  axpby(exec, 2, x, 1, x);

  constexpr Index fault = Index{1} << 24;
  Index tally = 0;
  Kokkos::parallel_reduce(
      "tally", PlainRange(exec, -guard, span + guard),
      KOKKOS_LAMBDA(Index i, Index & sum) {
        if (data[i] != (is_element(i) ? 3.0F : 1.0F) * (small_mark(i + guard) + poison))
          sum += fault;
        if (!is_element(i)) return;
        data[i] = is_one(i, span) ? 1 : 0;
        sum += is_one(i, span) ? 1 : 0;
      },
      tally);
  const auto ones = static_cast<float>(tally % fault);
  return tally / fault + (dot(exec, x, x) != ones ? 1 : 0) +
         (norm2(exec, x) != std::sqrt(ones) ? 1 : 0);
}

using SparseTimesVectors = CaseTest<SpmvCase>;
TEST_P(SparseTimesVectors, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , SparseTimesVectors,
    SparseTimesVectors::chosen(
        {{"vectors_beyond_2_31", {100'000, 1, 5, 3, {1, giga + 1}}, true},
         {"rows_of_vectors_beyond_2_31", {(giga >> 3) + 9, 2, 3, 8, {8, 1}}, false},
         {"entries_1e9", {40'000'000, 1, 25, 1, {1, 1}}, false},
         {"entries_1_5e9", {100'000'000, 2, 30, 1, {1, 1}}, false},
         {"entries_below_2_31", {(2 * giga >> 5) - 1, 1, 32, 1, {1, 1}}, false},
         {"entries_beyond_2_31", {(2 * giga >> 5) + 9, 1, 32, 4, {4, 1}}, false},
         {"entries_beyond_2_32", {(8 * giga >> 7) + 9, 2, 128, 1, {1, 1}}, false},
         {"long_rows_beyond_2_31", {8200, 1, 1 << 18, 1, {1, 1}}, false},
         {"rows_beyond_2_31", {2 * giga + 4096, 1024, 3, 1, {1, 1}}, false},
         {"transposed_beyond_2_30", {(giga >> 4) + 9, 1, 16, 1, {1, 1}, true}, false},
         {"transposed_beyond_2_31", {2 * giga + 4096, 1024, 3, 1, {1, 1}, true}, false}}),
    SparseTimesVectors::name);

using SparseSum = CaseTest<AddCase>;
TEST_P(SparseSum, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , SparseSum,
    SparseSum::chosen({{"result_1e9", {25'000'000, 1, 25, 15}, false},
                       {"result_1_5e9", {3000, 2, 600'000, 400'000}, false},
                       {"result_below_2_31", {(2 * giga >> 5) - 1, 1, 20, 12}, false},
                       {"result_beyond_2_31", {(2 * giga >> 5) + 9, 1, 16, 16}, false},
                       {"input_beyond_2_31", {(2 * giga >> 8) + 9, 1, 256, 1}, false},
                       {"rows_beyond_2_31", {2 * giga + 4096, 1024, 3, 2}, false},
                       {"long_rows", {5, 1, 3'000'000, 1'000'001}, true}}),
    SparseSum::name);

/// Even rows have the first half of the columns and odd rows the second. The other term has the
/// same arrays from one row on. Values are not read before the refusal, so the columns stand in.
std::string refusal_of_a_narrow_sum(Index rows, Index length) {
  const auto offsets = make_vector<int>(rows + 1);
  const auto columns = make_vector<int>((rows + 1) * length);
  for_all(rows + 1, KOKKOS_LAMBDA(Index row) { offsets(row) = static_cast<int>(row * length); });
  for_all((rows + 1) * length,
          KOKKOS_LAMBDA(Index i) { columns(i) = static_cast<int>(i & (2 * length - 1)); });
  const Vector<float> values(reinterpret_cast<float*>(columns.data()), rows * length);
  const CsrMatrix m(rows, 2 * length, offsets, columns, values);
  const CsrMatrix n(rows, 2 * length, offsets, Vector<int>(columns.data() + length, rows * length),
                    values);
  std::string refusal;
  const MemoryUse use = measure_memory(
      [&] { refusal = message_of<OverflowError>([&] { return add(Exec(), 1, m, 1, n); }); });
  EXPECT_LT(use.peak_bytes, 256 << 20);
  return refusal;
}

TEST(SparseSumLimits, NarrowOffsetsAreRefusedWithTheTrueCount) {
  LONGSTRIDE_NEEDS_MEMORY(5 * giga);
  EXPECT_THAT(refusal_of_a_narrow_sum(32'769, 32'768), HasSubstr("2147549184 entries"));
}

}  // namespace

std::vector<Index> wrong_vector_results(const Exec& exec, const std::vector<Index>& sizes,
                                        Index stride) {
  constexpr Index guard = 4096;
  const auto cells = make_vector<float>(std::ranges::max(sizes) * stride + 2 * guard);
  std::vector<Index> wrong(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    wrong[i] = count_wrong_vector_results(exec, cells.data() + guard, guard, sizes[i], stride);
  return wrong;
}

Index SpmvCase::cell_count() const {
  return (2 * rows + row_length - 1) * vectors.down + (columns - 1) * vectors.across + 3;
}

Index SpmvCase::bytes() const {
  const Index entries = rows / row_step * row_length;
  const Index for_each_row = (entries > INT32_MAX ? 8 : 4) + (transposes            ? 20
                                                              : entries > INT32_MAX ? 8
                                                                                    : 4);
  return entries * (transposes ? 48 : 16) + entries / 8 + rows * for_each_row + 4 * cell_count();
}

Index SpmvCase::count_wrong(const Exec& exec) const {
  return (rows / row_step * row_length > INT32_MAX ? count_wrong_products<Index>
                                                   : count_wrong_products<int>)(exec, *this);
}

Index AddCase::bytes() const {
  const Index entries = rows / row_step * (3 * row_length + shift);
  const Index of_sum = rows / row_step * (row_length + shift);
  return 8 * entries + entries / 16 + 6 * of_sum + rows * (entries > INT32_MAX ? 33 : 17);
}

Index AddCase::count_wrong(const Exec& exec) const {
  return (rows / row_step * (row_length + shift) > INT32_MAX
              ? count_wrong_entries<Index>
              : count_wrong_entries<int>)(exec, *this);
}

}  // namespace longstride::tests
