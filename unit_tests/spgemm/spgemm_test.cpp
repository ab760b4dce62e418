#include <longstride/spgemm.hpp>

#include <map>

#include "spgemm/forms.hpp"
#include "support/sparse.hpp"

namespace longstride::tests {
namespace {

using detail::lower_sparse;
using Matrix = CsrMatrix<double, int, int>;

Rows reference_product(const Rows& a, const Rows& b) {
  Rows c{b.column_count, {}};
  for (const auto& row : a.rows) {
    std::map<Index, Complex> sums;
    for (const auto& left : row) {
      for (const auto& right : b.rows[left.column]) sums[right.column] += left.value * right.value;
    }
    c.rows.emplace_back();
    for (const auto& [column, sum] : sums) c.rows.back().push_back({column, sum});
  }
  return c;
}

template <class Sparse>
void expect_product(Form form, const Rows& left, const Rows& right) {
  const auto a = left.as<Sparse>();
  const auto b = right.as<Sparse>();
  const auto plan = spgemm_in(form).analyse("test", Exec(), lower_sparse(a), lower_sparse(b));
  const auto c = detail::allocate_csr<Sparse>("test", Exec(), a.row_count(), b.column_count(),
                                              plan.entry_count);
  const Rows expected = reference_product(left, right);
  for (int use = 0; use < (form != Form::native ? 1 : 2); ++use) {
    Kokkos::deep_copy(c.values(), 77);
    spgemm_in(form).write(Exec(), plan, lower_sparse(a), lower_sparse(b), lower_sparse(c));
    ASSERT_TRUE(Rows::of(c) == expected);
  }
}

class SpgemmForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, SpgemmForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(SpgemmForms, MultiplyRandomMatrices) {
  const bool is_slow = GetParam() != Form::native;
  for (Index seed = 0; seed < (is_slow ? 32 : 100); ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Sparse>(const Sparse&) {
      constexpr bool is_complex = detail::is_complex<typename Sparse::value_type>;
      Random random(seed);
      const Index inner = random.below(one_of<Index>(random, {5, 300}));
      const Index columns = random.below(one_of<Index>(random, {5, 200, 20'000, 700'000}));
      Rows a = Rows::random(random, random.below(is_slow ? 30 : 200), inner,
                            one_of<Index>(random, {3, 12, 40}), 200, is_complex);
      Rows b =
          Rows::random(random, inner, columns, one_of<Index>(random, {3, 12, 70}), 300, is_complex);
      // A factor with duplicates reaches the kernels sorted.
      if (seed / 4 % 2 == 0) a.drop_duplicates();
      if (seed / 8 % 2 == 0) b.drop_duplicates();
      expect_product<Sparse>(GetParam(), a, b);
    });
  }
}

TEST_P(SpgemmForms, FillEveryBinToItsEdge) {
  for (const Index spacing : {1, 977}) {
    Rows a{0, {}};
    Rows b{5000 * spacing, {}};
    for (Index power = 8; power <= 4096; power *= 2) {
      for (const Index length : {power / 4 * 3, power / 4 * 3 + 1, power, power + 1}) {
        a.rows.push_back({{a.column_count++, 2}});
        b.rows.emplace_back();
        for (Index i = length; i > 0; --i)
          b.rows.back().push_back({i * spacing, static_cast<double>(i)});
      }
    }
    expect_product<Matrix>(GetParam(), a, b);
  }
}

TEST_P(SpgemmForms, KeepSubnormalProducts) {
  for (const Index length : {10, 5000}) {
    Rows b{length, {{}, {}}};
    for (Index i = 0; i < 2 * length; ++i) b.rows[i % 2].push_back({i / 2, 0x1p-70});
    const Rows a{2, {{{0, 0x1p-63}, {1, 0x1p-64}}}};
    expect_product<CsrMatrix<float>>(GetParam(), a, b);
    expect_product<CsrMatrix<Kokkos::complex<float>>>(GetParam(), a, b);
  }
}

TEST_P(SpgemmForms, TakeColumnsBeyond32Bits) {
  for (const Index columns : {Index{UINT32_MAX}, Index{UINT32_MAX} + 1, Index{1} << 40}) {
    Rows b{columns, {{{columns - 1, 1}, {0, 2}}, {{columns - 1, 3}}}};
    for (Index i = 1; i < 4000; ++i) b.rows[1].push_back({columns - i % 2 * columns / 3 - i, 1});
    expect_product<CsrMatrix<double, Index>>(GetParam(), {2, {{{0, 1}}, {{1, 1}, {0, 1}}}}, b);
  }
}

TEST(Spgemm, KeepsEntriesThatCancelAndStoredZeros) {
  const auto a = Rows{2, {{{1, 1}, {0, 1}}, {}, {{0, 0}}}}.as<Matrix>();
  const auto b = Rows{3, {{{2, 1}}, {{2, -1}, {0, 5}}}}.as<Matrix>();
  EXPECT_EQ(Rows::of(spgemm(Exec(), a, b)), (Rows{3, {{{0, 5}, {2, 0}}, {}, {{2, 0}}}}));
  const CsrMatrix<double, Index, Index> wide =
      spgemm<CsrMatrix<double, Index, Index>>(Exec(), a, b);
  EXPECT_EQ(wide.entry_count(), 3);
  EXPECT_EQ(spgemm(Exec(), Matrix(), Matrix()).entry_count(), 0);
  EXPECT_THAT(message_of<ShapeError>([&] { spgemm(Exec(), a, a); }),
              HasSubstr("A is 3 x 2 and B is 3 x 2"));
}

TEST(Spgemm, ReusesAPlanOnlyForItsPatterns) {
  const auto upper = [](double value, Index column = 1) {
    return Rows{2, {{{0, value}, {column, 1}}, {{1, value}}}}.as<Matrix>();
  };
  const SpgemmPlan plan(Exec(), upper(1), upper(1));
  EXPECT_EQ(plan.multiplication_count(), 4);
  const Matrix c = plan.multiply(Exec(), upper(1), upper(1));
  plan.multiply(Exec(), upper(2), upper(3), c);
  const Rows expected{2, {{{0, 6}, {1, 5}}, {{1, 6}}}};
  EXPECT_EQ(Rows::of(c), expected);

  EXPECT_THROW(plan.multiply(Exec(), upper(1, 0), upper(1), c), StructureError);
  EXPECT_THROW(plan.multiply(Exec(), upper(1), upper(1, 0), c), StructureError);
  EXPECT_THROW(
      plan.multiply(Exec(), upper(1), upper(1), Rows{2, {{{0, 1}}, {{0, 1}, {1, 1}}}}.as<Matrix>()),
      StructureError);
  EXPECT_THROW(plan.multiply(Exec(), c, upper(1), c), OverlapError);
  EXPECT_EQ(Rows::of(c), expected);
}

TEST(Spgemm, StatesTheMemoryItNeeds) {
  const Rows column{1, std::vector<std::vector<Rows::Entry>>(2000, {{0, 1}})};
  Rows row{2000, {{}}};
  for (Index j = 0; j < 2000; ++j) row.rows[0].push_back({j, 1});
  const ScopedVariable limit("LONGSTRIDE_MAX_MEMORY", "20M");
  EXPECT_THAT(
      message_of<MemoryError>([&] { spgemm(Exec(), column.as<Matrix>(), row.as<Matrix>()); }),
      HasSubstr("48008004 bytes"));
}

}  // namespace
}  // namespace longstride::tests
