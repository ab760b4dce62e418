#pragma once

#include <cstdint>
#include <cstring>

#include <longstride/base/compiler.hpp>

namespace longstride::detail {

/// Sixteen bytes that move in one instruction.
struct alignas(16) Chunk {
  std::uint32_t word[4];
};

template <class To, class From>
LONGSTRIDE_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

/// Flips the sign of `value` if the first bit of `sign` is set.
template <class Real, class Bits>
LONGSTRIDE_INLINE Real flip_sign(Real value, Bits sign) {
  return detail::bit_cast<Real>(detail::bit_cast<Bits>(value) ^ (sign & ~(~Bits{0} >> 1)));
}

}  // namespace longstride::detail
