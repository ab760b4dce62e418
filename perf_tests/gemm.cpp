#include <longstride/gemm.hpp>

#include "common/dense_view.hpp"
#include "common/gemm_trials.hpp"
#include "peers/plain_loop.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Gemm;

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
  void add(const std::string& operation, std::string_view layouts, const std::string& contender,
           const PrepareGemm<T>& prepare) const {
    const std::string type = detail::is_complex<T> ? "complex128"
                             : sizeof(T) == 4      ? "float"
                                                   : "double";
    suite.input<GemmOperands<T>>(concatenate("gemm/", type, ":", m, "x", n, "x", k), m, n, k)
        .add(operation, contender, [layouts, prepare](GemmOperands<T>& data) {
          return gemm_trial(data.product(layouts, false), prepare);
        });
  }

  void add_with_peer(const std::string& operation, std::string_view layouts) const {
    for (const auto& [contender, prepare] : gemm_contenders<T>(m, n, k))
      add(operation, layouts, contender, prepare);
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

  void add_with_plain_loop(const std::string& operation, std::string_view layouts) const {
    add_with_peer(operation, layouts);
    if constexpr (on_host) add(operation, layouts, "plain_loop", peers::plain_loop_gemm<T>);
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

template <class T>
void add_vector_products(Suite& suite) {
  for (const Index length : {100'000, 20'000'000})
    Case<T>{suite, 1, 1, length}.add_with_plain_loop("dot", "RCC");
  for (const auto& [m, k] : {std::pair<Index, Index>{4000, 4000}, {500'000, 40}, {2'000'000, 5}}) {
    Case<T>{suite, m, 1, k}.add_with_plain_loop("matrix_vector", "CCC");
    Case<T>{suite, m, 1, k}.add_with_plain_loop("matrix_vector_row_major", "RCC");
  }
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

  if (on_host) {
    add_vector_products<float>(suite);
    add_vector_products<double>(suite);
    add_vector_products<Kokkos::complex<double>>(suite);
  }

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
