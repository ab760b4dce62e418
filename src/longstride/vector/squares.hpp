#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/base/unaligned.hpp>

namespace longstride::detail::vector {

template <class Scalar>
LONGSTRIDE_INLINE RealOf<Scalar> squared_size(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return value.real() * value.real() + value.imag() * value.imag();
  } else {
    return value * value;
  }
}

/// A sum of squares in three ranges, as in Blue's algorithm. It takes a batch of values at a time,
/// and scales only the rare batch whose plain sum is out of range.
template <class Real>
struct SumOfSquares {
  static constexpr bool is_float = std::is_same_v<Real, float>;
  static constexpr auto greatest = static_cast<Real>(is_float ? 0x1p80 : 0x1p900);
  static constexpr auto least = 1 / greatest;
  static constexpr auto growth = static_cast<Real>(is_float ? 0x1p86 : 0x1p560);
  static constexpr auto shrinkage = 1 / growth;

  Real small = 0;  ///< Of values times `growth`.
  Real plain = 0;
  Real large = 0;  ///< Of values times `shrinkage`.

  /// What to multiply a batch by, given the plain sum of its squares.
  LONGSTRIDE_INLINE static Real coefficient_for(Real sum) {
    return sum > greatest ? Real{shrinkage} : sum < least ? Real{growth} : 1;
  }

  LONGSTRIDE_INLINE void add(Real scaled_sum, Real multiplier) {
    small += multiplier > 1 ? scaled_sum : 0;
    plain += multiplier == 1 ? scaled_sum : 0;
    large += multiplier < 1 ? scaled_sum : 0;
  }

  LONGSTRIDE_INLINE SumOfSquares& operator+=(const SumOfSquares& more) {
    small += more.small;
    plain += more.plain;
    large += more.large;
    return *this;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Real root() const {
    if (large != 0) return Kokkos::sqrt(large + plain * shrinkage * shrinkage) * growth;
    if (plain != 0) return Kokkos::sqrt(plain + small * shrinkage * shrinkage);
    return Kokkos::sqrt(small) * shrinkage;
  }
};

template <class Scalar>
LONGSTRIDE_INLINE void store_result(const Scalar& sum, std::byte* result) {
  store_value(sum, result);
}

template <class Real>
LONGSTRIDE_INLINE void store_result(const SumOfSquares<Real>& sum, std::byte* result) {
  store_value(sum.root(), result);
}

/// What a dot product or a norm of Scalars adds up.
template <class Scalar, bool IsNorm>
using SumFor = std::conditional_t<IsNorm, SumOfSquares<RealOf<Scalar>>, Scalar>;

}  // namespace longstride::detail::vector
