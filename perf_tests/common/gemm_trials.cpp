#include "common/gemm_trials.hpp"

#include <longstride/gemm.hpp>
#include "common/dense_view.hpp"
#include "common/memory.hpp"
#include "generators/random.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Dense;
using peers::Gemm;

template <class T>
Vector<T> randomized(const Vector<T>& vector, std::uint64_t salt) {
  for_all(
      static_cast<Index>(vector.size()), KOKKOS_LAMBDA(Index i) {
        generators::Random random(i, salt);
        vector(i) = detail::from_parts<T>({random.signed_fraction(), random.signed_fraction()});
      });
  return vector;
}

/// Sums a tree of short strands, whose rounding stays below the limit of is_product() however long
/// the rows are. A matrix of few rows then has enough threads too.
template <class T, class Wide = detail::Wide<T>>
Vector<Wide> times(const Dense<T>& matrix, const Vector<Wide>& x) {
  constexpr Index length = 32;
  const Index strands = detail::ceil_div(matrix.columns, length);
  Vector<Wide> sums = make_vector<Wide>(matrix.rows * strands);
  for_all(
      matrix.rows * strands, KOKKOS_LAMBDA(Index task) {
        const Index row = task % matrix.rows;
        const Index first = task / matrix.rows * length;
        Wide sum{};
        for (Index j = first; j < Kokkos::min(first + length, matrix.columns); ++j) {
          sum += Wide(matrix.data[row * matrix.row_stride() + j * matrix.column_stride()]) * x(j);
        }
        sums(task) = sum;
      });
  if (strands <= 1) return sums;
  const Vector<Wide> ones = make_vector<Wide>(strands);
  Kokkos::deep_copy(ones, Wide(1));
  return times(Dense<Wide>{sums.data(), matrix.rows, strands, false}, ones);
}

/// Freivalds' test: C x against what it was at first, plus `additions` times A (B x).
template <class T, class Wide = detail::Wide<T>>
bool is_product(const Gemm<T>& p, const Vector<Wide>& x, const Vector<Wide>& at_first,
                double additions) {
  const auto found = times(p.c, x);
  const auto added = times(p.a, times(p.b, x));
  // A library may add each product straight to C, which grows with the additions.
  const double limit = 4 * std::numeric_limits<detail::RealOf<T>>::epsilon() * additions *
                       std::sqrt(additions) * (static_cast<double>(p.a.columns + 7) + additions) *
                       std::sqrt(p.c.columns);
  return largest_of(
             p.c.rows, KOKKOS_LAMBDA(Index i) {
               const Wide first = p.accumulates ? at_first(i) : Wide();
               return Kokkos::abs(found(i) - first - additions * added(i));
             }) <= limit;
}

template <class T>
Call longstride_gemm(const Gemm<T>& p) {
  return [p] { gemm(Exec(), 1, view_of(p.a), view_of(p.b), p.accumulates ? 1 : 0, view_of(p.c)); };
}

}  // namespace

template <class T>
GemmOperands<T>::GemmOperands(Index m, Index n, Index k, Index padding)
    : m_(m),
      n_(n),
      k_(k),
      padding_(padding),
      a_(randomized(make_vector<T>(m * k + padding * std::max(m, k)), 1)),
      b_(randomized(make_vector<T>(k * n + padding * std::max(k, n)), 2)),
      c_(make_vector<T>(m * n + padding * std::max(m, n))) {}

template <class T>
GemmContenders<T> gemm_contenders(Index m, Index n, [[maybe_unused]] Index k) {
  GemmContenders<T> contenders{{"longstride", longstride_gemm<T>}};
  const auto add = [&](const std::string& name, auto* peer) {
    contenders.emplace_back(name + ":gemm",
                            [peer](const Gemm<T>& p) { return peer(p, peers::Routine::gemm); });
    if (m > 1 && n > 1) return;
    contenders.emplace_back(name + ":gemv",
                            [peer](const Gemm<T>& p) { return peer(p, peers::Routine::gemv); });
  };
#ifdef KOKKOS_ENABLE_CUDA
  add("cublas", &peers::cublas_gemm<T>);
#else
  if (on_host && std::max({m, n, k}) <= INT32_MAX) add("openblas", &peers::openblas_gemm<T>);
#endif
  return contenders;
}

template <class T>
Trial gemm_trial(const Gemm<T>& p, const PrepareGemm<T>& prepare) {
  const Index cells = p.c.rows * p.c.columns;
  const auto x = randomized(make_vector<detail::Wide<T>>(p.c.columns), 3);
  Vector<detail::Wide<T>> at_first;
  if (p.accumulates) {
    randomized(Vector<T>(p.c.data, p.c.span()), 4);
    at_first = times(p.c, x);
  } else {
    poison(p.c.data, p.c.span() * detail::bytes_of<T>);
  }
  // Restoring C before each run would leave the caches full of its writes, so the runs add up.
  const auto runs = std::make_shared<double>(0);
  const double flops = (detail::is_complex<T> ? 8 : 2) * static_cast<double>(cells * p.a.columns);
  return {{{"flops", flops}},
          [runs, multiply = prepare(p)] {
            multiply();
            ++*runs;
          },
          [=] { return is_product(p, x, at_first, p.accumulates ? *runs : 1); }};
}

#define LONGSTRIDE_INSTANTIATE(T)                                     \
  template class GemmOperands<T>;                                     \
  template GemmContenders<T> gemm_contenders<T>(Index, Index, Index); \
  template Trial gemm_trial(const Gemm<T>&, const PrepareGemm<T>&);
LONGSTRIDE_INSTANTIATE(float)
LONGSTRIDE_INSTANTIATE(double)
LONGSTRIDE_INSTANTIATE(Kokkos::complex<float>)
LONGSTRIDE_INSTANTIATE(Kokkos::complex<double>)

}  // namespace longstride::benchmarks
