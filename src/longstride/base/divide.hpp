#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/base/scalar.hpp>

namespace longstride::detail {

/// A power of two that moves a complex number, whose larger part has this size, away from overflow
/// and from the subnormal numbers.
template <class Real>
struct SafeScale {
  Real factor = 1;
  Real inverse = 1;

  LONGSTRIDE_INLINE explicit SafeScale(Real size) {
    constexpr bool is_float = std::is_same_v<Real, float>;
    constexpr auto large = static_cast<Real>(is_float ? 0x1p126 : 0x1p1022);
    constexpr auto small = static_cast<Real>(is_float ? 0x1p-100 : 0x1p-960);
    constexpr auto growth = static_cast<Real>(is_float ? 0x1p50 : 0x1p114);
    constexpr Real shrinkage = 1 / growth;
    factor = size > large ? Real(0.5F) : size < small ? growth : factor;
    inverse = size > large ? Real(2) : size < small ? shrinkage : inverse;
  }
};

/// x / y for y other than 0. Kokkos' complex quotient is NaN for a y that is infinite or near
/// overflow. This is Smith's method with scaling, and has three divisions where that has six.
template <class Scalar>
LONGSTRIDE_INLINE Scalar divide(const Scalar& x, const Scalar& y) {
  if constexpr (is_complex<Scalar>) {
    using Real = RealOf<Scalar>;
    // Both are multiplied by -i if that makes the real part of y the larger.
    const bool turns = Kokkos::abs(y.real()) < Kokkos::abs(y.imag());
    Scalar top = turns ? Scalar(x.imag(), -x.real()) : x;
    Scalar bottom = turns ? Scalar(y.imag(), -y.real()) : y;
    const SafeScale<Real> top_scale(larger(Kokkos::abs(x.real()), Kokkos::abs(x.imag())));
    const SafeScale<Real> bottom_scale(Kokkos::abs(bottom.real()));
    top *= top_scale.factor;
    bottom *= bottom_scale.factor;

    // With two infinite parts, a finite slope gives zero.
    const Real slope = Kokkos::isinf(bottom.imag())
                           ? Kokkos::copysign(Real(1), bottom.real() * bottom.imag())
                           : bottom.imag() / bottom.real();
    const Real length = bottom.real() + bottom.imag() * slope;
    const Real undo = bottom_scale.factor * top_scale.inverse;
    return {(top.real() + top.imag() * slope) / length * undo,
            (top.imag() - top.real() * slope) / length * undo};
  } else {
    return x / y;
  }
}

}  // namespace longstride::detail
