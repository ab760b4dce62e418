#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/exp/host/exp.hpp>

namespace longstride {

/// exp(z) within 4 ulp in each component, for host code and for kernels.
template <class Real>
  requires std::is_same_v<Real, float> || std::is_same_v<Real, double>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> complex_exp(const Kokkos::complex<Real>& z) {
  detail::Parts result{};
  KOKKOS_IF_ON_DEVICE((result = detail::evaluate_exp(z.real(), z.imag());))
  KOKKOS_IF_ON_HOST((result = detail::exp_of_one(z.real(), z.imag());))
  return {static_cast<Real>(result.real), static_cast<Real>(result.imaginary)};
}

}  // namespace longstride
