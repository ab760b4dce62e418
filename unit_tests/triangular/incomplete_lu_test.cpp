#include <map>

#include <longstride/incomplete_lu.hpp>
#include <longstride/matrix_io/host_transfer.hpp>
#include "checks/residuals.hpp"
#include "generators/generators.hpp"
#include "support/sparse.hpp"
#include "triangular/forms.hpp"

namespace longstride::tests {
namespace {

using detail::lower_sparse;
using Matrix = CsrMatrix<double, int, int>;

/// The textbook's loop, on the entries summed.
Rows serial_factors(const Rows& matrix) {
  std::vector<std::map<Index, Complex>> rows;
  Rows factors{matrix.column_count, {}};
  for (const auto& given : matrix.rows) {
    const Index row = std::ssize(rows);
    auto& own = rows.emplace_back();
    for (const auto& [column, value] : given) own[column] += value;
    for (auto& [earlier, factor] : own) {
      if (earlier >= row) break;
      const auto& other = rows[earlier];
      factor /= other.at(earlier);
      for (auto from = other.upper_bound(earlier); from != other.end(); ++from) {
        if (const auto to = own.find(from->first); to != own.end()) {
          to->second -= factor * from->second;
        }
      }
    }
    auto& finished = factors.rows.emplace_back();
    for (const auto& [column, value] : own) finished.push_back({column, value});
  }
  return factors;
}

void expect_close(const Rows& found, const Rows& expected, double tolerance) {
  ASSERT_EQ(found.rows.size(), expected.rows.size());
  for (std::size_t row = 0; row < found.rows.size(); ++row) {
    ASSERT_EQ(found.rows[row].size(), expected.rows[row].size()) << "row " << row;
    for (std::size_t i = 0; i < found.rows[row].size(); ++i) {
      const auto& [column, value] = expected.rows[row][i];
      ASSERT_EQ(found.rows[row][i].column, column) << "row " << row;
      ASSERT_LE(abs(found.rows[row][i].value - value), tolerance * (1 + abs(value)))
          << "at " << row << ", " << column;
    }
  }
}

/// Gives each row a dominant diagonal, as two entries somewhere in it.
Rows made_dominant(Rows matrix, Random& random, bool is_complex) {
  Index row = 0;
  for (auto& entries : matrix.rows) {
    for (auto& entry : entries) entry.value /= 2.0 * static_cast<double>(entries.size());
    entries.insert(entries.begin() + random.below(std::ssize(entries) + 1), 2,
                   {row++, {1.5, is_complex ? 0.5 : 0}});
  }
  return matrix;
}

/// Factors in one form, and keeps the matrix of the factors.
template <class Sparse>
struct Factored {
  Factored(Form form, const Sparse& matrix)
      : plan(solver_in(form).factor(Exec(), lower_sparse(matrix), [&](Index entries) {
          const Index size = matrix.row_count();
          factors = detail::allocate_csr<Sparse>("test", Exec(), size, size, entries);
          return lower_sparse(factors);
        })) {}

  Sparse factors;
  detail::ilu::LuPlan plan;
};

template <class Sparse>
void expect_serial_factors(Form form, Rows rows) {
  using Value = typename Sparse::value_type;
  const double tolerance = 200 * std::numeric_limits<detail::RealOf<Value>>::epsilon();
  const auto matrix = rows.as<Sparse>();
  Factored lu(form, matrix);
  expect_close(Rows::of(lu.factors), serial_factors(rows), tolerance);
  const auto first_values = to_vector(lu.factors.values());

  for (std::size_t row = 0; row < rows.rows.size(); row += 2) {
    for (auto& entry : rows.rows[row]) entry.value *= -1.5;
  }
  const auto changed = rows.as<Sparse>();
  solver_in(form).factor_again(Exec(), lu.plan, lower_sparse(changed));
  expect_close(Rows::of(lu.factors), serial_factors(rows), tolerance);

  // Both triangles must have taken the new values.
  const auto b = to_device(std::vector<Value>(rows.rows.size(), Value(1)));
  const auto between = make_vector<Value>(matrix.row_count());
  const auto x = make_vector<Value>(matrix.row_count());
  solver_in(form).solve(Exec(), "test", {lu.plan.triangles.data(), 1}, detail::lower(b),
                        detail::lower(between));
  solver_in(form).solve(Exec(), "test", lu.plan.triangles, detail::lower(b), detail::lower(x));
  EXPECT_LT(backward_error(lower_sparse(lu.factors), {.diagonal = Diagonal::unit}, detail::lower(b),
                           detail::lower(between)),
            tolerance);
  EXPECT_LT(backward_error(lower_sparse(lu.factors), {.triangle = Triangle::upper},
                           detail::lower(between), detail::lower(x)),
            tolerance);

  solver_in(form).factor_again(Exec(), lu.plan, lower_sparse(matrix));
  EXPECT_TRUE(same_bits(to_vector(lu.factors.values()), first_values)) << "they do not repeat";
}

Rows generated(const char* name) {
  const PretendThreads host(1);
  return Rows::of(detail::matrix_io::from_host<Matrix>(
      "test", Exec(), generators::with_dominant_diagonal(host, generators::generate(host, name))));
}

class LuForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, LuForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(LuForms, FactorRandomMatrices) {
  const bool is_slow = GetParam() != Form::native;
  for (Index seed = 0; seed < (is_slow ? 4 : 32); ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Sparse>(const Sparse&) {
      constexpr bool is_complex = detail::is_complex<typename Sparse::value_type>;
      Random random(seed);
      const Index size = 1 + random.below(is_slow ? 40 : one_of<Index>(random, {10, 100, 1500}));
      const Rows rows = Rows::random(random, size, size, one_of<Index>(random, {2, 8, 20}),
                                     is_slow ? 60 : 300, is_complex);
      expect_serial_factors<Sparse>(GetParam(), made_dominant(rows, random, is_complex));
    });
  }
}

TEST_P(LuForms, FactorLongRowsThatMeetLongColumns) {
  constexpr Index size = 800;
  Random random(0);
  Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
  for (Index i = 0; i < size - 2; ++i) {
    if (i % 5 != 0) rows.rows[size - 2].push_back({i, 2});
    if (i % 7 != 0) rows.rows[i].push_back({size - 2, 1});
    if (i % 4 != 0) rows.rows[i].push_back({size - 1, -1});
  }
  rows.rows[size - 2].push_back({size - 1, 3});
  expect_serial_factors<Matrix>(GetParam(), made_dominant(rows, random, false));
}

TEST_P(LuForms, NameTheFirstBadPivot) {
  const auto failure = [](const Rows& rows) -> std::pair<Index, std::string> {
    try {
      Factored(GetParam(), rows.as<Matrix>());
    } catch (const SingularError& error) {
      return {error.row(), error.what()};
    }
    return {-1, ""};
  };
  const auto zero_at = [](Index row) { return testing::Pair(row, HasSubstr("pivot is zero")); };
  const auto missing_at = [](Index row) { return testing::Pair(row, HasSubstr("is missing")); };
  const std::vector<Rows::Entry> ones{{0, 1}, {1, 1}};
  EXPECT_THAT(failure({2, {ones, ones}}), zero_at(1));
  EXPECT_THAT(failure({3, {ones, ones, {{1, 1}}}}), zero_at(1));
  EXPECT_THAT(failure({3, {{{1, 1}}, ones, {{1, 1}, {2, 0}}}}), missing_at(0));
  EXPECT_THAT(failure({2, {{{0, 1}}, {{1, 2}, {0, 1}, {1, -2}}}}), zero_at(1));
  EXPECT_THAT(failure({2, {{}, {}}}), missing_at(0));
}

TEST_P(LuForms, RefuseFactorsThatAreNotFiniteAndKeepTheOldOnes) {
  const double nan = std::nan("");
  const auto full = [](Complex a, Complex b, Complex c, Complex d) {
    return Rows{2, {{{0, a}, {1, b}}, {{0, c}, {1, d}}}};
  };
  const auto lower = [](double pivot, double below) {
    return Rows{2, {{{0, pivot}}, {{0, below}, {1, 1}}}};
  };
  // Row 1 gets -below * right in column 2, off the diagonal, and no later row reads that.
  const auto upper = [](double below, double right) {
    return Rows{3, {{{0, 1}, {2, right}}, {{0, below}, {1, 1}, {2, 1}}, {{2, 1}}}};
  };
  const auto expect_refused = [](auto type, const Rows& good, const Rows& bad, Index row) {
    using Sparse = decltype(type);
    const auto cause =
        HasSubstr(concatenate("row ", row, " (counted from 0): it holds Inf or NaN"));
    EXPECT_THAT(message_of<SingularError>([&] { Factored(GetParam(), bad.as<Sparse>()); }), cause);
    Factored lu(GetParam(), good.as<Sparse>());
    const Rows before = Rows::of(lu.factors);
    const auto update = [&](const Rows& rows) {
      solver_in(GetParam()).factor_again(Exec(), lu.plan, lower_sparse(rows.as<Sparse>()));
    };
    EXPECT_THAT(message_of<SingularError>([&] { update(bad); }), cause);
    EXPECT_EQ(Rows::of(lu.factors), before);
    EXPECT_NO_THROW(update(good));
  };
  const Rows good = full(2, 1, 1, 2);
  expect_refused(Matrix(), good, full(2, 1, 1, nan), 1);
  expect_refused(Matrix(), good, full(1e-300, 1e10, 1, 1), 1);
  expect_refused(Matrix(), good, full(2, HUGE_VAL, 1, 2), 0);
  expect_refused(Matrix(), lower(1, 1), lower(1e-300, 1e10), 1);
  expect_refused(Matrix(), upper(1, 1), upper(1e200, 1e200), 1);
  expect_refused(CsrMatrix<Complex, unsigned, std::size_t>(), good, full(2, {1, nan}, 1, 2), 0);
}

TEST(IncompleteLu, FactorsGeneratedMatrices) {
  for (const char* name : {"stencil5:120", "stencil7:20", "nodes:5:3", "rmat:10", "chain:3000",
                           "dense:70", "arrow:5000", "blocks:100:9"}) {
    SCOPED_TRACE(name);
    expect_serial_factors<Matrix>(Form::native, generated(name));
  }
}

TEST(IncompleteLu, IsExactWhereNothingIsDropped) {
  const Rows full{2, {{{1, 1}, {0, 2}}, {{0, 4}, {1, 3}, {1, 3}}}};
  const IncompleteLu ilu(Exec(), full.as<Matrix>());
  EXPECT_EQ(Rows::of(ilu.factors()), (Rows{2, {{{0, 2}, {1, 1}}, {{0, 2}, {1, 4}}}}));
  const auto cells = to_device<double>({3, 4, 10, 16});
  const auto both = strided(cells.data(), 2, 2, 2, 1);
  ilu.solve(Exec(), both, both);
  EXPECT_THAT(to_vector(cells), ElementsAre(1, 1, 1, 2));

  const auto wide = to_device<double>({3, 10});
  IncompleteLu(Exec(), full.as<CsrMatrix<float>>()).solve(Exec(), wide, wide);
  EXPECT_THAT(to_vector(wide), ElementsAre(1, 1));

  const IncompleteLu empty(Exec(), Matrix{});
  empty.solve(Exec(), Vector<double>(), Vector<double>());
  EXPECT_EQ(empty.factors().entry_count(), 0);
}

TEST(IncompleteLu, SurvivesBadValuesAndArguments) {
  const auto matrix = [](double corner, Index column = 1) {
    return Rows{2, {{{0, 1}, {column, 1}}, {{0, 1}, {1, corner}}}}.as<Matrix>();
  };
  IncompleteLu ilu(Exec(), matrix(2));
  ilu.update_values(Exec(), matrix(3));
  EXPECT_THROW(ilu.update_values(Exec(), matrix(1)), SingularError);
  EXPECT_THROW(ilu.update_values(Exec(), matrix(5, 0)), StructureError);
  EXPECT_THAT(to_vector(ilu.factors().values()), ElementsAre(1, 1, 1, 2));
  const auto x = to_device<double>({2, 4, 7});
  const Vector<double> head(x.data(), 2);
  EXPECT_THAT(message_of<ShapeError>([&] { ilu.solve(Exec(), x, x); }),
              HasSubstr("IncompleteLu::solve: b and x have 3 rows"));
  EXPECT_THROW(ilu.solve(Exec(), Vector<double>(x.data() + 1, 2), head), OverlapError);
  ilu.solve(Exec(), head, head);
  EXPECT_THAT(to_vector(x), ElementsAre(1, 1, 7));

  EXPECT_THROW(IncompleteLu(Exec(), matrix(2, 2)), StructureError);
  EXPECT_THAT(
      message_of<ShapeError>([] { IncompleteLu(Exec(), Rows{2, {{{0, 1}}}}.as<Matrix>()); }),
      HasSubstr("not square"));
}

}  // namespace
}  // namespace longstride::tests
