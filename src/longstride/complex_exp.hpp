#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/arch/device.hpp>
#include <longstride/base/scalar.hpp>
#include <longstride/exp/host/exp.hpp>

namespace longstride {
namespace detail::exp {

/// Where double is fast, it makes float results more exact and large angles cheaper.
template <class Real>
using ExpArithmetic = std::conditional_t<arch::TeamFor<Real>::has_fast_double, double, Real>;

}  // namespace detail::exp

/// exp(z) within 4 ulp in each component, for host code and for kernels. `z` is any complex number
/// in float or double; infinities and NaN follow C's Annex G, and there are no errors.
///
///     y(i) = ls::complex_exp(Kokkos::complex<double>(0, phase(i)));
template <class Real>
  requires std::is_same_v<Real, float> || std::is_same_v<Real, double>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> complex_exp(const Kokkos::complex<Real>& z) {
  using Complex = Kokkos::complex<Real>;
  KOKKOS_IF_ON_DEVICE((return detail::from_parts<Complex>(
                                  detail::exp::evaluate_exp<Real, detail::exp::ExpArithmetic<Real>>(
                                      z.real(), z.imag()));))
  KOKKOS_IF_ON_HOST(
      (return detail::from_parts<Complex>(detail::exp::exp_of_one(z.real(), z.imag()));))
}

}  // namespace longstride
