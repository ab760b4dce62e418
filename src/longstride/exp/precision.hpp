#pragma once

// The constants of exp in each type of arithmetic.

#include <cstdint>

namespace longstride::detail::exp {

template <class Real>
struct Precision;

template <>
struct Precision<double> {
  using Bits = std::uint64_t;
  static constexpr int fraction_bits = 52;
  static constexpr int exponent_bias = 1023;
  static constexpr double largest = 0x1.fffffffffffffp1023;
  /// Adding this rounds to an integer and leaves that integer in the last bits.
  static constexpr double rounding_shift = 0x1.8p52;

  static constexpr double two_over_pi = 0x1.45f306dc9c883p-1;
  static constexpr double half_pi_1 = 0x1.921fb54442d18p+0;
  static constexpr double half_pi_2 = 0x1.1a62633145c07p-54;
  static constexpr double half_pi_3 = -0x1.f1976b7ed8fbcp-110;
  static constexpr double log2_e = 0x1.71547652b82fep+0;
  static constexpr double ln_2_1 = 0x1.62e42fefa39efp-1;
  static constexpr double ln_2_2 = 0x1.abc9e3b39803fp-56;

  static constexpr double largest_ordinary_angle = 0x1p50;
  static constexpr double largest_ordinary_power = 700;
  /// Beyond this even the smallest sine overflows, and the largest vanishes.
  static constexpr double largest_useful_power = 1500;

  /// A huge angle's fraction is cut into limbs that convert exactly, with this unit.
  static constexpr int limb_bits = 42;
  static constexpr double limb_unit = 0x1p-42;
};

template <>
struct Precision<float> {
  using Bits = std::uint32_t;
  static constexpr int fraction_bits = 23;
  static constexpr int exponent_bias = 127;
  static constexpr float largest = 0x1.fffffep127F;
  static constexpr float rounding_shift = 0x1.8p23F;

  static constexpr float two_over_pi = 0x1.45f306p-1F;
  static constexpr float half_pi_1 = 0x1.921fb6p+0F;
  static constexpr float half_pi_2 = -0x1.777a5cp-25F;
  static constexpr float half_pi_3 = -0x1.ee59dap-50F;
  static constexpr float log2_e = 0x1.715476p+0F;
  static constexpr float ln_2_1 = 0x1.62e43p-1F;
  static constexpr float ln_2_2 = -0x1.05c61p-29F;

  static constexpr float largest_ordinary_angle = 0x1p19F;
  static constexpr float largest_ordinary_power = 80;
  static constexpr float largest_useful_power = 200;

  static constexpr int limb_bits = 22;
  static constexpr float limb_unit = 0x1p-22F;
};

}  // namespace longstride::detail::exp
