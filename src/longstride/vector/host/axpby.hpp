#pragma once

#include <functional>

#include <longstride/arch/bits.hpp>
#include <longstride/elementwise/host/runs.hpp>
#include <longstride/vector/combination.hpp>

namespace longstride::detail::vector {

template <class Scalar>
void combine_run(const Combination<Scalar>& given, Index run, Span portion) {
  // A local copy stays in registers, whatever is stored to y.
  const Combination<Scalar> terms = given;
  if (terms.has_contiguous_runs()) {
    const Scalar a = terms.a[run];
    const Scalar b = terms.b[run];
    const std::byte* x = terms.x_at(run, 0);
    std::byte* y = terms.y_at(run, 0);
    // Unless unrolled, so short a loop is a third slower where its code straddles a cache line.
    const auto store_all = [&](const auto& value_at) {
      LONGSTRIDE_UNROLL_FOURFOLD
      for (Index i = portion.begin; i < portion.end; ++i) store_value(value_at(i), y, i);
    };
    const auto combine_all = [&](const auto& left, const auto& right, const auto& multiply) {
      const auto x_term = [&](Index i) { return multiply(left, load_value<Scalar>(x, i)); };
      const auto y_term = [&](Index i) { return multiply(right, load_value<Scalar>(y, i)); };
      if (a == Scalar{}) return store_all(y_term);
      if (b == Scalar{}) return store_all(x_term);
      store_all([&](Index i) { return x_term(i) + y_term(i); });
    };
    if (a == Scalar{} && b == Scalar{}) return store_all([](Index) { return Scalar{}; });
    // Real coefficients need no test for each element.
    if (Kokkos::imag(a) == 0 && Kokkos::imag(b) == 0) {
      return combine_all(Kokkos::real(a), Kokkos::real(b), std::multiplies<>());
    }
    if constexpr (is_complex<Scalar>) {
      return combine_all(a, b, [](const Scalar& coefficient, const Scalar& value) {
        return times(coefficient, value);
      });
    }
  }
  for (Index i = portion.begin; i < portion.end; ++i)
    store_value(terms.at(run, i), terms.y_at(run, i));
}

template <class Scalar>
void combine_on_host(const HostExecutor& host, const Combination<Scalar>& terms) {
  share_runs("longstride::vector::axpby", host, terms.outer.extent, terms.inner.extent,
             3 * bytes_of<Scalar>,
             [&](Index run, Span portion) { combine_run(terms, run, portion); });
}

}  // namespace longstride::detail::vector
