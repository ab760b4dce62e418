#include <longstride/fill.hpp>
#include <longstride/matrix_market.hpp>
#include <longstride/triangular/analysis/host/stretches.hpp>
#include <longstride/triangular/analysis/team/levels.hpp>
#include <longstride/triangular_solver.hpp>
#include "checks/memory_meter.hpp"
#include "checks/residuals.hpp"
#include "generators/generators.hpp"
#include "support/placement.hpp"
#include "support/sparse.hpp"
#include "triangular/forms.hpp"

// Every option, judged by backward error.
namespace longstride::tests {
namespace {

using detail::lower_sparse;

TriangularOptions options_number(Index which) {
  return {static_cast<Triangle>(which % 2), static_cast<Diagonal>(which / 2 % 2),
          static_cast<Operation>(which / 4 % 3)};
}

/// Small entries off the diagonal, and two large ones on it.
Rows random_system(Random& random, Index size, bool is_complex) {
  Rows matrix =
      Rows::random(random, size, size, one_of<Index>(random, {2, 8, 40}), 500, is_complex);
  const bool is_chained = random.below(3) == 0;
  for (Index row = 0; row < size; ++row) {
    auto& entries = matrix.rows[row];
    if (is_chained)
      entries.insert(entries.end(), {{(row + 1) % size, 3}, {(row + size - 1) % size, -3}});
    for (auto& entry : entries) entry.value /= 3.0 * static_cast<double>(entries.size());
    entries.insert(entries.begin() + random.below(std::ssize(entries) + 1), 2,
                   {row, {1.5, is_complex ? 0.5 : 0}});
  }
  return matrix;
}

template <class Value>
void expect_solution(Form form, Random& random, const detail::Csr& matrix,
                     const TriangularOptions& options, Index columns) {
  const std::vector<Index> extents{matrix.row_count, columns};
  const Placement in = Placement::random(random, extents);
  const bool in_place = random.below(4) == 0;
  const Placement out = in_place ? in : Placement::random(random, extents);
  std::vector<Value> given(in.cell_count());
  for (Value& value : given)
    value = detail::from_parts<Value>({random.signed_fraction(), random.signed_fraction()});
  const auto b = to_device(given);
  const std::vector<Value> before =
      in_place ? given : std::vector<Value>(out.cell_count(), Value(-7));

  auto plan = solver_in(form).analyse(Exec(), matrix, options);
  const auto solve = [&] {
    auto x = to_device(before);
    solver_in(form).solve(Exec(), "test", {&plan, 1},
                          in.array_at((in_place ? x : b).data(), sizeof(Value)),
                          out.array_at(x.data(), sizeof(Value)));
    return x;
  };
  const auto error_of = [&](const Vector<Value>& x) {
    return backward_error(matrix, options, in.array_at(b.data(), sizeof(Value)),
                          out.array_at(x.data(), sizeof(Value)));
  };
  const double tolerance = 200 * std::numeric_limits<detail::RealOf<Value>>::epsilon();
  const auto x = solve();
  ASSERT_LT(error_of(x), tolerance);

  auto found = to_vector(x);
  if (form == Form::native) plan = solver_in(form).analyse(Exec(), matrix, options);
  plan.schedule.cached_bytes = 0;  // Now x is written as a large one is.
  ASSERT_TRUE(same_bits(to_vector(solve()), found)) << "the result does not repeat";
  if (columns == 1 || random.below(2) == 0) {
    TriangularOptions sharing = options;
    sharing.values = Values::shared;
    plan = solver_in(form).analyse(Exec(), matrix, sharing);
    ASSERT_TRUE(same_bits(to_vector(solve()), found)) << "shared values give another result";
  }
  if (plan.schedule.is_narrow && random.below(3) == 0) {
    plan.schedule.is_narrow = false;  // And now with the indices of a huge matrix.
    ASSERT_LT(error_of(solve()), tolerance);
  }
  for (Index i = 0; i < out.size(); ++i) found[out.cell(i)] = before[out.cell(i)];
  ASSERT_TRUE(same_bits(found, before)) << "a cell outside x was written";
}

class TriangularForms : public testing::TestWithParam<Form> {};
INSTANTIATE_TEST_SUITE_P(, TriangularForms, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(TriangularForms, SolveRandomSystems) {
  const bool is_slow = GetParam() != Form::native;
  for (Index seed = 0; seed < (is_slow ? 24 : 96); ++seed) {
    SCOPED_TRACE(seed);
    with_matrix_type(seed, [&]<class Matrix>(const Matrix&) {
      using Value = typename Matrix::value_type;
      Random random(seed);
      const auto columns = one_of<Index>(random, {1, 1, 1, 2, 7, 32, 33, 100});
      const Index size =
          1 + random.below(is_slow ? (columns > 2 ? 24 : 400)
                                   : one_of<Index>(random, {10, 300, columns > 7 ? 500 : 3000}));
      const auto matrix =
          random_system(random, size, detail::is_complex<Value>).template as<Matrix>();
      expect_solution<Value>(GetParam(), random, lower_sparse(matrix),
                             options_number(is_slow ? seed / 2 : seed / 4), columns);
    });
  }
}

TEST_P(TriangularForms, SolveWideLevelsBetweenNarrowOnes) {
  Random random(0);
  Rows rows{0, {}};
  Index level_start = 0;
  for (const Index width : {3, 1, 2500, 2000, 2, 40, 1, 1700}) {
    for (Index i = 0; i < width; ++i) {
      auto& row = rows.rows.emplace_back();
      row.push_back({rows.column_count++, 2});
      const Index length = level_start == 0 ? 0 : width == 2 ? 700 : 1 + i % 500 / 499 * 9;
      for (Index e = 0; e < length; ++e) {
        row.push_back({e == 0 ? level_start - 1 : random.below(level_start),
                       0.5 / static_cast<double>(length)});
      }
    }
    level_start += width;
  }
  const auto matrix = rows.as<CsrMatrix<double>>();
  EXPECT_EQ(solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {}).level_count, 8);
  for (const Index columns : {1, 3})
    expect_solution<double>(GetParam(), random, lower_sparse(matrix), {}, columns);
}

/// A generated pattern with small values off the diagonal, in all four types.
void expect_pattern_solved(Form form, const char* name, Index seed) {
  SCOPED_TRACE(name);
  const PretendThreads host(1);
  const auto pattern = generators::with_dominant_diagonal(host, generators::generate(host, name));
  Random random(seed);
  with_matrix_type(seed, [&]<class Matrix>(const Matrix&) {
    const auto matrix = detail::matrix_io::from_host<Matrix>("test", Exec(), pattern);
    for (const Index columns : {1, 5}) {
      expect_solution<typename Matrix::value_type>(
          form, random, lower_sparse(matrix), options_number((seed + columns / 2) % 2), columns);
    }
  });
}

TEST_P(TriangularForms, LaunchEachOfAFewVeryWideLevels) {
  const char* name =
      GetParam() != Form::native || checks::on_host ? "redblack5:76" : "redblack5:1300";
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<double>>(
      "test", Exec(), generators::generate(PretendThreads(1), name));
  const bool is_on_teams = GetParam() != Form::native || !checks::on_host;
  EXPECT_EQ(
      solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {}).schedule.wavefronts.size(),
      is_on_teams ? 2 : 0);
  expect_pattern_solved(GetParam(), name, 1);
}

TEST_P(TriangularForms, SolveDenseBlocksAndChains) {
  Index seed = 0;
  for (const char* name :
       {"blocks:9:11", "chains:7:45", "band:70:20", "nodes:3:3", "cholesky:9", "dense:40"})
    expect_pattern_solved(GetParam(), name, seed++);
}

TEST_P(TriangularForms, ShareVeryLongRows) {
  // So many entries that the search for levels reads them apart, in rows that are cut into pieces.
  constexpr Index size = 1400;
  Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
  for (Index row = 0; row < size; ++row) {
    const bool is_long = row >= 1350 && row < 1375;
    for (Index column = is_long ? row % 3 : row % 100 == 99 ? row - 1 : row; column < row; ++column)
      rows.rows[row].push_back({column, 0.5 / size});
    rows.rows[row].push_back({row, 2});
  }
  const auto matrix = rows.as<CsrMatrix<double>>();
  const auto plan = solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {});
  EXPECT_EQ(plan.level_count, 27);
  Random random(0);
  expect_solution<double>(GetParam(), random, lower_sparse(matrix), {}, 1);
  expect_pattern_solved(GetParam(), "arrow:1100", 0);
  expect_pattern_solved(GetParam(), "arrow:1537", 1);
}

TEST_P(TriangularForms, ServeChangingNumbersOfColumns) {
  const PretendThreads host(1);
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<double>>(
      "test", Exec(),
      generators::with_dominant_diagonal(host, generators::generate(host, "dense:37")));
  auto plan = solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {});
  Random random(0);
  for (const Index columns : {2, 16, 1, 3, 9, 2}) {
    std::vector<double> given(37 * columns);
    for (double& value : given) value = random.signed_fraction();
    const auto cells = to_device(given);
    const auto solved = make_vector<double>(37 * columns);
    const auto b = detail::lower(strided(cells.data(), 37, 1, columns, 37));
    const auto x = detail::lower(strided(solved.data(), 37, 1, columns, 37));
    solver_in(GetParam()).solve(Exec(), "test", {&plan, 1}, b, x);
    EXPECT_LT(backward_error(lower_sparse(matrix), {}, b, x), 1e-14) << columns << " columns";
  }
}

TEST_P(TriangularForms, SolveAgainAfterAnyLaunchHasFailed) {
  if (GetParam() == Form::native) GTEST_SKIP() << "only emulated launches can be made to fail";
  constexpr Index size = 900;
  const PretendThreads host(1);
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<double>>(
      "test", Exec(),
      generators::with_dominant_diagonal(host, generators::generate(host, "stencil5:30")));
  const auto plan = solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {});
  const auto cells = to_device(std::vector<double>(4 * size, 1));
  for (const Index columns : {1, 2}) {
    const auto b = detail::lower(strided(cells.data(), size, 1, columns, size));
    const auto x = detail::lower(strided(cells.data() + 2 * size, size, 1, columns, size));
    const auto solve = [&] { solver_in(GetParam()).solve(Exec(), "test", {&plan, 1}, b, x); };
    for (const int failing : {1, 2}) {
      launches_until_failure = failing;
      const bool has_failed = message_of<std::runtime_error>(solve) != "no error";
      EXPECT_TRUE(has_failed || (failing > 1 && GetParam() != Form::lanes_32));
      launches_until_failure = 0;
      fill(Exec(), Vector<double>(cells.data() + 2 * size, 2 * size), 0);
      solve();
      EXPECT_LT(backward_error(lower_sparse(matrix), {}, b, x), 1e-14);
    }
  }
}

TEST_P(TriangularForms, CountLevels) {
  for (const auto& [name, levels] : {std::pair("stencil5:20", 39),
                                     {"stencil7:7", 19},
                                     {"chain:300", 300},
                                     {"uniform:1:1", 1},
                                     {"stencil5:70", 139},
                                     {"dense:150", 150},
                                     {"blocks:20:13", 13}}) {
    const auto host = generators::generate(PretendThreads(1), name);
    const auto matrix = detail::matrix_io::from_host<CsrMatrix<double>>("test", Exec(), host);
    EXPECT_EQ(solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {}).level_count, levels)
        << name;
  }
}

TEST_P(TriangularForms, CountTheLevelsOfRunsWithGaps) {
  for (Index seed = 0; seed < 8; ++seed) {
    Random random(seed);
    constexpr Index size = 700;
    Rows rows{size, std::vector<std::vector<Rows::Entry>>(size)};
    std::vector<Index> levels(size, 1);
    for (Index row = 0; row < size; ++row) {
      const Index first = random.below(row + 1);
      const Index end = first + random.below(100);
      for (Index column = first; column < row; ++column) {
        const bool is_needed = column == row - 1 ? random.below(2 << seed / 2) > 0
                                                 : column < end && random.below(40) > 0;
        if (!is_needed) continue;
        rows.rows[row].push_back({column, 1});
        levels[row] = std::max(levels[row], levels[column] + 1);
      }
      rows.rows[row].push_back({row, 1});
    }
    const auto matrix = rows.as<CsrMatrix<double>>();
    EXPECT_EQ(solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {}).level_count,
              std::ranges::max(levels))
        << seed;
  }
}

template <class Team>
void expect_levels_without_patience(std::type_identity<Team>) {
  constexpr Index size = 1000;
  auto chain = generators::generate(PretendThreads(1), "chain:1000");
  const detail::triangular::TriangleRows rows{detail::IndexArray::of(chain.offsets.data()),
                                              detail::IndexArray::of(chain.columns.get()), size,
                                              false, true};
  constexpr Index counter_words = detail::triangular::counter_bytes / sizeof(Index);
  std::vector<Index> words(counter_words + size);
  std::vector<Index> terms(size);
  std::vector<std::uint8_t> bytes(2 * size);
  const detail::triangular::StepShapes shapes{detail::IndexArray::of(&words[counter_words]),
                                              detail::IndexArray::of(terms.data()),
                                              bytes.data(),
                                              &bytes[size],
                                              size,
                                              Team::lanes_shift};
  detail::triangular::find_levels<Team>(Exec(), rows, 1, chain.entry_count(), shapes, words.data(),
                                        0);
  EXPECT_EQ(words[1] == 0, !Team::may_wait) << "whether a warp gave up";
  for (Index step = 0; step < size; ++step) ASSERT_EQ(shapes.levels[step], step);
}

TEST_P(TriangularForms, FindTheLevelsWithoutPatience) {
  if (GetParam() == Form::native) GTEST_SKIP() << "its arrays are on the host";
  with_emulated_team<void>(GetParam(), [](auto team) { expect_levels_without_patience(team); });
}

TEST_P(TriangularForms, PropagateEveryNaNAndInfinity) {
  const auto all_ones = detail::bit_cast<double>(~std::uint64_t{0});
  const Rows rows{
      5, {{{0, 1}}, {{0, 1}, {1, 1}}, {{2, 1}}, {{2, HUGE_VAL}, {3, 1}}, {{2, all_ones}, {4, 1}}}};
  const auto matrix = rows.as<CsrMatrix<double>>();
  auto plan =
      solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), {.diagonal = Diagonal::unit});
  for (const Index cached_bytes : {plan.schedule.cached_bytes, Index{0}}) {
    plan.schedule.cached_bytes = cached_bytes;
    const auto x = to_device<double>({all_ones, 1, 2, 1, 1});
    solver_in(GetParam()).solve(Exec(), "test", {&plan, 1}, detail::lower(x), detail::lower(x));
    EXPECT_THAT(to_vector(x),
                ElementsAre(testing::IsNan(), testing::IsNan(), 2, -HUGE_VAL, testing::IsNan()));
  }
}

/// Scales rows and columns so that a unit diagonal is dominant too.
void expect_every_option(const detail::HostCsr& original) {
  const auto host = generators::with_dominant_diagonal(PretendThreads(1), original);
  const std::span values(host.values.get(), host.entry_count() * host.parts);
  const double largest = std::ranges::max(values);
  for (double& value : values) value /= largest;
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<Complex>>("test", Exec(), host);
  // The largest matrices take every fifth option, which still has each choice.
  for (Index which = 0; which < 12; which += host.entry_count() > 200'000 ? 5 : 1) {
    Random random(which);
    expect_solution<Complex>(Form::native, random, lower_sparse(matrix), options_number(which),
                             1 + which % 2);
  }
}

TEST(Triangular, SolvesGeneratedMatrices) {
  for (const char* name : {"stencil5:200", "stencil27:20", "rmat:13", "uniform:50000:8",
                           "chain:3000", "cliques:2000"}) {
    SCOPED_TRACE(name);
    expect_every_option(generators::generate(PretendThreads(1), name));
  }
}

TEST(Triangular, SolvesRealMatrices) {
  LONGSTRIDE_NEEDS_DATA();
  for (const auto& file : std::filesystem::directory_iterator(data_folder() / "matrices")) {
    if (file.path().extension() != ".gz") continue;
    SCOPED_TRACE(file.path());
    const auto host = detail::matrix_io::read_matrix_file(PretendThreads(1), file.path(),
                                                          detail::ScalarType::complex128, {});
    if (host.row_count == host.column_count) expect_every_option(host);
  }
}

TEST(Triangular, TakesTheThreadsThatThePatternCanUse) {
  const auto threads_for = [](const char* name) {
    auto host = generators::generate(PretendThreads(1), name);
    const detail::triangular::TriangleRows rows{detail::IndexArray::of(host.offsets.data()),
                                                detail::IndexArray::of(host.columns.get()),
                                                host.row_count, false, true};
    std::vector<std::vector<Index>> room(4, std::vector<Index>(host.entry_count()));
    const auto array = [&](int which) { return detail::IndexArray::of(room[which].data()); };
    return detail::triangular::make_pipeline(PretendThreads(16), rows, array(0),
                                             {array(1), array(2), array(3)})
        .useful_threads;
  };
  EXPECT_EQ(threads_for("chain:100000"), 1);
  EXPECT_EQ(threads_for("stencil5:20"), 1);
  EXPECT_GE(threads_for("stencil7:80"), 8);
}

TEST(Triangular, KeepsAtMostTwiceTheTriangle) {
  const auto matrix = detail::matrix_io::from_host<CsrMatrix<float, int, int>>(
      "test", Exec(), generators::generate(PretendThreads(1), "stencil27:20"));
  TriangularSolver<CsrMatrix<float, int, int>> solver(Exec(), matrix);
  solver = {};
  const Index kept = measure_memory([&] { solver = TriangularSolver(Exec(), matrix); }).kept_bytes;
  const Index triangle_bytes = (matrix.entry_count() + matrix.row_count()) / 2 * 8;
  EXPECT_LE(kept, 2 * triangle_bytes + 32 * matrix.row_count());

  solver = {};
  const auto share = [&] { solver = TriangularSolver(Exec(), matrix, {.values = Values::shared}); };
  EXPECT_LT(measure_memory(share).kept_bytes, kept - triangle_bytes / 4);
}

}  // namespace
}  // namespace longstride::tests
