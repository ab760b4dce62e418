#include <longstride/longstride.hpp>

#include <numeric>

#include "krylov/forms.hpp"
#include "support/sparse.hpp"

// Infinite parts, and sums that cancel, in every form.
namespace longstride::tests {
namespace {

using detail::lower;
using detail::lower_sparse;
using detail::Parts;

using testing::Each;

const Complex z(HUGE_VAL, 2);
const Complex thrice_z(HUGE_VAL, 6);
constexpr Parts three{3, 0};
constexpr Parts one{1, 0};
constexpr Parts zero{0, 0};

class KrylovExtremes : public testing::TestWithParam<Form> {
 protected:
  /// Expects `expected` in all of y, from a plan and without one, for one column and both layouts
  /// of several.
  template <class Value>
  static void expect_spmv(const Rows& rows, Parts alpha, Value x_value, Parts beta, Value y_value,
                          Value expected) {
    const SpmvForm form = spmv_in(GetParam());
    const auto matrix = rows.as<CsrMatrix<Value>>();
    const detail::spmv::SpmvFormat format = form.make(Exec(), lower_sparse(matrix), {}, false);
    for (int way = 0; way < 6; ++way) {
      const Index count = way < 2 ? 1 : 4;
      const auto x = to_device(std::vector(count * matrix.column_count(), x_value));
      const auto y = to_device(std::vector(count * matrix.row_count(), y_value));
      const auto placed = [&](const Vector<Value>& cells) {
        const Index size = static_cast<Index>(cells.size()) / count;
        return lower(way < 4 ? strided(cells.data(), size, 1, count, size)
                             : strided(cells.data(), size, count, count, 1));
      };
      const detail::spmv::SpmvOperands operands{alpha, placed(x), beta, placed(y),
                                                detail::scalar_type_of<Value>};
      if (way % 2 == 0) {
        form.multiply(Exec(), format, operands);
      } else {
        form.multiply_once(Exec(), lower_sparse(matrix), {}, operands);
      }
      const std::vector<Value> found = to_vector(y);
      EXPECT_TRUE(same_bits(found, std::vector(found.size(), expected)))
          << "way " << way << ": " << found.back();
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, KrylovExtremes, testing::ValuesIn(all_forms(team_widths)),
                         [](const auto& form) { return name_of(form.param); });

/// Each row has `length` entries of `value`, and then as many of its negative.
Rows cancelling(Index length, double value = 1) {
  Rows rows{2 * length, std::vector<std::vector<Rows::Entry>>(3)};
  for (auto& row : rows.rows) {
    for (Index j = 0; j < 2 * length; ++j) row.push_back({j, j < length ? value : -value});
  }
  return rows;
}

TEST_P(KrylovExtremes, SpmvSumsARowBeforeItScalesIt) {
  expect_spmv<float>(cancelling(1500), one, 65536, {2, 0}, 0.5, 1);
  expect_spmv<double>(cancelling(513), {0x1p30, 0}, 0x1p1000, zero, 7, 0);
}

TEST_P(KrylovExtremes, SpmvTakesTilesOfNearAndOfFarColumns) {
  for (const Index reach : {65'535, 65'536}) {
    Rows rows{70'000, std::vector<std::vector<Rows::Entry>>(600)};
    for (Index row = 0; row < 600; ++row)
      rows.rows[row] = {{1000 + row, 1}, {row == 300 ? 1000 + reach : 1000, 2}};
    const auto matrix = rows.as<CsrMatrix<double>>();
    std::vector<double> numbers(rows.column_count);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto x = to_device(numbers);
    const auto y = make_vector<double>(600);
    const SpmvForm form = spmv_in(GetParam());
    form.multiply(Exec(), form.make(Exec(), lower_sparse(matrix), {}, true),
                  {one, lower(x), zero, lower(y), detail::ScalarType::float64});
    const std::vector<double> found = to_vector(y);
    for (Index row = 0; row < 600; ++row)
      ASSERT_EQ(found[row], 3000 + row + (row == 300 ? 2 * reach : 0)) << row;
  }
}

TEST_P(KrylovExtremes, SpmvScalesEachPartByARealFactor) {
  const Rows single{1, {{{0, 1}}}};
  Rows band{67, std::vector<std::vector<Rows::Entry>>(64)};
  for (Index i = 0; i < 256; ++i) band.rows[i / 4].push_back({i / 4 + i % 4, 0.25});
  for (const Rows& rows : {single, band}) {
    expect_spmv<Complex>(rows, three, z, zero, 5, thrice_z);
    expect_spmv<Complex>(rows, one, 0, three, z, thrice_z);
    expect_spmv<Complex>(rows, zero, z, one, z, z);
  }
  expect_spmv<Complex>({1, {{{0, z}}}}, three, 1, zero, 5, thrice_z);
  expect_spmv<Complex>(cancelling(1500), one, 1, three, z, thrice_z);
  expect_spmv<Complex>(cancelling(1500), zero, z, one, z, z);
  expect_spmv<double>(single, zero, 1, one, -0.0, -0.0);
}

TEST_P(KrylovExtremes, AxpbyScalesEachPartByARealFactor) {
  const auto real_three = to_device<double>({3});
  const auto complex_three = to_device<Complex>({3});
  const auto combined = [](const detail::vector::Coefficient& a, Complex x_value,
                           const detail::vector::Coefficient& b, Complex y_value, Index stride) {
    const auto x = to_device(std::vector(9 * stride, x_value));
    const auto y = to_device(std::vector(9, y_value));
    axpby_in(GetParam())(
        Exec(), {detail::ScalarType::complex128, a, lower(strided(x.data(), 9, stride, 1, 1)), b,
                 lower(strided(y.data(), 9, 1, 1, 1))});
    return to_vector(y);
  };
  for (const Index stride : {1, 2}) {
    for (const detail::vector::Coefficient& factor : {detail::vector::Coefficient{three, {}},
                                                      {{}, lower(real_three)},
                                                      {{}, lower(complex_three)}}) {
      EXPECT_THAT(combined(factor, z, {zero, {}}, z, stride), Each(thrice_z));
      EXPECT_THAT(combined({zero, {}}, z, factor, z, stride), Each(thrice_z));
      EXPECT_THAT(combined(factor, z, {{0, 1}, {}}, 1, stride), Each(Complex(HUGE_VAL, 7)));
    }
    EXPECT_THAT(combined({zero, {}}, 1, {one, {}}, z, stride), Each(z));
  }
}

TEST(KrylovExtremeCalls, AddScalesEachPartByARealFactor) {
  const auto m = Rows{2, {{{0, z}}}}.as<CsrMatrix<Complex>>();
  const auto n = Rows{2, {{{0, 0}, {1, z}}}}.as<CsrMatrix<Complex>>();
  EXPECT_THAT(to_vector(add(Exec(), 3, m, 1, n).values()), ElementsAre(thrice_z, z));
  EXPECT_THAT(to_vector(add(Exec(), 0, m, 3, n).values()), ElementsAre(Complex(), thrice_z));
}

TEST(KrylovExtremeCalls, GemmScalesEachPartByARealOperand) {
  const auto real = to_device<double>({3});
  const auto infinite = to_device<Complex>({z});
  const auto c = make_vector<Complex>(1);
  gemm(Exec(), 1, real, infinite, 0, c);
  EXPECT_THAT(to_vector(c), ElementsAre(thrice_z));
  gemm(Exec(), 1, infinite, real, 0, c);
  EXPECT_THAT(to_vector(c), ElementsAre(thrice_z));
  gemm(Exec(), 0, real, infinite, 1, c);
  EXPECT_THAT(to_vector(c), ElementsAre(thrice_z));
  gemm(Exec(), 1, to_device<double>({HUGE_VAL}), real, 0, c);
  EXPECT_THAT(to_vector(c), ElementsAre(Complex(HUGE_VAL, 0)));
}

}  // namespace
}  // namespace longstride::tests
