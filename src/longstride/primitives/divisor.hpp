#pragma once

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail {

/// Divides any non-negative index by a fixed positive one with a multiplication and a shift.
/// A 64-bit division takes a device about a hundred instructions.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index value)
      : value_(value),
        shift_(arch::ceil_log2(value)),
        multiplier_(static_cast<std::uint64_t>(
            (__uint128_t{1} << (63 + shift_)) / static_cast<std::uint64_t>(value) + 1)) {}

  [[nodiscard]] LONGSTRIDE_INLINE Index value() const { return value_; }

  [[nodiscard]] LONGSTRIDE_INLINE Index quotient(Index n) const {
    return static_cast<Index>(
        arch::multiply_high(multiplier_, static_cast<std::uint64_t>(n) << 1) >> shift_);
  }

  /// Replaces n by the quotient and returns the remainder.
  LONGSTRIDE_INLINE Index take_digit(Index& n) const {
    const Index whole = n;
    n = quotient(whole);
    return whole - n * value_;
  }

 private:
  Index value_ = 1;
  int shift_ = 0;
  std::uint64_t multiplier_ = (std::uint64_t{1} << 63) + 1;
};

}  // namespace longstride::detail
