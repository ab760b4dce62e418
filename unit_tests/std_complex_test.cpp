#include <complex>

#include <longstride/longstride.hpp>
#include <longstride/matrix_market.hpp>
#include "support/testing.hpp"

namespace longstride::tests {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Z = std::complex<double>;
using Matrix = CsrMatrix<Z, int, int, Kokkos::HostSpace>;
template <class T>
using OnHost = Kokkos::View<T*, Kokkos::HostSpace>;
constexpr Z i(0, 1);

/// Values at an address that a Kokkos::complex could not have.
struct alignas(16) Misaligned {
  double padding = 0;
  std::array<Z, 4> values;

  Misaligned(Z a, Z b, Z c, Z d) : values{a, b, c, d} {}
  OnHost<Z> first(std::size_t count) { return OnHost<Z>(values.data(), count); }
  auto square() {
    return Kokkos::View<Z**, Kokkos::LayoutRight, Kokkos::HostSpace>(values.data(), 2, 2);
  }
};

TEST(StdComplex, GoesThroughGemmAndExp) {
  Misaligned a(1, i, 2, 0);
  Misaligned c(1, 1, 1, i);
  gemm(Host(), i, conjugate_transposed(a.square()), a.square(), 2, c.square());
  EXPECT_THAT(c.values, ElementsAre(Z(2, 5), 1.0, 3.0, Z(0, 3)));
  gemm(Host(), 0, a.square(), a.square(), i, c.square());
  EXPECT_THAT(c.values, ElementsAre(Z(-5, 2), i, Z(0, 3), -3.0));

  // A long sum is split, and narrower types are widened.
  const OnHost<std::complex<float>> tall("tall", 100'000);
  fill(Host(), tall, {1, 1});
  gemm(Host(), 1, transposed(tall), tall, 1, c.first(1));
  EXPECT_EQ(c.values[0], Z(-5, 200'002));

  longstride::exp(Host(), c.square(), a.square());
  EXPECT_LT(std::abs(c.values[1] - std::exp(i)), 1e-15);
  EXPECT_EQ(c.values[3], 1.0);
}

TEST(StdComplex, GoesThroughSmallFactorsAndAssembly) {
  Misaligned a(0, i, 2, 0);
  Misaligned x(1, 2, 4, 0);
  DenseLu(Host(), a.square()).solve(Host(), x.first(2), x.first(2));
  EXPECT_THAT(x.values, ElementsAre(1.0, -i, 4.0, 0.0));
  invert(Host(), a.square(), a.square());
  EXPECT_THAT(a.values, ElementsAre(0.0, 0.5, -i, 0.0));

  int places[] = {1, 1, 0};
  const OnHost<int> indices(places, 3);
  diagonal(Host(), from_triplets<Matrix>(Host(), 2, 2, indices, indices, x.first(3)), a.first(2));
  EXPECT_THAT(a.values, ElementsAre(4.0, Z(1, -1), -i, 0.0));
}

TEST(StdComplex, GoesThroughTheSparseKernelsAndFiles) {
  int offsets[] = {0, 1, 3};
  int columns[] = {0, 0, 1};
  Misaligned values(i, 1, 2, 0);
  const Matrix m(2, 2, OnHost<int>(offsets, 3), OnHost<int>(columns, 3), values.first(3));
  Misaligned x(1, Z(0, 1), 0, 0);
  TriangularSolver(Host(), m).solve(Host(), x.first(2), x.first(2));
  EXPECT_THAT(x.values, ElementsAre(-i, i, 0.0, 0.0));

  const auto misaligned = [&x](const Matrix& like) {
    return Matrix(2, 2, like.offsets(), like.columns(), x.first(3));
  };
  const SpgemmPlan plan(Host(), m, m);
  plan.multiply(Host(), m, m, misaligned(plan.multiply(Host(), m, m)));
  EXPECT_THAT(x.values, ElementsAre(-1.0, Z(2, 1), 4.0, 0.0));
  transpose(Host(), m, misaligned(transpose(Host(), m)));
  EXPECT_EQ(x.values, values.values);

  const TemporaryFolder folder;
  write_matrix_market(Host(), folder.path / "m.mtx", m);
  using Narrow = CsrMatrix<std::complex<float>, int, int, Kokkos::HostSpace>;
  EXPECT_EQ(read_matrix_market<Narrow>(Host(), folder.path / "m.mtx").values()(0),
            std::complex<float>(0, 1));
  write_matrix_market(Host(), folder.path / "x.mtx", x.first(2));
  EXPECT_THAT(contents_of(folder.path / "x.mtx"),
              testing::EndsWith("complex general\n2 1\n0 1\n1 0\n"));
}

}  // namespace
}  // namespace longstride::tests
