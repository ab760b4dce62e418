#pragma once

// exp(x + iy), computed in Real, with the terms that a Result of that type or of float needs.

#include <cmath>
#include <cstdint>

#include <longstride/base/scalar_type.hpp>
#include <longstride/exp/reduction.hpp>

namespace longstride::detail::exp {

template <int N>
inline constexpr double factorial = N * factorial<N - 1>;
template <>
inline constexpr double factorial<0> = 1;

/// 1/First! + z/(First + Step)! + ..., up to the term with Last!.
template <int First, int Step, int Last, class Real>
LONGSTRIDE_INLINE Real taylor_sum([[maybe_unused]] Real z) {
  constexpr auto coefficient = static_cast<Real>(1 / factorial<First>);
  if constexpr (First == Last) {
    return coefficient;
  } else {
    return std::fma(taylor_sum<First + Step, Step, Last>(z), z, coefficient);
  }
}

/// The cosine and sine of `angle`, or of its negative if `y` is negative.
template <class Result, class Real>
LONGSTRIDE_INLINE PartsOf<Real> cosine_and_sine(const Angle<Real>& angle, Real y) {
  constexpr int last = sizeof(Result) == sizeof(double) ? 17 : 9;
  const Real r = angle.high;
  const Real z = -(r * r);
  Real sine = r * z * taylor_sum<3, 2, last>(z);
  Real cosine = z * taylor_sum<2, 2, last + 1>(z);
  if constexpr (sizeof(Result) == sizeof(Real)) {
    sine += std::fma(angle.low, cosine, angle.low);
    cosine = std::fma(-r, angle.low, cosine);
  }
  sine += r;
  cosine += 1;
  constexpr int to_sign = 8 * sizeof(Real) - 2;
  const bool swapped = (angle.quadrant & 1) != 0;
  return {
      flip_sign(swapped ? sine : cosine, (angle.quadrant + 1) << to_sign),
      flip_sign(swapped ? cosine : sine,
                angle.quadrant << to_sign ^ detail::bit_cast<typename Precision<Real>::Bits>(y))};
}

/// significand * 2^exponent, with the significand near 1.
template <class Real>
struct Scaled {
  Real significand;
  typename Precision<Real>::Bits exponent;  ///< In two's complement; only the last 16 bits count.
};

template <class Result, class Real>
LONGSTRIDE_INLINE Scaled<Real> scaled_exp(Real x) {
  using P = Precision<Real>;
  constexpr int last = sizeof(Result) == sizeof(double) ? 13 : 7;
  const Real shifted = std::fma(x, P::log2_e, P::rounding_shift);
  const Real k = shifted - P::rounding_shift;
  Real r = std::fma(-k, P::ln_2_1, x);
  if constexpr (sizeof(Result) == sizeof(Real)) r = std::fma(-k, P::ln_2_2, r);
  return {taylor_sum<0, 1, last>(r), detail::bit_cast<typename P::Bits>(shifted)};
}

template <class Real>
LONGSTRIDE_INLINE bool is_ordinary(Real x, Real y) {
  // Both tests always run: a branch would keep host loops from vectorizing.
  return (static_cast<int>(std::fabs(x) < Precision<Real>::largest_ordinary_power) &
          static_cast<int>(std::fabs(y) <= Precision<Real>::largest_ordinary_angle)) != 0;
}

/// Has no branches. For other than ordinary arguments the result is meaningless.
template <class Result, class Real>
LONGSTRIDE_INLINE PartsOf<Real> ordinary_exp(Real x, Real y) {
  using P = Precision<Real>;
  const auto direction = cosine_and_sine<Result>(reduce_ordinary_angle<Result>(std::fabs(y)), y);
  const auto scaled = scaled_exp<Result>(x);
  const auto length =
      detail::bit_cast<Real>(detail::bit_cast<typename P::Bits>(scaled.significand) +
                             (scaled.exponent << P::fraction_bits));
  return {length * direction.real, length * direction.imaginary};
}

/// Rounds into the range of Real only once, so nothing overflows that should not.
template <class Real>
LONGSTRIDE_INLINE Real multiply_scaled(const Scaled<Real>& length, Real factor) {
  int scale_exponent = 0;
  const Real scale_significand = std::frexp(factor, &scale_exponent);
  return std::ldexp(length.significand * scale_significand,
                    static_cast<std::int16_t>(length.exponent) + scale_exponent);
}

/// Any argument, with the special values of C's Annex G.
template <class Real>
LONGSTRIDE_COLD PartsOf<Real> general_exp(Real x, Real y) {
  using P = Precision<Real>;
  const Real size = std::fabs(y);
  if (!(size <= P::largest)) {
    if (x < -P::largest) return {0, std::copysign(Real{0}, y)};
    const Real not_a_number = y * 0;
    return {x > P::largest ? x : not_a_number, not_a_number};
  }
  if (x != x) return {x, y == 0 ? y : x};  // NOLINT(misc-redundant-expression)

  const auto direction =
      cosine_and_sine<Real>(size <= P::largest_ordinary_angle ? reduce_ordinary_angle<Real>(size)
                                                              : reduce_huge_angle(size),
                            y);
  constexpr Real limit = P::largest_useful_power;
  const auto length = scaled_exp<Real>(std::fmin(std::fmax(x, -limit), limit));
  return {multiply_scaled(length, direction.real), multiply_scaled(length, direction.imaginary)};
}

template <class Result, class Real>
LONGSTRIDE_INLINE PartsOf<Real> evaluate_exp(Real x, Real y) {
  return is_ordinary(x, y) ? ordinary_exp<Result>(x, y) : general_exp(x, y);
}

}  // namespace longstride::detail::exp
