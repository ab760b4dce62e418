#pragma once

// exp(x + iy), computed in double. ForDouble = false takes only the terms that float needs.

#include <cmath>
#include <cstdint>

#include <longstride/base/scalar_type.hpp>
#include <longstride/exp/reduction.hpp>

namespace longstride::detail {

LONGSTRIDE_INLINE constexpr double inverse_factorial(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

/// 1/First! + z/(First + Step)! + ..., up to the term with Last!.
template <int First, int Step, int Last>
LONGSTRIDE_INLINE double taylor_sum(double z) {
  constexpr double coefficient = inverse_factorial(First);
  if constexpr (First == Last) {
    return coefficient;
  } else {
    return ::fma(taylor_sum<First + Step, Step, Last>(z), z, coefficient);
  }
}

/// Flips the sign of `value` if the first bit of `sign` is set.
LONGSTRIDE_INLINE double flip_sign(double value, std::uint64_t sign) {
  return detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(value) ^ (sign & 1ULL << 63));
}

/// The cosine and sine of `angle`, or of its negative if `y` is negative.
template <bool ForDouble>
LONGSTRIDE_INLINE Parts cosine_and_sine(const Angle& angle, double y) {
  const double r = angle.high;
  const double z = -(r * r);
  double sine = r * z * taylor_sum<3, 2, ForDouble ? 17 : 9>(z);
  double cosine = z * taylor_sum<2, 2, ForDouble ? 18 : 10>(z);
  if constexpr (ForDouble) {
    sine += ::fma(angle.low, cosine, angle.low);
    cosine = ::fma(-r, angle.low, cosine);
  }
  sine += r;
  cosine += 1;
  const bool swapped = (angle.quadrant & 1) != 0;
  return {flip_sign(swapped ? sine : cosine, (angle.quadrant + 1) << 62),
          flip_sign(swapped ? cosine : sine,
                    angle.quadrant << 62 ^ detail::bit_cast<std::uint64_t>(y))};
}

/// significand * 2^exponent, with the significand near 1.
struct Scaled {
  double significand;
  std::uint64_t exponent;  ///< In two's complement; only the last 32 bits count.
};

template <bool ForDouble>
LONGSTRIDE_INLINE Scaled scaled_exp(double x) {
  const double shifted = ::fma(x, 0x1.71547652b82fep+0, rounding_shift);
  const double k = shifted - rounding_shift;
  double r = ::fma(-k, 0x1.62e42fefa39efp-1, x);
  if constexpr (ForDouble) r = ::fma(-k, 0x1.abc9e3b39803fp-56, r);
  return {taylor_sum<0, 1, ForDouble ? 13 : 7>(r), detail::bit_cast<std::uint64_t>(shifted)};
}

LONGSTRIDE_INLINE bool is_ordinary(double x, double y) {
  // Both tests always run: a branch would keep host loops from vectorizing.
  return (static_cast<int>(::fabs(x) < 700) &
          static_cast<int>(::fabs(y) <= largest_ordinary_angle)) != 0;
}

/// Has no branches. For other than ordinary arguments the result is meaningless.
template <bool ForDouble>
LONGSTRIDE_INLINE Parts ordinary_exp(double x, double y) {
  const Parts direction =
      cosine_and_sine<ForDouble>(reduce_ordinary_angle<ForDouble>(::fabs(y)), y);
  const Scaled scaled = scaled_exp<ForDouble>(x);
  const auto length = detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(scaled.significand) +
                                               (scaled.exponent << 52));
  return {length * direction.real, length * direction.imaginary};
}

/// Rounds into the range of double only once, so nothing overflows that should not.
LONGSTRIDE_INLINE double multiply_scaled(const Scaled& length, double factor) {
  int factor_exponent = 0;
  const double factor_significand = ::frexp(factor, &factor_exponent);
  return ::ldexp(length.significand * factor_significand,
                 static_cast<std::int32_t>(length.exponent) + factor_exponent);
}

/// Any argument, with the special values of C's Annex G.
LONGSTRIDE_COLD Parts general_exp(double x, double y) {
  constexpr double largest = 0x1.fffffffffffffp1023;
  if (!(::fabs(y) <= largest)) {
    if (x < -largest) return {0.0, ::copysign(0.0, y)};
    const double not_a_number = y * 0;
    return {x > largest ? x : not_a_number, not_a_number};
  }
  if (x != x) return {x, y == 0 ? y : x};

  const double size = ::fabs(y);
  const Parts direction = cosine_and_sine<true>(
      size <= largest_ordinary_angle ? reduce_ordinary_angle<true>(size) : reduce_huge_angle(size),
      y);
  // Beyond this limit even the smallest sine overflows, and the largest vanishes.
  constexpr double limit = 1500;
  const Scaled length = scaled_exp<true>(::fmin(::fmax(x, -limit), limit));
  return {multiply_scaled(length, direction.real), multiply_scaled(length, direction.imaginary)};
}

template <class Real>
LONGSTRIDE_INLINE Parts evaluate_exp(Real x, Real y) {
  return is_ordinary(x, y) ? ordinary_exp < sizeof(Real) == sizeof(double) > (x, y)
                           : general_exp(x, y);
}

}  // namespace longstride::detail
