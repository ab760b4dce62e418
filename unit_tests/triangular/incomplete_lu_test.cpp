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

/// Saad's ILU(k), on the entries summed: each row first finds its levels, and then its values.
Rows serial_factors(const Rows& matrix, const IluOptions& options = {}) {
  std::vector<std::map<Index, Complex>> rows;
  std::vector<std::map<Index, int>> all_levels;
  Rows factors{matrix.column_count, {}};
  for (const auto& given : matrix.rows) {
    const Index row = std::ssize(rows);
    auto& own = rows.emplace_back();
    auto& levels = all_levels.emplace_back();
    for (const auto& [column, value] : given) own[column] += value;
    if (own.contains(row) || options.least_pivot > 0) own[row] *= 1 + options.shift;
    double floor = 0;
    for (const auto& [column, value] : own) {
      levels[column] = 0;
      floor = std::max(floor, options.least_pivot * abs(value));
    }
    for (auto by = levels.begin(); options.fill_level > 0 && by != levels.lower_bound(row); ++by) {
      const auto& other = all_levels[by->first];
      for (auto from = other.upper_bound(by->first); from != other.end(); ++from) {
        const int level = by->second + from->second + 1;
        if (level > options.fill_level) continue;
        int& least = levels.try_emplace(from->first, level).first->second;
        least = std::min(least, level);
        own.try_emplace(from->first);
      }
    }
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
    if (Complex& pivot = own.at(row); abs(pivot) < floor)
      pivot = pivot == 0 ? Complex(floor) : pivot / abs(pivot) * floor;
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
  Factored(Form form, const Sparse& matrix, const IluOptions& options = {})
      : plan(solver_in(form).factor(Exec(), lower_sparse(matrix), options,
                                    {lower_sparse(factors), [&](Index entries) {
                                       const Index size = matrix.row_count();
                                       factors = detail::allocate_csr<Sparse>("test", Exec(), size,
                                                                              size, entries);
                                       return lower_sparse(factors);
                                     }})) {}

  Sparse factors;
  detail::ilu::LuPlan plan;
};

template <class Sparse>
void expect_serial_factors(Form form, Rows rows, const IluOptions& options = {}) {
  using Value = typename Sparse::value_type;
  const double tolerance = 200 * std::numeric_limits<detail::RealOf<Value>>::epsilon();
  const auto matrix = rows.as<Sparse>();
  Factored lu(form, matrix, options);
  const auto& transposed =
      solver_in(form).triangles(Exec(), lu.plan, Operation::conjugate_transpose);
  expect_close(Rows::of(lu.factors), serial_factors(rows, options), tolerance);
  const auto first_values = to_vector(lu.factors.values());

  for (std::size_t row = 0; row < rows.rows.size(); row += 2) {
    for (auto& entry : rows.rows[row]) entry.value *= -1.5;
  }
  const auto changed = rows.as<Sparse>();
  solver_in(form).factor_again(Exec(), lu.plan, lower_sparse(changed));
  expect_close(Rows::of(lu.factors), serial_factors(rows, options), tolerance);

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

  solver_in(form).solve(Exec(), "test", {transposed.data(), 1}, detail::lower(b),
                        detail::lower(between));
  solver_in(form).solve(Exec(), "test", transposed, detail::lower(b), detail::lower(x));
  constexpr auto operation = Operation::conjugate_transpose;
  EXPECT_LT(backward_error(lower_sparse(lu.factors), {Triangle::upper, Diagonal::stored, operation},
                           detail::lower(b), detail::lower(between)),
            tolerance);
  EXPECT_LT(backward_error(lower_sparse(lu.factors), {Triangle::lower, Diagonal::unit, operation},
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

TEST_P(LuForms, FillInShiftAndRaisePivots) {
  const bool is_slow = GetParam() != Form::native;
  for (Index seed = 0; seed < (is_slow ? 4 : 48); ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Sparse>(const Sparse&) {
      constexpr bool is_complex = detail::is_complex<typename Sparse::value_type>;
      Random random(seed, 1);
      const Index size = 1 + random.below(is_slow ? 20 : 90);
      Rows rows =
          made_dominant(Rows::random(random, size, size, 4, 12, is_complex), random, is_complex);
      const IluOptions options{one_of(random, {0, 1, 2, 3, INT32_MAX}), one_of(random, {0.0, 0.25}),
                               is_slow || random.below(2) == 0 ? 0.9 : 0};
      for (Index row = 0; options.least_pivot > 0 && row < size; row += 3) {
        auto& entries = rows.rows[row];
        const auto is_off = [row](const auto& entry) { return entry.column != row; };
        if (std::ranges::count_if(entries, is_off) != 1) continue;
        std::erase_if(entries, std::not_fn(is_off));
        entries[0].value = 2;
      }
      expect_serial_factors<Sparse>(GetParam(), rows, options);
    });
  }
}

TEST_P(LuForms, FactorManyIndependentBlocks) {
  for (Index seed = 0; seed < 3; ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(3 * seed, [&]<class Sparse>(const Sparse&) {
      Random random(seed);
      const Index width = seed == 0 ? 3 : seed == 1 ? 8 : on_host ? 40 : 80;
      const Index size = width * (GetParam() == Form::native && !on_host ? 100 : 2);
      Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
      for (Index i = 0; i < size * width; ++i) {
        if (random.below(5) > 0)
          rows.rows[i / width].push_back(
              {i / width / width * width + i % width, 2 * random.signed_fraction()});
      }
      expect_serial_factors<Sparse>(GetParam(), made_dominant(rows, random, false),
                                    {.least_pivot = seed == 1 ? 1.0 : 0});
    });
  }
}

TEST(IncompleteLu, CountsTheRowsOfEachLevel) {
  EXPECT_THAT(IncompleteLu(Exec(), generated("stencil5:4").as<Matrix>()).level_sizes(Exec()),
              testing::ElementsAre(1, 2, 3, 4, 3, 2, 1));
  EXPECT_THAT(IncompleteLu(Exec(), generated("blocks:5000:3").as<Matrix>()).level_sizes(Exec()),
              testing::ElementsAre(5000, 5000, 5000));
  EXPECT_THAT(IncompleteLu(Exec(), Rows{0, {}}.as<Matrix>()).level_sizes(Exec()),
              testing::IsEmpty());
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

/// Solves with the factors of a matrix whose zeros are not stored.
std::vector<double> solution(const std::vector<std::vector<double>>& dense,
                             const std::vector<double>& b, const IluOptions& options,
                             Operation operation = Operation::none) {
  Rows rows{std::ssize(b), {}};
  for (const auto& given : dense) {
    auto& row = rows.rows.emplace_back();
    for (Index j = 0; j < rows.column_count; ++j) {
      if (given[j] != 0) row.push_back({j, given[j]});
    }
  }
  const auto x = to_device(b);
  IncompleteLu(Exec(), rows.as<Matrix>(), options).solve(Exec(), x, x, operation);
  return to_vector(x);
}

TEST(IncompleteLu, SolvesWhatLevelZeroCannot) {
  const auto ones = [](double tolerance) {
    return testing::Each(testing::DoubleNear(1, tolerance));
  };
  EXPECT_THAT(solution({{4, 1, 1}, {1, 4, 0}, {1, 0, 4}}, {6, 5, 5}, {.fill_level = 1}),
              ones(1e-15));
  EXPECT_THAT(solution({{2, 1}, {1, 0}}, {3, 1}, {.least_pivot = 1e-10}), ones(0));
  EXPECT_THAT(solution({{2, 1}, {1, 0}}, {3, 1}, {.fill_level = 1}), ones(0));
  EXPECT_THROW(solution({{2, 1}, {1, 0}}, {3, 1}, {}), SingularError);
  EXPECT_THAT(solution({{1, 1, 0}, {1, 1, 1}, {0, 1, 1}}, {2, 3, 2}, {.least_pivot = 1e-8}),
              ones(1e-7));
  EXPECT_THAT(solution({{2, 1}, {4, 5}}, {6, 6}, {}, Operation::transpose), ones(0));
  EXPECT_THAT(solution({{2, 1}, {0, 4}}, {4, 6}, {.shift = 0.5}), ones(0));
  EXPECT_THROW(solution({{1, 1}, {0, 0}}, {1, 1}, {2, 0, 0.1}), SingularError);
  EXPECT_THROW(solution({{0}}, {1}, {.fill_level = 1}), SingularError);
  EXPECT_THAT(solution({}, {}, {1, 1, 1}, Operation::transpose), testing::IsEmpty());
}

TEST(IncompleteLu, ReportsThePivotsOfItsPresentFactors) {
  const auto matrix = [](double middle, double last = 1) {
    return Rows{3, {{{0, 1}, {1, 1}}, {{0, 1}, {1, middle}, {2, 1}}, {{1, 1}, {2, last}}}}
        .as<Matrix>();
  };
  IncompleteLu ilu(Exec(), matrix(1), {.least_pivot = 1e-8});
  EXPECT_THAT(ilu.pivots(Exec()), testing::FieldsAre(1e-8, 1, 1, 1));
  EXPECT_THROW(ilu.update_values(Exec(), matrix(3, HUGE_VAL)), SingularError);
  EXPECT_THAT(ilu.pivots(Exec()), testing::FieldsAre(1e-8, 1, 1, 1));
  ilu.update_values(Exec(), unchecked(matrix(3)));
  EXPECT_THAT(ilu.pivots(Exec()), testing::FieldsAre(0.5, 2, 0, 0));
  ilu.update_values(Exec(), matrix(1 - 1e-12));
  EXPECT_THAT(ilu.pivots(Exec()), testing::FieldsAre(1e-8, 1, 1, 1));
  EXPECT_EQ(to_vector(ilu.factors().values())[3], -1e-8);
}

TEST(IncompleteLu, RefusesBadOptionsAndFillThatDoesNotFit) {
  const auto refusal = [](const Rows& rows, const IluOptions& options) {
    return message_of<Error>([&] { IncompleteLu(Exec(), rows.as<Matrix>(), options); });
  };
  EXPECT_THAT(refusal({}, {.fill_level = -1}), HasSubstr("fill_level is -1"));
  EXPECT_THAT(refusal({}, {.shift = HUGE_VAL}), HasSubstr("shift is inf"));
  EXPECT_THAT(refusal({}, {.least_pivot = 2}), HasSubstr("least_pivot is 2"));

  // A full first row and column fill everything.
  const auto arrow = [](Index size) {
    Rows rows{size, {{{0, 4}}}};
    for (Index i = 1; i < size; ++i) {
      rows.rows[0].push_back({i, 1});
      rows.rows.push_back({{0, 1}, {i, 4}});
    }
    return rows;
  };
  EXPECT_THAT(refusal(arrow(46'342), {.fill_level = 1}), HasSubstr("has 2147488281 entries"));
  const ScopedVariable limit("LONGSTRIDE_MAX_MEMORY", "100M");
  EXPECT_THAT(refusal(arrow(3000), {.fill_level = 1}), HasSubstr("IncompleteLu's fill"));
}

TEST(IncompleteLu, AnalysesAMatrixWithoutValues) {
  const auto pattern_of = [](const Matrix& m) {
    return Matrix(m.row_count(), m.column_count(), m.offsets(), m.columns(), {});
  };
  const auto matrix = [](double corner) {
    return Rows{3, {{{2, 1}, {0, 2}}, {{0, 4}, {1, 1}}, {{1, 3}, {2, corner}}}}.as<Matrix>();
  };
  const auto solved = [](const IncompleteLu<Matrix>& ilu, Operation operation) {
    const auto x = to_device<double>({1, 2, 3});
    ilu.solve(Exec(), x, x, operation);
    return to_vector(x);
  };
  for (const IluOptions& options : {IluOptions{}, IluOptions{1, 0.5, 1e-3}}) {
    IncompleteLu ilu(Exec(), pattern_of(matrix(1)), options);
    EXPECT_THAT(ilu.level_sizes(Exec()), ElementsAre(1, 1, 1));
    EXPECT_THAT(to_vector(ilu.factors().values()), testing::Each(0));
    EXPECT_THROW(ilu.update_values(Exec(), pattern_of(matrix(1))), StructureError);
    EXPECT_THAT(message_of<Error>([&] { solved(ilu, Operation::none); }), HasSubstr("no values"));
    EXPECT_THAT(message_of<Error>([&] { std::ignore = ilu.pivots(Exec()); }),
                HasSubstr("no values"));
    for (const double corner : {5.0, 7.0}) {
      ilu.update_values(Exec(), matrix(corner));
      const IncompleteLu direct(Exec(), matrix(corner), options);
      EXPECT_EQ(Rows::of(ilu.factors()), Rows::of(direct.factors()));
      for (const Operation operation : {Operation::none, Operation::transpose})
        EXPECT_EQ(solved(ilu, operation), solved(direct, operation));
    }
  }
  const auto hollow = Rows{2, {{{0, 1}}, {{0, 1}}}}.as<Matrix>();
  EXPECT_THAT(message_of<SingularError>([&] { IncompleteLu(Exec(), pattern_of(hollow)); }),
              HasSubstr("row 1 (counted from 0): its diagonal entry is missing"));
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
