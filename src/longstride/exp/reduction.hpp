#pragma once

// Writes y >= 0 as quadrant * pi/2 + high + low, to well beyond the precision of its type.

#include <cmath>
#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/exp/precision.hpp>

namespace longstride::detail::exp {

template <class Real>
struct Angle {
  Real high;
  Real low;
  typename Precision<Real>::Bits quadrant;  ///< Only the last two bits count.
};

/// Subtracts a multiple of pi/2 in three parts. For a Result narrower than Real, two are enough.
template <class Result, class Real>
LONGSTRIDE_INLINE Angle<Real> reduce_ordinary_angle(Real y) {
  using P = Precision<Real>;
  const Real shifted = std::fma(y, P::two_over_pi, P::rounding_shift);
  const Real k = shifted - P::rounding_shift;
  const auto quadrant = detail::bit_cast<typename P::Bits>(shifted);
  const Real rest = std::fma(-k, P::half_pi_1, y);  // Exact.
  if constexpr (sizeof(Result) == sizeof(Real)) {
    // Written as fma so that no compiler fuses the product into the sums, which need it rounded.
    const Real product = std::fma(k, P::half_pi_2, Real{0});
    const Real sum = rest - product;
    const Real absorbed = sum - rest;
    const Real sum_error = (rest - (sum - absorbed)) - (product + absorbed);
    const Real tail = std::fma(-k, P::half_pi_3, sum_error - std::fma(k, P::half_pi_2, -product));
    const Real high = sum + tail;
    return {high, (sum - high) + tail, quadrant};
  } else {
    return {std::fma(-k, P::half_pi_2, rest), 0, quadrant};
  }
}

/// Sixty-four bits of 2/pi from `position`, where the first bit after the point has position 64.
/// The table is local, so it lies in the memory of whichever side runs this.
LONGSTRIDE_COLD std::uint64_t bits_of_two_over_pi(int position) {
  constexpr std::uint64_t words[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const int shift = position % 64;
  return words[position / 64] << shift | words[position / 64 + 1] >> 1 >> (63 - shift);
}

/// Payne and Hanek's method for finite y above the ordinary range: multiplies the significand by
/// just the 192 bits of 2/pi that matter modulo 4.
template <class Real>
LONGSTRIDE_INLINE Angle<Real> reduce_huge_angle(Real y) {
  using P = Precision<Real>;
  constexpr std::uint64_t leading_one = std::uint64_t{1} << P::fraction_bits;
  const std::uint64_t bits = detail::bit_cast<typename P::Bits>(y);
  const std::uint64_t significand = (bits & (leading_one - 1)) | leading_one;
  const int position =
      static_cast<int>(bits >> P::fraction_bits) - P::exponent_bias - P::fraction_bits + 62;
  const std::uint64_t first = bits_of_two_over_pi(position);
  const std::uint64_t second = bits_of_two_over_pi(position + 64);
  const std::uint64_t carried =
      arch::multiply_high(significand, bits_of_two_over_pi(position + 128));
  const std::uint64_t lower = significand * second + carried;
  const std::uint64_t upper =
      significand * first + arch::multiply_high(significand, second) + (lower < carried ? 1 : 0);

  // upper:lower counts quadrants in units of 2^-126. Dropping its first two bits leaves a signed
  // fraction, here in three exact limbs.
  const auto bits_from = [&](int start) {
    return start < 64 ? upper << start | lower >> (64 - start) : lower << (start - 64);
  };
  constexpr int unused = 64 - P::limb_bits;
  constexpr Real unit = P::limb_unit;
  const Real coarse = static_cast<Real>(static_cast<std::int64_t>(bits_from(2)) >> unused) * unit;
  const Real middle = static_cast<Real>(bits_from(2 + P::limb_bits) >> unused) * (unit * unit);
  const Real fine =
      static_cast<Real>(bits_from(2 + 2 * P::limb_bits) >> unused) * (unit * unit * unit);
  const Real sum = coarse + middle;
  const Real tail = ((coarse - sum) + middle) + fine;
  const Real fraction = sum + tail;
  const Real fraction_error = (sum - fraction) + tail;

  const Real high = std::fma(fraction, P::half_pi_1, Real{0});
  const Real low = std::fma(fraction, P::half_pi_1, -high) +
                   std::fma(fraction, P::half_pi_2, fraction_error * P::half_pi_1);
  return {high, low, static_cast<typename P::Bits>((upper + (std::uint64_t{1} << 61)) >> 62)};
}

}  // namespace longstride::detail::exp
