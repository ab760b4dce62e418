#pragma once

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::spgemm {

/// Two integer digits, whose sum is the same in any order. Their unit follows the largest term,
/// which must be known first. They count the terms that are not finite, if there are any.
struct FixedPointSum {
  using Digit = unsigned long long;

  Digit high;
  Digit low;
};

/// Converts the terms of one sum, with an error below a rounding of the largest.
class FixedPointScale {
 public:
  /// Biased, so 0 serves where there is no term yet.
  LONGSTRIDE_INLINE static std::uint32_t exponent_of(double term) {
    return static_cast<std::uint32_t>(detail::bit_cast<std::uint64_t>(term) >> 52) & not_finite;
  }

  LONGSTRIDE_INLINE FixedPointScale(std::uint32_t largest_exponent, Index most_terms)
      : exponent_(static_cast<int>(largest_exponent)),
        digit_bits_(62 - arch::ceil_log2(most_terms)) {}

  [[nodiscard]] LONGSTRIDE_INLINE FixedPointSum digits_of(double term) const {
    if (exponent_ == not_finite) return {term < infinity ? 0U : 1U, term > -infinity ? 0U : 1U};
    const double scaled = shifted(term, shift());
    const auto high = static_cast<std::int64_t>(scaled);
    const auto low =
        static_cast<std::int64_t>((scaled - static_cast<double>(high)) * power(digit_bits_));
    return {static_cast<FixedPointSum::Digit>(high), static_cast<FixedPointSum::Digit>(low)};
  }

  [[nodiscard]] LONGSTRIDE_INLINE double value_of(const FixedPointSum& sum) const {
    if (exponent_ == not_finite)
      return (sum.high != 0 ? infinity : 0) - (sum.low != 0 ? infinity : 0);
    return shifted(
        static_cast<double>(static_cast<std::int64_t>(sum.high)) +
            static_cast<double>(static_cast<std::int64_t>(sum.low)) * power(-digit_bits_),
        -shift());
  }

 private:
  static constexpr int not_finite = 2047;
  static constexpr double infinity = __builtin_huge_val();

  LONGSTRIDE_INLINE static double power(int exponent) {
    return detail::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
  }

  /// One factor could not reach from the subnormal numbers.
  LONGSTRIDE_INLINE static double shifted(double value, int bits) {
    return value * power(bits / 2) * power(bits - bits / 2);
  }

  [[nodiscard]] LONGSTRIDE_INLINE int shift() const { return digit_bits_ - (exponent_ - 1022); }

  int exponent_;
  int digit_bits_;
};

}  // namespace longstride::detail::spgemm
