#pragma once

// Writes y >= 0 as quadrant * pi/2 + high + low, to well beyond double precision.

#include <cmath>
#include <cstdint>

#include <longstride/arch/bits.hpp>

namespace longstride::detail {

struct Angle {
  double high;
  double low;
  std::uint64_t quadrant;  ///< Only the last two bits count.
};

inline constexpr double half_pi_1 = 0x1.921fb54442d18p+0;
inline constexpr double half_pi_2 = 0x1.1a62633145c07p-54;
inline constexpr double half_pi_3 = -0x1.f1976b7ed8fbcp-110;

/// Adding this rounds to an integer and leaves that integer in the last bits.
inline constexpr double rounding_shift = 0x1.8p52;

inline constexpr double largest_ordinary_angle = 0x1p50;

/// Subtracts a multiple of pi/2 in three parts. For results in float, two parts are enough.
template <bool ForDouble>
LONGSTRIDE_INLINE Angle reduce_ordinary_angle(double y) {
  const double shifted = ::fma(y, 0x1.45f306dc9c883p-1, rounding_shift);
  const double k = shifted - rounding_shift;
  const auto quadrant = detail::bit_cast<std::uint64_t>(shifted);
  const double rest = ::fma(-k, half_pi_1, y);  // Exact.
  if constexpr (ForDouble) {
    // Written as fma so that no compiler fuses the product into the sums, which need it rounded.
    const double product = ::fma(k, half_pi_2, 0.0);
    const double sum = rest - product;
    const double absorbed = sum - rest;
    const double sum_error = (rest - (sum - absorbed)) - (product + absorbed);
    const double tail = ::fma(-k, half_pi_3, sum_error - ::fma(k, half_pi_2, -product));
    const double high = sum + tail;
    return {high, (sum - high) + tail, quadrant};
  } else {
    return {::fma(-k, half_pi_2, rest), 0.0, quadrant};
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
LONGSTRIDE_INLINE Angle reduce_huge_angle(double y) {
  const auto bits = detail::bit_cast<std::uint64_t>(y);
  const std::uint64_t significand = (bits & 0xfffffffffffffU) | 0x10000000000000U;
  const int position = static_cast<int>(bits >> 52) - 1075 + 62;
  const std::uint64_t first = bits_of_two_over_pi(position);
  const std::uint64_t second = bits_of_two_over_pi(position + 64);
  const std::uint64_t carried =
      arch::multiply_high(significand, bits_of_two_over_pi(position + 128));
  const std::uint64_t lower = significand * second + carried;
  const std::uint64_t upper =
      significand * first + arch::multiply_high(significand, second) + (lower < carried ? 1 : 0);

  // upper:lower counts quadrants in units of 2^-126. Dropping its first two bits leaves a signed
  // fraction, here in three exact pieces.
  const auto signed_upper = static_cast<std::int64_t>(upper << 2);
  const double coarse = static_cast<double>(signed_upper >> 22) * 0x1p-42;
  const double middle = static_cast<double>((upper & 0xfffffU) << 22 | lower >> 42) * 0x1p-84;
  const double fine = static_cast<double>(lower & 0x3ffffffffffU) * 0x1p-126;
  const double sum = coarse + middle;
  const double tail = ((coarse - sum) + middle) + fine;
  const double fraction = sum + tail;
  const double fraction_error = (sum - fraction) + tail;

  const double high = ::fma(fraction, half_pi_1, 0.0);
  const double low =
      ::fma(fraction, half_pi_1, -high) + ::fma(fraction, half_pi_2, fraction_error * half_pi_1);
  return {high, low, (upper + (std::uint64_t{1} << 61)) >> 62};
}

}  // namespace longstride::detail
