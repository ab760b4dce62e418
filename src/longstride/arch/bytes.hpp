#pragma once

// Instructions that choose among the eight bytes of two words, which are numbered from the lowest.

#include <cstdint>

#include <longstride/base/compiler.hpp>

namespace longstride::arch {

/// The four bytes from number `first` % 4 on.
LONGSTRIDE_INLINE std::uint32_t word_from(std::uint32_t low, std::uint32_t high,
                                          std::uint32_t first) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, 8 * first);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> 8 * (first % 4));
#endif
}

/// Each of the four hexadecimal digits of `choice` names a byte.
LONGSTRIDE_INLINE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high,
                                           std::uint32_t choice) {
#ifdef __CUDA_ARCH__
  return __byte_perm(low, high, choice);
#else
  std::uint32_t word = 0;
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t byte = choice >> 4 * i & 7;
    word |= ((byte < 4 ? low : high) >> 8 * (byte % 4) & 0xffU) << 8 * i;
  }
  return word;
#endif
}

}  // namespace longstride::arch
