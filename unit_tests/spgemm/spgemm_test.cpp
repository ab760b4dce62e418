#include <longstride/spgemm.hpp>

#include "checks/memory_meter.hpp"
#include "spgemm/products.hpp"

namespace longstride::tests {
namespace {

using Matrix = CsrMatrix<double, int, int>;

class SpgemmForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, SpgemmForms, testing::ValuesIn(all_forms(team_widths)),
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

TEST_P(SpgemmForms, MultiplyShortRowsOnlyOrOnce) {
  const SpgemmForm steps = spgemm_in(GetParam());
  Random random(0);
  for (const Index longest : {1, 4, 5, 8, 9}) {
    SCOPED_TRACE(longest);
    Rows left{256, std::vector<std::vector<Rows::Entry>>(256)};
    for (Index row = 0; row < 256; ++row) {
      for (Index i = 0; i < row % (longest + 1); ++i)
        left.rows[row].push_back({i * 20 + random.below(20), static_cast<double>(i - 2)});
    }
    expect_product<Matrix>(GetParam(), left, left);

    // The offsets of a single product may serve the count.
    const auto matrix = left.as<Matrix>();
    const detail::Csr a = detail::lower_sparse(matrix);
    const auto offsets = to_device(std::vector(257, -1));
    const auto plan = steps.analyse("test", Exec(), detail::library_pool(), a, a,
                                    [&] { return detail::IndexArray::of(offsets.data()); });
    const auto c =
        detail::allocate_csr<Matrix>("test", Exec(), 256, 256, plan.entry_count, offsets);
    steps.write(Exec(), plan, a, a, detail::lower_sparse(c), detail::spgemm::Target::single_use);
    EXPECT_TRUE(Rows::of(c) == reference_product(left, left));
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
  // These columns are all alike in their low 32 bits.
  Rows b{Index{1} << 45, {}};
  Rows a{40, {}};
  for (Index row = 0; row < 40; ++row) {
    b.rows.emplace_back();
    for (Index i = 0; i < (row < 8 ? 5 : 13 * row); ++i)
      b.rows.back().push_back({(row % 3 + i) << 32, static_cast<double>(i % 7)});
  }
  for (const Index length : {1, 7, 9, 12, 30, 39, 40}) {
    a.rows.emplace_back();
    for (Index i = 0; i < length; ++i) a.rows.back().push_back({i, static_cast<double>(i % 3 + 1)});
  }
  for (const Index length : {3072, 3073}) {
    a.rows.push_back({{9, 2}, {a.column_count++, 3}});
    b.rows.emplace_back();
    for (Index i = 0; i < length; ++i) b.rows.back().push_back({i << 32, static_cast<double>(i)});
  }
  expect_product<CsrMatrix<double, Index>>(GetParam(), a, b);
  expect_product<CsrMatrix<Complex, Index>>(GetParam(), a, b);
}

/// Gives each row up to `most` unknowns, with the same columns and values of their own.
Rows with_unknowns(Random& random, const Rows& nodes, Index most) {
  Rows rows{nodes.column_count, {}};
  for (const auto& node : nodes.rows) {
    for (Index copies = random.below(most); copies >= 0; --copies) {
      rows.rows.push_back(node);
      for (Rows::Entry& entry : rows.rows.back())
        entry.value = static_cast<double>(random.below(9) - 4);
    }
  }
  return rows;
}

TEST_P(SpgemmForms, TakeRowsWithTheColumnsOfTheRowBefore) {
  Random random(0);
  for (const auto& [columns, length] :
       {std::pair<Index, Index>{50, 30}, {5'000'000, 30}, {9000, 1500}}) {
    SCOPED_TRACE(columns);
    Rows b_nodes = Rows::random(random, length > 30 ? 8 : 30, columns, length, 40, false);
    b_nodes.drop_duplicates();
    if (columns != 50)
      b_nodes = reference_product(identity_rows(std::ssize(b_nodes.rows)), b_nodes);
    const Rows b = with_unknowns(random, b_nodes, length > 30 ? 4 : 12);
    Rows a_nodes{std::ssize(b.rows), std::vector<std::vector<Rows::Entry>>(length > 30 ? 2 : 8)};
    for (auto& node : a_nodes.rows) {
      for (Index k = random.below(a_nodes.column_count / 2); k < a_nodes.column_count; ++k) {
        if (random.below(8) > 0) node.push_back({k, 1});
      }
    }
    expect_product<Matrix>(GetParam(), with_unknowns(random, a_nodes, 4), b);
  }
}

TEST(Spgemm, WritesNoColumnBeyondItsLastRow) {
  const auto a = Rows{2, {{{0, 1}, {1, 1}}}}.as<Matrix>();
  const auto b = Rows{9, {{{0, 1}, {2, 1}}, {{3, 1}}}}.as<Matrix>();
  const Matrix c(1, 9, to_device<int>({0, 3}), to_device(std::vector(4, 0)),
                 make_vector<double>(4));
  SpgemmPlan(Exec(), a, b).multiply(Exec(), a, b, c);
  EXPECT_THAT(to_vector(c.columns()), testing::ElementsAre(0, 2, 3, 0));
}

TEST(Spgemm, TakesManyUnlikeRowsAndCrowdedOnes) {
  Random random(1);
  for (const auto& [b_length, columns] : {std::pair<Index, Index>{5, 900}, {120, 200}}) {
    Rows a = Rows::random(random, 400, 100, b_length > 5 ? 90 : 6, 0, false);
    Rows b = Rows::random(random, 100, columns, b_length, 0, false);
    a.drop_duplicates();
    b.drop_duplicates();
    expect_product<Matrix>(Form::native, a, b);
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

TEST(Spgemm, RestoresTheColumnsOfAnEarlierProduct) {
  Random random(0);
  const Rows rows = Rows::random(random, 300, 300, 40, 200, false);
  const auto a = rows.as<Matrix>();
  const SpgemmPlan plan(Exec(), a, a);
  const Matrix c = plan.multiply(Exec(), a, a);
  for (const int column : {0, -1, 299}) {
    plan.multiply(Exec(), a, a, c);
    Kokkos::deep_copy(Kokkos::subview(c.columns(), 1000), column);
    plan.multiply(Exec(), a, a, c);
    EXPECT_TRUE(Rows::of(c) == reference_product(rows, rows)) << column;
  }
}

TEST(Spgemm, AllocatesOnlyItsResultWithAWarmWorkspace) {
  Random random(0);
  std::vector<Rows> all;
  for (const Index size : {400, 30, 300}) {
    all.push_back(Rows::random(random, size, size, 12, 100, false));
    all.back().drop_duplicates();
  }
  Workspace workspace;
  for (const bool is_warm : {false, true}) {
    for (const Rows& rows : all) {
      const auto a = rows.as<Matrix>();
      Matrix once;
      Matrix planned;
      const MemoryUse use = measure_memory([&] {
        once = spgemm(Exec(), a, a, workspace);
        planned = SpgemmPlan(Exec(), a, a, workspace).multiply(Exec(), a, a);
      });
      EXPECT_TRUE(!is_warm || use.allocations == 6) << use.allocations;
      EXPECT_TRUE(Rows::of(once) == reference_product(rows, rows));
      EXPECT_TRUE(Rows::of(planned) == Rows::of(once));
    }
  }
}

TEST(Spgemm, PlansAndTheirWorkspaceHoldAFewTimesTheirNeed) {
  Random random(0);
  Rows rows = Rows::random(random, 30'000, 30'000, 3, 40, false);
  rows.drop_duplicates();
  const auto large = rows.as<Matrix>();
  const auto tiny = Rows{1, {{{0, 2}}}}.as<Matrix>();
  spgemm(Exec(), large, large);  // Kokkos and the library keep memory of their own.
  SpgemmPlan<Matrix> plan;
  const Index need = measure_memory([&] { plan = SpgemmPlan(Exec(), large, large); }).kept_bytes;
  plan = {};

  const MemoryUse of_tiny_plan = measure_memory([&] {
    Workspace workspace;
    spgemm(Exec(), large, large, workspace);
    plan = SpgemmPlan(Exec(), tiny, tiny, workspace);
  });
  EXPECT_LT(of_tiny_plan.kept_bytes, need / 20);

  Workspace workspace;
  const MemoryUse after_rounds = measure_memory([&] {
    for (int round = 0; round < 3; ++round) {
      std::vector<SpgemmPlan<Matrix>> plans;
      for (int i = 0; i < 12; ++i) {
        const Matrix& a = (i + round) % 3 == 0 ? tiny : large;
        plans.emplace_back(Exec(), a, a, workspace);
      }
    }
  });
  EXPECT_LE(after_rounds.kept_bytes, 2 * need);
}

TEST(Spgemm, KeepsAPlanThatOutlivesItsWorkspace) {
  const Rows rows{2, {{{0, 2}, {1, 1}}, {{1, 3}}}};
  const auto a = rows.as<Matrix>();
  const auto other = Rows{3, {{{2, 1}}, {{0, 1}}, {{1, 1}}}}.as<Matrix>();
  SpgemmPlan<Matrix> plan;
  {
    Workspace workspace;
    plan = SpgemmPlan(Exec(), a, a, workspace);
    spgemm(Exec(), other, other, workspace);
  }
  EXPECT_EQ(Rows::of(plan.multiply(Exec(), a, a)), reference_product(rows, rows));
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
