#include <longstride/base/divide.hpp>
#include <longstride/fill.hpp>
#include <longstride/spgemm.hpp>
#include <longstride/triangular_solver.hpp>
#include "checks/memory_meter.hpp"
#include "support/instances.hpp"
#include "support/recorder.hpp"
#include "support/sparse.hpp"
#include "triangular/forms.hpp"

// Values at the ends of their range, duplicates that cancel, shared arrays and very long rows.
namespace longstride::tests {
namespace {

using detail::lower_sparse;
using Matrix = CsrMatrix<double>;

class TriangularExtremes : public testing::TestWithParam<Form> {
 protected:
  template <class Stored, class Value = Stored>
  std::vector<Value> solve(const Rows& rows, const std::vector<Value>& b,
                           const TriangularOptions& options = {}) {
    const auto matrix = rows.as<CsrMatrix<Stored>>();
    auto plan = solver_in(GetParam()).analyse(Exec(), lower_sparse(matrix), options);
    const auto x = to_device(b);
    const Index size = rows.column_count;
    const auto array = detail::lower(strided(x.data(), size, 1, std::ssize(b) / size, size));
    solver_in(GetParam()).solve(Exec(), "test", {&plan, 1}, array, array);
    return to_vector(x);
  }

  template <class Real>
  void expect_quotients(Real huge) {
    using Z = Kokkos::complex<Real>;
    const Real tiny = std::numeric_limits<Real>::denorm_min();
    const Real infinity = std::numeric_limits<Real>::infinity();
    const std::array<Z, 3> cases[] = {
        {Z(huge, huge), Z(huge, huge), Z(1)},    {Z(5), Z(infinity), Z(0)},
        {Z(5, 1), Z(-infinity, infinity), Z(0)}, {Z(huge, huge), Z(1, -1), Z(0, huge)},
        {Z(huge, 1), Z(0, 1), Z(1, -huge)},      {Z(5 * tiny), Z(tiny, 2 * tiny), Z(1, -2)}};
    for (const auto& [b, diagonal, x] : cases) {
      EXPECT_THAT(solve<Z>({1, {{{0, Complex(diagonal)}}}}, {b}), ElementsAre(x)) << b << diagonal;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, TriangularExtremes, testing::ValuesIn(all_forms()),
                         [](const auto& form) { return name_of(form.param); });

TEST_P(TriangularExtremes, DivideByAnyComplexNumber) {
  expect_quotients(1e308);
  expect_quotients(3e38F);
}

TEST_P(TriangularExtremes, SumDuplicatesBeforeUsingThem) {
  const Rows cancelling{2, {{{0, 1}}, {{0, 1e20}, {1, 1}, {0, -1e20}}}};
  EXPECT_THAT(solve<double>(cancelling, {1, 3}), ElementsAre(1, 3));
  EXPECT_THAT(solve<double>(cancelling, {1, 3}, {.diagonal = Diagonal::unit}), ElementsAre(1, 3));
  EXPECT_THAT(solve<double>(cancelling, {3, 1}, {.operation = Operation::transpose}),
              ElementsAre(3, 1));
  EXPECT_THAT(solve<double>({2, {{{0, 1}}, {{0, 2}, {1, 1}, {0, -1}}}}, {HUGE_VAL, 3}),
              ElementsAre(HUGE_VAL, -HUGE_VAL));

  // A long row is sorted in another way.
  Rows rows{100, std::vector<std::vector<Rows::Entry>>(100)};
  for (Index i = 99; i >= 0; --i) rows.rows[99].push_back({i, i == 50 ? 1e20 : 1});
  rows.rows[99].push_back({50, -1e20});
  EXPECT_EQ(solve<double>(rows, std::vector(100, 1.0), {.diagonal = Diagonal::unit})[99], -97);
}

TEST_P(TriangularExtremes, TakeDoubleVectorsForFloatFactors) {
  const double third = 1.0 / 3;
  const Rows rows{2, {{{0, 3}}, {{0, 0.5}, {1, 1}}}};
  EXPECT_THAT(solve<float>(rows, std::vector{1.0, 0.0}), ElementsAre(third, -third / 2));
  EXPECT_THAT(solve<float>(rows, std::vector{1.0, 0.0, 0.0, 1e300, 3.0, 1.0}),
              ElementsAre(third, -third / 2, 0, 1e300, 1, 0.5));
  EXPECT_THAT(solve<Kokkos::complex<float>>(rows, std::vector<Complex>{{0, 1}, {1, 0}}),
              ElementsAre(Complex(0, third), Complex(1, -third / 2)));
}

template <class Real>
void expect_accurate_quotients() {
  using Limits = std::numeric_limits<Real>;
  using Exact = std::complex<long double>;
  Random random(0);
  const auto any = [&random] {
    const int exponent = one_of<int>(
        random, {Limits::min_exponent - 15, Limits::min_exponent + 40, 15, Limits::max_exponent});
    const auto part = [&] {
      return static_cast<Real>(std::ldexp(0.999 * random.signed_fraction(),
                                          exponent - static_cast<int>(random.below(4))));
    };
    return Kokkos::complex<Real>{part(), part()};
  };
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto x = any();
    const auto y = any();
    const Exact exact = Exact(x.real(), x.imag()) / Exact(y.real(), y.imag());
    if (!(std::abs(exact) < Limits::max())) continue;
    const auto found = detail::divide(x, y);
    ASSERT_LE(std::abs(Exact(found.real(), found.imag()) - exact),
              3 * Limits::epsilon() * std::abs(exact) + 2 * Limits::denorm_min())
        << x << y;
  }
}

TEST(Triangular, DividesAccuratelyOverTheWholeRange) {
  expect_accurate_quotients<float>();
  expect_accurate_quotients<double>();
}

TEST(Triangular, SumsDuplicatesAgainForNewValuesWithoutAllocating) {
  const auto lower = [](double other) {
    return Rows{2, {{{0, 1}}, {{0, 1e20}, {1, 1}, {0, other}, {1, 1}}}}.as<CsrMatrix<float>>();
  };
  TriangularSolver solver(Exec(), lower(7));
  const auto cancelling = lower(-1e20);
  EXPECT_EQ(measure_memory([&] { solver.update_values(Exec(), cancelling); }).allocations, 0);
  const auto x = to_device<double>({1, 3});
  solver.solve(Exec(), x, x);
  EXPECT_THAT(to_vector(x), ElementsAre(1, 1.5));
}

TEST(Spgemm, SumsDuplicatesBeforeMultiplying) {
  for (const Index length : {2, 300}) {
    for (const bool is_sorted : {true, false}) {
      Rows wide{length, {{}, {}}};
      Rows tall{1, std::vector<std::vector<Rows::Entry>>(length, {{0, 1}})};
      for (Index i = 0; i < length - 1; ++i) wide.rows[1].push_back({i, 1});
      wide.rows[1].insert(is_sorted ? wide.rows[1].end() : wide.rows[1].begin(),
                          {length - 1, 1e20});
      wide.rows[1].push_back({length - 1, -1e20});
      const auto sum = static_cast<double>(length - 1);
      EXPECT_EQ(Rows::of(spgemm(Exec(), wide.as<Matrix>(), tall.as<Matrix>())),
                (Rows{1, {{}, {{0, sum}}}}));

      wide.rows[0] = {{length - 1, 3}};
      const Matrix a = Rows{2, {{{0, 1}, {1, 1}}}}.as<Matrix>();
      const Matrix b = wide.as<Matrix>();
      const SpgemmPlan plan(Exec(), a, b);
      const Matrix c = plan.multiply(Exec(), a, b);
      fill(Exec(), c.values(), 0);
      const auto allocations = [&] {
        const Recorder recorder;
        plan.multiply(Exec(), a, b, c);
        return recorder.allocations;
      }();
      // A device checks three patterns at once, which may be more than the pool has served.
      EXPECT_THAT(allocations, testing::Each(testing::AnyOf("longstride::sparse::inspect",
                                                            "longstride::result")));
      EXPECT_EQ(to_vector(c.values()).back(), 3);
    }
  }
  const Matrix square = Rows{2, {{{0, 1e20}, {1, 1}, {0, -1e20}}, {{0, 3}}}}.as<Matrix>();
  EXPECT_EQ(Rows::of(spgemm(Exec(), square, square)),
            (Rows{2, {{{0, 3}, {1, 0}}, {{0, 0}, {1, 3}}}}));
}

TEST(Spgemm, LooksForDuplicatesOnlyInUnsortedFactors) {
  const auto steps = [](const Rows& rows) {
    const Matrix matrix = rows.as<Matrix>();
    const Recorder recorder;
    spgemm(Exec(), matrix, matrix);
    return std::pair(std::ranges::count(recorder.kernels, "longstride::sparse::duplicates"),
                     std::ranges::count(recorder.allocations, "longstride::sparse::duplicates"));
  };
  EXPECT_THAT(steps({4, {{{0, 1}, {3, 1}}, {}, {{3, 1}}, {{0, 1}, {1, 1}}}}), testing::Pair(0, 0));
  EXPECT_THAT(steps({4, {{{3, 1}, {0, 1}}, {}, {{3, 1}}, {{0, 1}, {1, 1}}}}), testing::Pair(1, 0));
}

TEST(Spgemm, NeverChangesAFactorThatSharesItsColumnsWithC) {
  const Rows scaling{2, {{{0, 2}}, {{1, 3}}}};
  const auto product = [](const Rows& left, const Rows& right) {
    const Matrix a = left.as<Matrix>();
    const Matrix b = right.as<Matrix>();
    const Matrix c(1, 2, a.offsets(), a.columns(),
                   to_device(std::vector(left.rows[0].size(), -1.0)));
    const std::string refusal =
        message_of<OverlapError>([&] { SpgemmPlan(Exec(), a, b).multiply(Exec(), a, b, c); });
    EXPECT_EQ(Rows::of(a), left);
    EXPECT_EQ(refusal == "no error", to_vector(c.values())[0] != -1) << refusal;
    return to_vector(c.values());
  };
  EXPECT_THAT(product({2, {{{0, 5}, {1, 7}}}}, scaling), ElementsAre(10, 21));
  EXPECT_THAT(product({2, {{{1, 7}, {0, 5}}}}, scaling), ElementsAre(-1, -1));
  EXPECT_THAT(product({2, {{{0, 5}}}}, {2, {{{1, 1}}, {{0, 1}}}}), ElementsAre(-1));
}

template <class T>
using OnHost = Kokkos::View<T*, Kokkos::HostSpace>;
using HostMatrix = CsrMatrix<double, int, Index, Kokkos::HostSpace>;

/// Each row has `length` entries, with the columns column_of(entry) and the values 1, 2, 3, ...
template <class Column>
HostMatrix host_matrix(Index rows, Index columns, Index length, const Column& column_of) {
  const HostMatrix matrix(rows, columns, OnHost<Index>("offsets", rows + 1),
                          OnHost<int>("columns", rows * length),
                          OnHost<double>("values", rows * length));
  for (Index row = 0; row <= rows; ++row) matrix.offsets()(row) = row * length;
  int* indices = matrix.columns().data();
  double* values = matrix.values().data();
  for (Index i = 0; i < rows * length; ++i) {
    indices[i] = static_cast<int>(column_of(i));
    values[i] = static_cast<double>(i + 1);
  }
  return matrix;
}

bool same_entries(const HostMatrix& a, const HostMatrix& b) {
  const auto same = [](const auto& x, const auto& y) {
    return std::equal(x.data(), x.data() + x.size(), y.data(), y.data() + y.size());
  };
  return same(a.columns(), b.columns()) && same(a.values(), b.values());
}

TEST(Spgemm, RepeatsBitForBitOnAnyNumberOfHostThreads) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Random random(0);
  const auto a = host_matrix(300, 300, 40, [&](Index) { return random.below(300); });
  for (Index i = 0; i < std::ssize(a.values()); ++i) a.values()(i) = random.signed_fraction();
  EXPECT_TRUE(same_entries(spgemm(Host(), a, a), spgemm(instances<Host>(1)[0], a, a)));
}

TEST(Spgemm, KeepsItsMemoryBoundForAVeryLongRow) {
  if (!on_host) GTEST_SKIP() << "the meter sees only the default memory space";
  constexpr Index length = 5'000'000;
  const auto one = host_matrix(1, 1, 1, [](Index) { return 0; });
  const auto row = host_matrix(1, 10 * length, length, [](Index i) { return 10 * i; });
  HostMatrix c;
  const MemoryUse use =
      measure_memory([&] { c = spgemm(Kokkos::DefaultHostExecutionSpace(), one, row); });
  EXPECT_TRUE(same_entries(c, row));
  EXPECT_LE(use.peak_bytes - 12 * length, 12 * length / 4 + (Index{256} << 20));
}

}  // namespace
}  // namespace longstride::tests
