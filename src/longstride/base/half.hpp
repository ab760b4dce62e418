#pragma once

// The two types of 16 bits as results. Kokkos has them only in builds for a GPU.

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail {

/// The nearest float16, and of two the even one.
LONGSTRIDE_INLINE std::uint16_t round_to_float16(float value) {
  const auto bits = detail::bit_cast<std::uint32_t>(value);
  const std::uint32_t size = bits & 0x7fffffffU;
  // The last bit of 0.5 is worth the least subnormal float16, so this sum does the rounding.
  const auto subnormal = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(size) + 0.5F);
  const std::uint32_t normal = (size - 0x38000000U + 0xfffU + (size >> 13 & 1U)) >> 13;
  const std::uint32_t rounded = size > 0x7f800000U   ? 0x7e00U
                                : size < 0x38800000U ? subnormal & 0x7ffU
                                                     : smaller(normal, 0x7c00U);
  return static_cast<std::uint16_t>(rounded | (bits >> 16 & 0x8000U));
}

LONGSTRIDE_INLINE std::uint16_t round_to_bfloat16(float value) {
  const auto bits = detail::bit_cast<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return static_cast<std::uint16_t>(
      (is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
}

template <bool IsBrainFloat>
class Half {
 public:
  Half() = default;
  LONGSTRIDE_INLINE explicit Half(float value)
      : bits_(IsBrainFloat ? round_to_bfloat16(value) : round_to_float16(value)) {}

  LONGSTRIDE_INLINE explicit operator float() const {
    return IsBrainFloat ? detail::bit_cast<float>(std::uint32_t{bits_} << 16)
                        : widen_float16(bits_);
  }

 private:
  std::uint16_t bits_;
};

/// Calls body with a value of the type, which is one of the two.
template <class Body>
void with_half(ScalarType type, const Body& body) {
  return type == ScalarType::float16 ? body(Half<false>{}) : body(Half<true>{});
}

}  // namespace longstride::detail
