#include <longstride/spgemm.hpp>
#include "spgemm/products.hpp"

namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double>;

Rows full_rows(Index count, Index length) {
  Rows rows{length, std::vector<std::vector<Rows::Entry>>(count)};
  for (Index i = 0; i < count * length; ++i)
    rows.rows[i / length].push_back({i % length, static_cast<double>(i % 5 + 1)});
  return rows;
}

bool gets_a_map(const Rows& left, const Rows& right) {
  const auto a = left.as<Matrix>();
  const auto b = right.as<Matrix>();
  return SpgemmPlan(Exec(), a, b).map_products(Exec(), a, b);
}

TEST(SpgemmMap, GivesEveryLaterProductTheSameBits) {
  Random random(0);
  Rows rows = Rows::random(random, 300, 300, 12, 60, false);
  const auto pattern = rows.as<Matrix>();
  SpgemmPlan plan(Exec(), pattern, pattern);
  const Matrix earlier = plan.multiply(Exec(), pattern, pattern);
  ASSERT_TRUE(plan.map_products(Exec(), pattern, pattern));

  for (auto& row : rows.rows) {
    for (Rows::Entry& entry : row) entry.value = 1 / static_cast<double>(1 + random.below(999));
  }
  const auto a = rows.as<Matrix>();
  const auto expected = to_vector(plan.multiply(Exec(), a, a).values());
  EXPECT_THAT(expected, testing::Pointwise(testing::DoubleNear(1e-13),
                                           to_vector(spgemm(Exec(), a, a).values())));
  for (int use = 0; use < 3; ++use) {
    Kokkos::deep_copy(earlier.values(), 77);
    use < 2 ? plan.multiply(Exec(), a, a, earlier)
            : plan.multiply(Exec(), unchecked(a), unchecked(a), earlier);
    EXPECT_EQ(to_vector(earlier.values()), expected) << use;
  }
}

TEST(SpgemmMap, ServesOnlyItsPatternsAndRestoresColumns) {
  const Rows rows{2, {{{0, 2}, {1, 1}}, {{1, 3}}}};
  const auto a = rows.as<Matrix>();
  const auto other = Rows{2, {{{0, 2}, {1, 1}}, {{0, 3}}}}.as<Matrix>();
  SpgemmPlan plan(Exec(), a, a);
  const Matrix c = plan.multiply(Exec(), a, a);
  EXPECT_THAT(message_of<StructureError>([&] { plan.map_products(Exec(), a, other); }),
              testing::HasSubstr("SpgemmPlan::map_products"));
  ASSERT_TRUE(plan.map_products(Exec(), a, a));
  plan.multiply(Exec(), a, a, c);
  EXPECT_THROW(plan.multiply(Exec(), other, a, c), StructureError);
  Kokkos::deep_copy(c.columns(), 0);
  plan.multiply(Exec(), a, a, c);
  EXPECT_EQ(Rows::of(c), reference_product(rows, rows));
}

TEST(SpgemmMap, IsMadeOnlyWhereItPays) {
  EXPECT_TRUE(gets_a_map(full_rows(50, 2), full_rows(2, 50)));
  EXPECT_EQ(gets_a_map(full_rows(50, 50), full_rows(50, 50)), !on_host);
  EXPECT_FALSE(gets_a_map(full_rows(200, 200), full_rows(200, 200)));
  EXPECT_FALSE(gets_a_map(full_rows(1, 5000), full_rows(5000, 1)));
  EXPECT_FALSE(gets_a_map(full_rows(1, 1), {1, {{}}}));
}

class SpgemmMapForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, SpgemmMapForms, testing::ValuesIn(all_forms(team_widths)),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(SpgemmMapForms, NameProductsWithMoreThan32Bits) {
  constexpr Index length = 70'000;
  Rows left = full_rows(1, length);
  left.rows.push_back({{length - 1, 3}});
  Rows right{length, std::vector<std::vector<Rows::Entry>>(length - 1)};
  right.rows[5] = {{length - 1, 2}};
  right.rows.push_back(full_rows(1, length).rows[0]);
  const Rows expected = reference_product(left, right);

  const auto a = left.as<Matrix>();
  const auto b = right.as<Matrix>();
  const Matrix c = spgemm(Exec(), a, b);
  Kokkos::deep_copy(c.values(), 77);
  const detail::Csr first = detail::lower_sparse(unchecked(a));
  const detail::Csr second = detail::lower_sparse(unchecked(b));
  auto plan = spgemm_in(Form::native).analyse("test", Exec(), {}, first, second, {});
  give_map(plan, first, second);
  ASSERT_TRUE(plan.map.words.array.wide);
  spgemm_in(GetParam()).refresh(Exec(), plan, first, second, detail::lower_sparse(c));
  EXPECT_TRUE(Rows::of(c) == expected);
}

}  // namespace
}  // namespace longstride::tests
