#pragma once

// Element types as run-time values, for code that compiles once for all of them.

#include <cstddef>
#include <cstdint>

#include <longstride/base/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail {

enum class ScalarType : std::uint8_t { float16, bfloat16, float32, float64, complex64, complex128 };

template <class Real>
struct PartsOf {
  Real real;
  Real imaginary;
};

/// A value of any ScalarType.
using Parts = PartsOf<double>;

/// Which operands of a product have imaginary parts. The zero that a real one gets as it is widened
/// must not be multiplied, or an infinity in the other would become NaN.
struct ImaginaryParts {
  bool a = true;
  bool b = true;

  [[nodiscard]] LONGSTRIDE_INLINE bool both() const { return a && b; }
};

LONGSTRIDE_INLINE constexpr Index element_bytes(ScalarType type) {
  return type <= ScalarType::bfloat16    ? 2
         : type == ScalarType::float32   ? 4
         : type <= ScalarType::complex64 ? 8
                                         : 16;
}

LONGSTRIDE_INLINE constexpr bool is_half_type(ScalarType type) {
  return type <= ScalarType::bfloat16;
}

LONGSTRIDE_INLINE constexpr bool is_complex_type(ScalarType type) {
  return type >= ScalarType::complex64;
}

LONGSTRIDE_INLINE float widen_float16(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7fffU;
  // Scaling moves the exponent's bias, and is right for subnormal numbers too.
  const std::uint32_t widened =
      size >= 0x7c00U
          ? size << 13 | 0x7f800000U
          : detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(size << 13) * 0x1p112F);
  return detail::bit_cast<float>(widened | (bits & 0x8000U) << 16);
}

/// Real holds every value of `type`.
template <class Real = double>
LONGSTRIDE_INLINE PartsOf<Real> load_parts(ScalarType type, const std::byte* element) {
  const auto* halves = reinterpret_cast<const std::uint16_t*>(element);
  const auto* floats = reinterpret_cast<const float*>(element);
  const auto* widest = reinterpret_cast<const Real*>(element);
  switch (type) {
    case ScalarType::float16:
      return {widen_float16(*halves), 0};
    case ScalarType::bfloat16:
      return {detail::bit_cast<float>(std::uint32_t{*halves} << 16), 0};
    case ScalarType::float32:
      return {*floats, 0};
    case ScalarType::float64:
      return {*widest, 0};
    case ScalarType::complex64:
      return {floats[0], floats[1]};
    default:
      return {widest[0], widest[1]};
  }
}

}  // namespace longstride::detail
