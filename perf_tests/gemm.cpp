#include <longstride/gemm.hpp>

#include "dense_view.hpp"
#include "generators/random.hpp"
#include "memory.hpp"
#include "peers/peers.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Dense;
using peers::Gemm;

template <class T>
Vector<T> random_vector(Index count, std::uint64_t salt) {
  const auto vector = make_vector<T>(count);
  for_all(
      count, KOKKOS_LAMBDA(Index i) {
        generators::Random random(i, salt);
        vector(i) = detail::from_parts<T>({random.signed_fraction(), random.signed_fraction()});
      });
  return vector;
}

template <class T>
struct Operands {
  Operands(Index m, Index n, Index k)
      : a(random_vector<T>(m * k, 1)), b(random_vector<T>(k * n, 2)), c(make_vector<T>(m * n)) {}
  Vector<T> a;
  Vector<T> b;
  Vector<T> c;
};

template <class T, class Wide = detail::Wide<T>>
Vector<Wide> times(const Dense<T>& matrix, const Vector<Wide>& x) {
  // Long rows are cut into strands, so that a matrix of few rows has enough threads too.
  const Index strands = matrix.columns > 8192 ? 8192 : 1;
  const Vector<Wide> y("benchmarks::y", matrix.rows);
  for_all(
      matrix.rows * strands, KOKKOS_LAMBDA(Index task) {
        const Index row = task / strands;
        const Index length = matrix.columns / strands + 1;
        const Index first = task % strands * length;
        Wide sum{};
        for (Index j = first; j < Kokkos::min(first + length, matrix.columns); ++j) {
          sum += Wide(matrix.data[row * matrix.row_stride() + j * matrix.column_stride()]) * x(j);
        }
        Kokkos::atomic_add(&y(row), sum);
      });
  return y;
}

/// Freivalds' test: C x against A (B x).
template <class T>
bool is_product(const Gemm<T>& p) {
  const auto x = random_vector<detail::Wide<T>>(p.c.columns, 3);
  const auto found = times(p.c, x);
  const auto expected = times(p.a, times(p.b, x));
  const double limit = 4 * std::numeric_limits<detail::RealOf<T>>::epsilon() *
                       static_cast<double>(p.a.columns + 8) * std::sqrt(p.c.columns);
  return largest_of(
             p.c.rows, KOKKOS_LAMBDA(Index i) { return Kokkos::abs(found(i) - expected(i)); }) <=
         limit;
}

template <class T>
Call longstride_gemm(const Gemm<T>& p) {
  return [p, workspace = std::make_shared<Workspace>()] {
    gemm(Exec(), 1, view_of(p.a), view_of(p.b), 0, view_of(p.c), *workspace);
  };
}

Selection<> shuffled(Index count) {
  const auto indices = make_vector<Index>(count);
  for_all(count, KOKKOS_LAMBDA(Index i) { indices(i) = i * 1'000'003 % count; });
  return {Exec(), indices, count};
}

// Both gather in a shuffled order that leaves the product the same.
template <class T>
Call gather_columns_of_b_and_c(const Gemm<T>& p) {
  return [p, n = shuffled(p.c.columns), workspace = std::make_shared<Workspace>()] {
    gemm(Exec(), 1, view_of(p.a), columns(view_of(p.b), n), 0, columns(view_of(p.c), n),
         *workspace);
  };
}

template <class T>
Call gather_columns_of_a(const Gemm<T>& p) {
  return [p, k = shuffled(p.a.columns), workspace = std::make_shared<Workspace>()] {
    gemm(Exec(), 1, columns(view_of(p.a), k), rows(view_of(p.b), k), 0, view_of(p.c), *workspace);
  };
}

template <class T>
struct Case {
  /// `layouts` has C or R, for column- or row-major, for each of A, B and C.
  void add(const std::string& operation, std::string_view layouts, const char* contender,
           Call (*prepare)(const Gemm<T>&)) const {
    const std::string type = detail::is_complex<T> ? "complex128"
                             : sizeof(T) == 4      ? "float"
                                                   : "double";
    suite.input<Operands<T>>(concatenate("gemm/", type, ":", m, "x", n, "x", k), m, n, k)
        .add(operation, contender, [*this, layouts, prepare](Operands<T>& data) {
          const Gemm<T> p{{data.a.data(), m, k, layouts[0] == 'R'},
                          {data.b.data(), k, n, layouts[1] == 'R'},
                          {data.c.data(), m, n, layouts[2] == 'R'}};
          poison(p.c.data, m * n * detail::bytes_of<T>);
          return Trial{
              {{"flops", (detail::is_complex<T> ? 8.0 : 2.0) * static_cast<double>(m * n * k)}},
              prepare(p),
              [p] { return is_product(p); }};
        });
  }

  void add_with_peer(const std::string& operation, std::string_view layouts) const {
    add(operation, layouts, "longstride", longstride_gemm<T>);
#ifdef KOKKOS_ENABLE_CUDA
    add(operation, layouts, "cublas", peers::cublas_gemm<T>);
#else
    if (on_host && m <= INT32_MAX) add(operation, layouts, "openblas", peers::openblas_gemm<T>);
#endif
  }

  void add_kokkos_kernels([[maybe_unused]] const std::string& operation,
                          [[maybe_unused]] std::string_view layouts) const {
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    if constexpr (std::is_same_v<T, double>)
      add(operation, layouts, "kokkos_kernels", peers::kokkos_kernels_gemm);
#endif
  }

  void add_skinny(std::string_view column_major, std::string_view row_major) const {
    add_with_peer("skinny", column_major);
    add_kokkos_kernels("skinny", column_major);
    add_with_peer("skinny_row_major", row_major);
  }

  Suite& suite;
  Index m;
  Index n;
  Index k;
};

template <class T>
Case<T> add_square(Suite& suite, Index size) {
  const Case<T> square{suite, size, size, size};
  square.add_with_peer("square", "CCC");
  return square;
}

}  // namespace

void add_gemm(Suite& suite) {
  const Index size = device_or_host(4096, 2048);
  add_square<double>(suite, 1024).add_kokkos_kernels("square", "CCC");
  const auto square = add_square<double>(suite, size);
  if (!on_host) square.add_kokkos_kernels("square", "CCC");
  for (const char* layouts : {"CCR", "CRC", "CRR", "RCC", "RCR", "RRC", "RRR"})
    square.add_with_peer(concatenate("layouts_", layouts), layouts);
  square.add("gathered_b_and_c", "CCC", "longstride", gather_columns_of_b_and_c<double>);
  square.add("gathered_a", "CRC", "longstride", gather_columns_of_a<double>);
  add_square<double>(suite, size - 1);
  if (!on_host) add_square<double>(suite, 8192);
  add_square<float>(suite, size);
  add_square<Kokkos::complex<double>>(suite, size);

  const Index length = device_or_host(50'000'000, 4'000'000);
  Case<float>{suite, 2 * length, 2, 30}.add_skinny("CCC", "RRR");
  for (const Index width : {2, 4, 8, 16, 32}) {
    Case<double>{suite, width, width, length}.add_skinny("RCC", "CRR");
    Case<double>{suite, length, width, width}.add_skinny("CCC", "RRR");
  }
  for (const Index rows : boundary_sizes()) {
    if (!on_host && rows <= 3'000'000'000)
      Case<float>{suite, rows, 1, 1}.add_with_peer("sweep", "CCC");
  }
}

}  // namespace longstride::benchmarks
