#pragma once

#include <longstride/base/divide.hpp>

namespace longstride::detail::triangular {

/// Does most of a real division before the dividend is known. Three multiply-adds remain: the
/// product with the reciprocal, its exact remainder, and the correction. Numbers near the ends of
/// the range, where the remainder is not exact, take the ordinary way.
template <class Scalar>
class PreparedDivisor {
 public:
  LONGSTRIDE_INLINE explicit PreparedDivisor(const Scalar& divisor) : divisor_(divisor) {
    if constexpr (!is_complex<Scalar>) reciprocal_ = is_moderate(divisor) ? 1 / divisor : 0;
  }

  LONGSTRIDE_INLINE Scalar operator()(const Scalar& dividend) const {
    if constexpr (!is_complex<Scalar>) {
      const Scalar rough = dividend * reciprocal_;
      const Scalar quotient =
          Kokkos::fma(Kokkos::fma(-rough, divisor_, dividend), reciprocal_, rough);
      if (is_moderate(rough)) return quotient;
    }
    return divide(dividend, divisor_);
  }

 private:
  using Real = RealOf<Scalar>;

  LONGSTRIDE_INLINE static bool is_moderate(Real value) {
    constexpr auto limit = static_cast<Real>(sizeof(Real) == 4 ? 0x1p45 : 0x1p450);
    return Kokkos::abs(value) < limit && Kokkos::abs(value) > 1 / limit;
  }

  Scalar divisor_;
  Real reciprocal_ = 0;
};

}  // namespace longstride::detail::triangular
