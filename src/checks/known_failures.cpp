#include "checks/known_failures.hpp"

#include <complex>

#include <longstride/base/message.hpp>
#include <longstride/longstride.hpp>
#include "checks/device.hpp"
#include "checks/ulps.hpp"

namespace longstride::checks {
namespace {

using detail::concatenate;

/// As many of `wanted` items as fit.
Index fitting(Index wanted, Index item_bytes) {
  return std::clamp<Index>(usable_memory() / item_bytes, 1, wanted);
}

/// Zeros. Unlike a View's own constructor, it throws a MemoryError if they do not fit.
template <class View, class... Extents>
View zeros(Extents... extents) {
  using Space = typename View::memory_space;
  const Index bytes = (detail::bytes_of<typename View::value_type> * ... * extents);
  return detail::guard_allocation<Space>("checks::zeros", Exec(), bytes,
                                         [&] { return View("checks::zeros", extents...); });
}

Outcome fill_large_array() {
  constexpr Index original = 1'960'173'568;
  const Index count = fitting(original, detail::bytes_of<int>);
  const auto cells = make_vector<int>(count + 2);
  const auto inner = Kokkos::subview(cells, std::pair<Index, Index>(1, count + 1));
  fill(Exec(), Kokkos::subview(cells, 0), 0);  // The first launch loads the kernel.
  for_all(count + 2, KOKKOS_LAMBDA(Index i) { cells(i) = -1; });
  const double seconds = seconds_of([&] { fill(Exec(), inner, 4); });
  const Index wrong = count_if(
      count + 2, KOKKOS_LAMBDA(Index i) { return cells(i) != (i == 0 || i > count ? -1 : 4); });
  return {concatenate(count, " int"), count < original, wrong, seconds,
          4.0 * static_cast<double>(count)};
}

/// Small integers, so that products are exact.
KOKKOS_FUNCTION float small_integer(Index row, Index column) {
  const auto mixed = static_cast<std::uint32_t>(row * 64 + column) * 2654435761U;
  return static_cast<float>(static_cast<int>(mixed >> 28) - 8);
}

template <class Matrix>
void set_small_integers(const Matrix& matrix) {
  for_all(
      static_cast<Index>(matrix.extent(0)), KOKKOS_LAMBDA(Index i) {
        for (Index j = 0; j < static_cast<Index>(matrix.extent(1)); ++j)
          matrix(i, j) = small_integer(i, j);
      });
}

Outcome multiply_column_blocks(bool row_major, bool pass_transposed) {
  constexpr Index original = 100'000'000;
  constexpr Index width = 40;
  constexpr Index depth = 30;
  const Index m = fitting(original, width * detail::bytes_of<float>);
  const Index down = row_major ? width : 1;
  const Index across = row_major ? 1 : m;
  const auto storage = make_vector<float>(m * width);
  const auto x = strided(storage.data(), m, down, width, across);
  const auto b = zeros<Kokkos::View<float**, Memory>>(depth, 2);
  set_small_integers(x);
  set_small_integers(b);

  const auto c = strided(x.data() + depth * across, m, down, 2, across);
  const double seconds = seconds_of([&] {
    if (pass_transposed) {
      gemm(Exec(), 1, transposed(strided(x.data(), depth, across, m, down)), b, 0, c);
    } else {
      gemm(Exec(), 1, strided(x.data(), m, down, depth, across), b, 0, c);
    }
  });
  const Index wrong = count_if(
      m, KOKKOS_LAMBDA(Index i) {
        float sums[2]{};
        bool differs = false;
        for (Index j = 0; j < width; ++j) {
          const float given = small_integer(i, j);
          differs |= x(i, j) != (j == depth || j == depth + 1 ? sums[j - depth] : given);
          for (Index n = 0; n < 2 && j < depth; ++n) sums[n] += given * small_integer(j, n);
        }
        return differs;
      });
  return {concatenate(m, " x 2 x 30"), m < original, wrong, seconds,
          4.0 * depth * static_cast<double>(m)};
}

Outcome exp_of_large_angles() {
  using Complex = Kokkos::complex<double>;
  const Index count = Index{1} << 20;
  const auto given = zeros<Kokkos::View<Complex*, Kokkos::HostSpace>>(count);
  const auto found = zeros<Kokkos::View<Complex*, Kokkos::HostSpace>>(count);
  for (Index i = 0; i < count; ++i) {
    given(i) = Complex(
        0, i < 2 ? std::pow(10, 6 + i) : std::pow(10, 6 + 302.0 * static_cast<double>(i) / count));
  }
  const auto z = make_vector<Complex>(count);
  deep_copy(z, given);
  const double seconds = seconds_of([&] { longstride::exp(Exec(), z, z); });
  deep_copy(found, z);
  Index wrong = 0;
  for (Index i = 0; i < count; ++i) {
    const long double angle = given(i).imag();
    wrong +=
        ulps(found(i).real(), std::cos(angle)) <= 4 && ulps(found(i).imag(), std::sin(angle)) <= 4
            ? 0
            : 1;
  }
  return {concatenate(count, " angles, 1e6 to 1e308"), false, wrong, seconds, 32.0 * count};
}

template <class T>
Vector<T> vector_of(std::initializer_list<T> values) {
  const auto vector = make_vector<T>(std::ssize(values));
  deep_copy(vector, Kokkos::View<const T*, Kokkos::HostSpace>(values.begin(), values.size()));
  return vector;
}

struct Strides {
  Index down;
  Index across;
};

Index count_wrong_after_solve(const TriangularSolver<CsrMatrix<double>>& solver, Strides in,
                              Strides out, double& seconds) {
  constexpr double poison = -7;
  const auto input = zeros<Vector<double>>(4 * in.down + 2 * in.across);
  const auto b = strided(input.data(), 4, in.down, 2, in.across);
  const auto right_side = vector_of({1.0, 8.0, 23.0, 52.0});
  for_all(8, KOKKOS_LAMBDA(Index i) { b(i % 4, i / 4) = right_side(i % 4); });
  const Index cell_count = 4 * (in.down + out.down) + 2 * (in.across + out.across);
  const auto cells = make_vector<double>(cell_count);
  for_all(cell_count, KOKKOS_LAMBDA(Index i) { cells(i) = poison; });
  const auto x = strided(cells.data(), 4, out.down, 2, out.across);
  seconds += seconds_of([&] { solver.solve(Exec(), b, x); });
  const Index written = count_if(cell_count, KOKKOS_LAMBDA(Index i) { return cells(i) != poison; });
  return std::abs(written - 8) + count_if(
                                     8, KOKKOS_LAMBDA(Index i) {
                                       return x(i % 4, i / 4) != static_cast<double>(i % 4 + 1);
                                     });
}

Outcome solve_with_other_strides() {
  const CsrMatrix<double> matrix(4, 4, vector_of<Index>({0, 3, 4, 7, 9}),
                                 vector_of({0, 2, 3, 1, 0, 2, 3, 1, 3}),
                                 vector_of({1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0}));
  const TriangularSolver solver(Exec(), matrix);
  constexpr Strides layouts[] = {{1, 8}, {1, 4}, {1, 99'999}, {2, 1}, {5, 1}, {3, 17}};
  Outcome outcome{"4 x 4, 36 pairs of layouts"};
  for (const Strides in : layouts) {
    for (const Strides out : layouts) {
      outcome.wrong_elements += count_wrong_after_solve(solver, in, out, outcome.seconds);
      outcome.work += 2 * 8;
    }
  }
  return outcome;
}

Outcome multiply_chosen_columns() {
  constexpr Index m = 248;
  constexpr Index size = 1024;
  constexpr Index chosen_count = 240;
  using Matrix = Kokkos::View<float**, Kokkos::LayoutLeft, Memory>;
  const auto a = zeros<Matrix>(m, size);
  const auto b = zeros<Matrix>(size, size);
  const auto c = zeros<Matrix>(m, size);
  for (const Matrix& matrix : {a, b, c}) set_small_integers(matrix);
  const auto indices = make_vector<int>(chosen_count);
  for_all(
      chosen_count,
      KOKKOS_LAMBDA(Index i) { indices(i) = static_cast<int>(4 * (chosen_count - i) - 1); });
  const Selection chosen(Exec(), indices, size);
  const double seconds =
      seconds_of([&] { gemm(Exec(), 1, a, columns(b, chosen), 1, columns(c, chosen)); });
  const Index wrong = count_if(
      m * size, KOKKOS_LAMBDA(Index element) {
        const Index i = element % m;
        const Index j = element / m;
        float expected = small_integer(i, j);
        for (Index k = 0; k < size && j % 4 == 3 && j < 4 * chosen_count; ++k)
          expected += a(i, k) * b(k, j);
        return c(i, j) != expected;
      });
  return {"248 x 240 of 1024 x 1024", false, wrong, seconds, 2.0 * m * chosen_count * size};
}

}  // namespace

std::vector<KnownFailure> known_failures() {
  return {{"fill", "GB/s", fill_large_array},
          {"gemm_column_major", "GFLOP/s", [] { return multiply_column_blocks(false, false); }},
          {"gemm_row_major", "GFLOP/s", [] { return multiply_column_blocks(true, false); }},
          {"gemm_transposed", "GFLOP/s", [] { return multiply_column_blocks(false, true); }},
          {"exp_large_angles", "GB/s", exp_of_large_angles},
          {"solve_strides", "GFLOP/s", solve_with_other_strides},
          {"gemm_gather_scatter", "GFLOP/s", multiply_chosen_columns}};
}

}  // namespace longstride::checks
