#pragma once

// Converts a contiguous line of a narrower type, in a loop that the compiler turns into vectors.

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail {

template <class Real, int PartCount, ScalarType Stored>
LONGSTRIDE_INLINE void widen_line_of(const std::byte* __restrict from, Index count,
                                     Real* __restrict to) {
  for (Index i = 0; i < count; ++i) {
    const PartsOf<Real> value = load_parts<Real>(Stored, from + i * element_bytes(Stored));
    to[i * PartCount] = value.real;
    if constexpr (PartCount == 2) to[2 * i + 1] = value.imaginary;
  }
}

template <class Real, int PartCount>
LONGSTRIDE_INLINE void widen_line(ScalarType stored, const std::byte* from, Index count, Real* to) {
  using enum ScalarType;
  constexpr Index bytes = PartCount * bytes_of<Real>;
  if constexpr (bytes == 16) {
    if (stored == complex64) return widen_line_of<Real, PartCount, complex64>(from, count, to);
    if (stored == float64) return widen_line_of<Real, PartCount, float64>(from, count, to);
  }
  if constexpr (bytes > 4) {
    if (stored == float32) return widen_line_of<Real, PartCount, float32>(from, count, to);
  }
  if (stored == float16) return widen_line_of<Real, PartCount, float16>(from, count, to);
  widen_line_of<Real, PartCount, bfloat16>(from, count, to);
}

}  // namespace longstride::detail
