#pragma once

#include <cstdint>

#include <longstride/base/index.hpp>

namespace longstride::detail {

/// Divides by one 32-bit multiplication. The number times the divisor must be below 2^31.
class SmallDivisor {
 public:
  SmallDivisor() = default;
  explicit SmallDivisor(Index value)
      : value_(static_cast<int>(value)),
        multiplier_((1U << 31) / static_cast<std::uint32_t>(value) + 1) {}

  [[nodiscard]] LONGSTRIDE_INLINE int value() const { return value_; }

  /// Replaces n by the quotient and returns the remainder.
  LONGSTRIDE_INLINE int take_digit(int& n) const {
    const int whole = n;
    n = static_cast<int>(std::uint64_t{multiplier_} * static_cast<std::uint32_t>(2 * n) >> 32);
    return whole - n * value_;
  }

 private:
  int value_ = 1;
  std::uint32_t multiplier_ = (1U << 31) + 1;
};

}  // namespace longstride::detail
