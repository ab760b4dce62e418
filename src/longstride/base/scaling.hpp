#pragma once

// Products in which a zero that stands for an absent term is never multiplied, because that would
// turn an infinity into NaN.

#include <longstride/base/scalar.hpp>

namespace longstride::detail {

/// a b. A number whose imaginary part is zero scales each part of the other alone.
template <class Scalar>
LONGSTRIDE_INLINE Scalar times(const Scalar& a, const Scalar& b) {
  if constexpr (is_complex<Scalar>) {
    Scalar product(a.real() * b.real(), b.imag());
    if (b.imag() != 0) product.imag() *= a.real();
    if (a.imag() != 0) product.imag() += a.imag() * b.real();
    if (a.imag() != 0 && b.imag() != 0) product.real() -= a.imag() * b.imag();
    return product;
  } else {
    return a * b;
  }
}

/// Four fused operations for complex numbers, where sum += a * b takes six.
template <class Scalar>
LONGSTRIDE_INLINE void add_product(Scalar& sum, const Scalar& a, const Scalar& b,
                                   [[maybe_unused]] ImaginaryParts has) {
  if constexpr (is_complex<Scalar>) {
    sum.real() += a.real() * b.real();
    if (has.b) sum.imag() += a.real() * b.imag();
    if (has.both()) sum.real() -= a.imag() * b.imag();
    if (has.a) sum.imag() += a.imag() * b.real();
  } else {
    sum += a * b;
  }
}

/// sum += times(a, b).
template <class Scalar>
LONGSTRIDE_INLINE void add_product(Scalar& sum, const Scalar& a, const Scalar& b) {
  add_product(sum, a, b, {Kokkos::imag(a) != 0, Kokkos::imag(b) != 0});
}

/// a x, in which a zero `a` wins over an x that is not finite.
template <class Scalar>
LONGSTRIDE_INLINE Scalar scaled(const Scalar& a, const Scalar& x) {
  return a == Scalar{} ? Scalar{} : times(a, x);
}

/// a x + b y, without a term whose coefficient is zero. With a = 0 and b = 1 it is y, to the sign
/// of a zero.
template <class Scalar>
LONGSTRIDE_INLINE Scalar linear_combination(const Scalar& a, const Scalar& x, const Scalar& b,
                                            const Scalar& y) {
  if (a == Scalar{}) return scaled(b, y);
  return b == Scalar{} ? times(a, x) : times(a, x) + times(b, y);
}

}  // namespace longstride::detail
