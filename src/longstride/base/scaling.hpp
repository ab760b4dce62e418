#pragma once

// Products in which a zero that stands for an absent term is never multiplied, because that would
// turn an infinity into NaN.

#include <longstride/base/scalar.hpp>

namespace longstride::detail {

/// a b. A number whose imaginary part is zero scales each part of the other alone.
template <class Scalar>
LONGSTRIDE_INLINE Scalar times(const Scalar& a, const Scalar& b) {
  if constexpr (is_complex<Scalar>) {
    using Real = RealOf<Scalar>;
    const bool a_is_real = a.imag() == 0;
    const bool b_is_real = b.imag() == 0;
    const Real both = a_is_real || b_is_real ? 0 : a.imag() * b.imag();
    const Real by_a = a.imag() * b.real();
    const Real by_b = a.real() * b.imag();
    return {a.real() * b.real() - both, a_is_real   ? (b_is_real ? b.imag() : by_b)
                                        : b_is_real ? by_a
                                                    : by_a + by_b};
  } else {
    return a * b;
  }
}

/// a x, in which a zero `a` wins over an x that is not finite.
template <class Scalar>
LONGSTRIDE_INLINE Scalar scaled(const Scalar& a, const Scalar& x) {
  return a == Scalar{} ? Scalar{} : times(a, x);
}

/// a x + b y, without a term whose factor is zero. With a = 0 and b = 1 it is y, to the sign of a
/// zero.
template <class Scalar>
LONGSTRIDE_INLINE Scalar linear_combination(const Scalar& a, const Scalar& x, const Scalar& b,
                                            const Scalar& y) {
  if (a == Scalar{}) return scaled(b, y);
  return b == Scalar{} ? times(a, x) : times(a, x) + times(b, y);
}

}  // namespace longstride::detail
