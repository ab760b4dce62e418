#include <longstride/exp.hpp>

#include "common/memory.hpp"
#include "generators/random.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

template <class Real>
using Complexes = Vector<Kokkos::complex<Real>>;

template <class Real>
void randomize(const Complexes<Real>& x, double largest_angle) {
  for_all(
      static_cast<Index>(x.size()), KOKKOS_LAMBDA(Index i) {
        generators::Random random(i);
        const auto real = static_cast<Real>(3 * random.signed_fraction());
        x(i) = Kokkos::complex<Real>(real,
                                     static_cast<Real>(largest_angle * random.signed_fraction()));
      });
}

template <class Real>
struct Arguments {
  Arguments(Index count, double largest_angle)
      : x(make_vector<Kokkos::complex<Real>>(count)), y(make_vector<Kokkos::complex<Real>>(count)) {
    randomize<Real>(x, largest_angle);
  }
  Complexes<Real> x;
  Complexes<Real> y;
};

template <class Real>
void kokkos_exp(const Complexes<Real>& y, const Complexes<Real>& x) {
  for_all(static_cast<Index>(x.size()), KOKKOS_LAMBDA(Index i) { y(i) = Kokkos::exp(x(i)); });
}

template <class Real>
void longstride_exp(const Complexes<Real>& y, const Complexes<Real>& x) {
  longstride::exp(Exec(), y, x);
}

template <class Real>
double largest_error(const Complexes<Real>& y, const Complexes<Real>& x) {
  using Wide = Kokkos::complex<double>;
  return largest_of(
      static_cast<Index>(x.size()), KOKKOS_LAMBDA(Index i) {
        const Wide expected = Kokkos::exp(Wide(x(i)));
        return Kokkos::abs(Wide(y(i)) - expected) / Kokkos::abs(expected);
      });
}

template <class Real>
void add_case(Suite& suite, const char* operation, Index count, double largest_angle,
              bool is_batch = false) {
  const auto input = suite.input<Arguments<Real>>(
      concatenate("exp/complex", 16 * sizeof(Real), ":", count, ":", largest_angle), count,
      largest_angle);
  const Index bytes = count * 2 * detail::bytes_of<Real>;
  const auto add = [&](const char* contender, auto* function) {
    input.add(operation, contender, [=](Arguments<Real>& data) {
      poison(data.y.data(), bytes);
      const Call call = [&data, function] { function(data.y, data.x); };
      return Trial{is_batch ? Counters{{"calls", calls_per_batch}} : moving(2 * bytes),
                   is_batch ? in_batches(call) : call, [&data] {
                     return largest_error<Real>(data.y, data.x) <
                            8 * std::numeric_limits<Real>::epsilon();
                   }};
    });
  };
  add("longstride", &longstride_exp<Real>);
  add("kokkos", &kokkos_exp<Real>);
  if (is_batch) return;
  input.add(operation, "contiguous", [=](Arguments<Real>& data) {
    return copy_ceiling(data.y.data(), data.x.data(), bytes);
  });
}

}  // namespace

void add_exp(Suite& suite) {
  const Index count = Index{1} << device_or_host(28, 24);
  add_case<double>(suite, "small_angles", count, 3);
  add_case<float>(suite, "small_angles", count, 3);
  add_case<double>(suite, "large_angles", count, 1e7);
  add_case<double>(suite, "large_angles", count, 1e15);
  add_case<float>(suite, "large_angles", count, 1e7);
  add_case<double>(suite, "call", 1000, 3, true);
  for (const Index size : boundary_sizes()) {
    if (!on_host) add_case<float>(suite, "sweep", size, 3);
  }
}

}  // namespace longstride::benchmarks
