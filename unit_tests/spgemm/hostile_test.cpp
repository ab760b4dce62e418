#include <longstride/spgemm/host/phases.hpp>
#include "spgemm/products.hpp"

// Shapes in which one row holds much of the work, or columns lie far apart or collide.
namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;
using Row = std::vector<Rows::Entry>;

double small_value(Index i) { return static_cast<double>(i % 5 - 2); }

/// Entry i of row r has the column column_of(r, i).
template <class Column>
Rows rows_of(Index row_count, Index column_count, Index length, const Column& column_of) {
  Rows rows{column_count, std::vector<Row>(row_count)};
  for (Index row = 0; row < row_count; ++row) {
    for (Index i = 0; i < length; ++i)
      rows.rows[row].push_back({column_of(row, i), small_value(row + i)});
  }
  return rows;
}

Rows full(Index row_count, Index column_count) {
  return rows_of(row_count, column_count, column_count, [](Index, Index i) { return i; });
}

Rows reversed(Rows rows) {
  for (Row& row : rows.rows) std::ranges::reverse(row);
  return rows;
}

/// Long enough to leave one team or thread.
constexpr Index long_row = 70'000;

class SpgemmHostile : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, SpgemmHostile, testing::ValuesIn(all_forms(team_widths)),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(SpgemmHostile, SquareADiagonalWithAFullRow) {
  const Index size = GetParam() == Form::native ? long_row : long_row / 2;
  Rows a = rows_of(size, size, 1, [](Index row, Index) { return row; });
  a.rows[size / 3] = full(1, size).rows[0];
  expect_product<Matrix>(GetParam(), a, a);
}

TEST_P(SpgemmHostile, SpreadOneRowOverAllColumns) {
  Random random(0);
  std::vector<Index> columns(GetParam() == Form::native ? long_row : 3000);
  for (Index& column : columns) column = random.below(INT32_MAX);
  const Rows b = rows_of(long_row, INT32_MAX, 1,
                         [&](Index, Index) { return columns[random.below(std::ssize(columns))]; });
  expect_product<Matrix>(GetParam(), full(1, long_row), b);
}

TEST_P(SpgemmHostile, MultiplyAFullRowByNearlyNothing) {
  Rows b{long_row, std::vector<Row>(long_row)};
  for (const Index row : {Index{0}, Index{255}, Index{256}, long_row - 1})
    b.rows[row] = {{7, 1}, {row + 8 - row / 2, 2}};
  expect_product<Matrix>(GetParam(), full(2, long_row), b);
}

TEST_P(SpgemmHostile, SumManyTinyProductsIntoFewEntries) {
  Rows a = full(1, long_row / 2);
  Rows b = full(long_row / 2, 3);
  for (Rows::Entry& entry : a.rows[0]) entry.value *= 0x1p-75;
  for (Row& row : b.rows) row[1].value *= 0x1p-74;
  expect_product<CsrMatrix<Kokkos::complex<float>>>(GetParam(), a, b);
}

TEST_P(SpgemmHostile, TakeColumnsThatCollide) {
  for (const Index spacing : {46'368, 832'040, 1 << 20}) {
    for (const Index length : {20, 300, 1500}) {
      const Rows b = rows_of(9, (length + 9) * spacing, length,
                             [&](Index row, Index i) { return (row + i) * spacing; });
      expect_product<Matrix>(GetParam(), full(2, 9), b);
    }
  }
}

TEST_P(SpgemmHostile, CrossWideGapsBetweenClusters) {
  Random random(0);
  // A cluster for a bitmap, more scattered columns than one table holds, and the last column.
  Rows b = rows_of(3, INT32_MAX, 6000, [&](Index row, Index i) {
    return row == 0 ? 3 * i : row == 1 ? 1000 + 2 * i : (i + 1) * 300'000 + random.below(1000);
  });
  b.rows.push_back(b.rows[2]);
  for (Index i = 0; i < 6000; i += 2) b.rows[3][i].column += 5000;
  b.rows[3].push_back({INT32_MAX - 1, 1});
  expect_product<Matrix>(GetParam(), full(1, 4), b);
  expect_product<Matrix>(GetParam(), full(1, 4), reversed(b));
}

TEST_P(SpgemmHostile, MergeRowsOfEveryShortLength) {
  Random random(0);
  for (const Index columns : {40, 1'000'000}) {
    const Rows b = reference_product(rows_of(60, 60, 1, [](Index row, Index) { return row; }),
                                     Rows::random(random, 60, columns, 14, 100, true));
    Rows a = Rows::random(random, 300, 60, 10, 20, true);
    a.drop_duplicates();
    expect_product<CsrMatrix<Complex, Index, Index>>(GetParam(), a, b);
  }
}

TEST(SpgemmHostileSizes, TakeMoreColumnsThanOneTableOfTheDevice) {
  // Columns of 31 bits have a bitmap of two tables, which is less than their hashed slots.
  if (on_host) GTEST_SKIP() << "emulated teams are too slow for this";
  constexpr Index length = 9'000'000;
  for (const Index columns : {Index{INT32_MAX}, Index{1} << 50}) {
    using Wide = CsrMatrix<float, Index>;
    std::vector<Index> wanted(length);
    for (Index i = 0; i < length; ++i) wanted[i] = i * (columns / length);
    const Wide b(1, columns, to_device<Index>({0, length}), to_device(wanted),
                 to_device(std::vector(length, 3.0F)));
    const auto a = Rows{1, {{{0, 2}}}}.as<Wide>();
    const auto plan =
        spgemm_in(Form::native)
            .analyse("test", Exec(), {}, detail::lower_sparse(a), detail::lower_sparse(b), {});
    const auto c = detail::allocate_csr<Wide>("test", Exec(), 1, columns, plan.entry_count);
    spgemm_in(Form::native)
        .write(Exec(), plan, detail::lower_sparse(a), detail::lower_sparse(b),
               detail::lower_sparse(c), detail::spgemm::Target::fresh);
    EXPECT_TRUE(to_vector(c.columns()) == wanted);
    EXPECT_TRUE(to_vector(c.values()) == std::vector(length, 6.0F));
  }
}

/// The values of A B from so many host threads.
std::vector<double> values_from(Index threads, const Matrix& a, const Matrix& b,
                                const Rows& pattern) {
  const detail::Csr left = detail::lower_sparse(a);
  const detail::Csr right = detail::lower_sparse(b);
  const detail::spgemm::Operands factors{left, right,
                                         detail::inspect("test", "A", Exec(), left, true),
                                         detail::inspect("test", "B", Exec(), right, true)};
  detail::spgemm::HostProductPlan plan;
  const auto pool = std::make_shared<detail::Pool>();
  const auto borrow = [&](const char* label, Index bytes) {
    return detail::borrow(pool, label, Exec(), bytes);
  };
  const Index entries =
      detail::spgemm::count_on_host(PretendThreads(threads), borrow, factors, plan).entry_count;
  const auto c =
      detail::allocate_csr<Matrix>("test", Exec(), a.row_count(), b.column_count(), entries);
  detail::spgemm::multiply_on_host(PretendThreads(threads), borrow, plan, factors,
                                   detail::lower_sparse(c), detail::spgemm::Target::fresh);
  std::vector<double> values = to_vector(c.values());
  detail::spgemm::multiply_on_host(PretendThreads(threads), borrow, plan, factors,
                                   detail::lower_sparse(c), detail::spgemm::Target::earlier);
  EXPECT_TRUE(to_vector(c.values()) == values);
  EXPECT_TRUE(to_vector(c.columns()) == to_vector(pattern.as<Matrix>().columns()));
  return values;
}

TEST(SpgemmHostileSizes, RepeatBitForBitHoweverLongRowsAreShared) {
  if (!on_host) GTEST_SKIP() << "host threads cannot reach the matrices";
  Random random(0);
  for (const Index spacing : {1, 9973}) {
    const Rows b = rows_of(1500, 3000 * spacing, 40, [&](Index row, Index i) {
      return (row + (row % 2 == 0 ? i : 30 * i)) * spacing;
    });
    Rows a = Rows::random(random, 20, 1500, 5, 50, false);
    a.drop_duplicates();
    a.rows[7] = full(1, 1500).rows[0];
    const auto left = a.as<Matrix>();
    std::vector<double> fractions(left.values().size());
    for (double& fraction : fractions) fraction = random.signed_fraction();
    Kokkos::deep_copy(left.values(), to_device(fractions));
    const Rows pattern = reference_product(a, b);
    const std::vector<double> expected = values_from(1, left, b.as<Matrix>(), pattern);
    for (const Index threads : {2, 7}) {
      EXPECT_TRUE(values_from(threads, left, b.as<Matrix>(), pattern) == expected) << threads;
      EXPECT_TRUE(values_from(threads, left, reversed(b).as<Matrix>(), pattern) == expected)
          << threads;
    }
  }
}

}  // namespace
}  // namespace longstride::tests
