#include <longstride/spgemm/host/phases.hpp>
#include "spgemm/products.hpp"
#include "support/emulator.hpp"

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

/// Of a first product. New values must have the same bits.
template <class Sparse>
auto values_of_product(Form form, const Sparse& a, const Sparse& b) {
  const detail::Csr left = detail::lower_sparse(a);
  const detail::Csr right = detail::lower_sparse(b);
  const SpgemmForm steps = spgemm_in(form);
  const auto plan = steps.analyse("test", Exec(), {}, left, right, {});
  const auto c = detail::allocate_csr<Sparse>("test", Exec(), a.row_count(), b.column_count(),
                                              plan.entry_count);
  steps.write(Exec(), plan, left, right, detail::lower_sparse(c), detail::spgemm::Target::fresh);
  auto values = to_vector(c.values());
  plan.product_hash.learn(detail::scan_pattern(Exec(), detail::lower_sparse(c)).hash);
  Kokkos::deep_copy(c.values(), 77);
  steps.refresh(Exec(), plan, left, right, detail::lower_sparse(c));
  EXPECT_EQ(
      std::memcmp(to_vector(c.values()).data(), values.data(), values.size() * sizeof(values[0])),
      0);
  return values;
}

TEST_P(SpgemmHostile, RepeatBitForBitInAnyOrderOfTheTeams) {
  struct Shape {
    const char* reaches;
    Index a_length;
    Index b_length;
    Index columns;
    Index like_rows;
  };
  Random random(0);
  for (const Shape shape : {Shape{"merged rows", 8, 6, 12, 1},
                            {"part of a warp", 20, 3, 16, 1},
                            {"several warps", 70, 30, 600, 1},
                            {"repeated rows", 70, 30, 600, 3},
                            {"tiles", 12, 900, 3000, 1},
                            {"tiles of repeated rows", 12, 900, 3000, 2},
                            {"a short spilled row", 9000, 2, 5, 1},
                            {"a long spilled row", 9000, 2, 3000, 1}}) {
    SCOPED_TRACE(shape.reaches);
    const Index step = shape.columns / shape.b_length;
    Rows b = rows_of(shape.a_length, shape.columns, shape.b_length, [&](Index row, Index i) {
      return i * step + Random(row / shape.like_rows * shape.b_length + i).below(step);
    });
    Rows a = full(GetParam() == Form::native && shape.a_length < 100 ? 500 : 1, shape.a_length);
    for (Rows* rows : {&a, &b}) {
      for (Row& row : rows->rows) {
        for (Rows::Entry& entry : row)
          entry.value = std::ldexp(random.signed_fraction(), static_cast<int>(random.below(20)));
      }
    }
    const auto left = a.as<Matrix>();
    const auto right = b.as<Matrix>();
    const std::vector<double> first = values_of_product(GetParam(), left, right);
    emulated_order = 1 + random.below(1000);
    EXPECT_TRUE(values_of_product(GetParam(), left, right) == first);
    emulated_order = 0;

    a.rows.resize(1);
    const Row expected = reference_product(a, b).rows[0];
    for (Rows* rows : {&a, &b}) {
      for (Row& row : rows->rows) {
        for (Rows::Entry& entry : row) entry.value = std::abs(entry.value.real());
      }
    }
    const Row sizes = reference_product(a, b).rows[0];
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(first[i], expected[i].value.real(),
                  0x1p-52 * static_cast<double>(shape.a_length) * sizes[i].value.real());
    }
  }
}

TEST_P(SpgemmHostile, SumTheWholeRangeOfValuesInALongRow) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  constexpr Index length = 9000;
  Rows a = full(1, length);
  for (Rows::Entry& entry : a.rows[0]) entry.value = 1;
  Rows b{7, std::vector<Row>(length, Row{{0, least}, {1, 0x1p1000}})};
  b.rows[5].insert(b.rows[5].end(),
                   {{2, infinity}, {3, -infinity}, {4, infinity}, {5, 3}, {6, 0x1p1023}});
  b.rows[8000].insert(b.rows[8000].end(),
                      {{2, -1}, {3, -infinity}, {4, -infinity}, {5, std::nan("")}, {6, 0x1p1023}});
  const std::vector<double> sums = values_of_product(GetParam(), a.as<Matrix>(), b.as<Matrix>());
  EXPECT_EQ(sums[0], length * least);
  EXPECT_EQ(sums[1], length * 0x1p1000);
  EXPECT_EQ(sums[2], infinity);
  EXPECT_EQ(sums[3], -infinity);
  EXPECT_TRUE(std::isnan(sums[4]) && std::isnan(sums[5]));
  EXPECT_EQ(sums[6], infinity);
}

TEST(SpgemmHostileSizes, AddMoreSumsThanOnePassHolds) {
  if (on_host) GTEST_SKIP() << "emulated teams are too slow for this";
  constexpr int length = 1'500'000;
  std::vector<int> columns(std::size_t{2} * length);
  for (int i = 0; i < 2 * length; ++i) columns[i] = i % length;
  const Matrix b(2, length, to_device<int>({0, length, 2 * length}), to_device(columns),
                 to_device(std::vector<double>(columns.begin(), columns.end())));
  const Rows a{2, {{{0, 1}, {1, 2}}, {{1, 3}}, {{0, 2}, {1, 1}}, {{0, 4}, {1, -1}}}};
  const std::vector<double> sums = values_of_product(Form::native, a.as<Matrix>(), b);
  for (int i = 0; i < 4 * length; ++i) ASSERT_EQ(sums[i], 3.0 * (i % length)) << i;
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
