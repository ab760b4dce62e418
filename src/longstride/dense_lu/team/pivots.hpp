#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::dense_lu {

template <class Scalar>
LONGSTRIDE_INLINE RealOf<Scalar> pivot_size(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return larger(Kokkos::abs(value.real()), Kokkos::abs(value.imag()));
  } else {
    return Kokkos::abs(value);
  }
}

template <class Scalar>
LONGSTRIDE_INLINE bool is_sound_pivot(const Scalar& pivot) {
  return pivot != Scalar{} && is_finite(pivot);
}

/// A GPU's division takes a slow path for a zero.
template <class Scalar>
LONGSTRIDE_INLINE Scalar over_pivot(Scalar value, const Scalar& pivot) {
  if (value != Scalar{}) value = divide(value, pivot);
  return value;
}

/// value -= a b, in as few multiply-adds as there are products.
template <class Scalar>
LONGSTRIDE_INLINE void subtract_product(Scalar& value, const Scalar& a, const Scalar& b) {
  if constexpr (is_complex<Scalar>) {
    value = Scalar{value.real() - a.real() * b.real() + a.imag() * b.imag(),
                   value.imag() - a.real() * b.imag() - a.imag() * b.real()};
  } else {
    value -= a * b;
  }
}

}  // namespace longstride::detail::dense_lu
