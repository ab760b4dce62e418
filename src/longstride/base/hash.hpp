#pragma once

#include <cstdint>

#include <longstride/base/compiler.hpp>

namespace longstride::detail {

/// 2^64 over the golden ratio. Its multiples are spread as evenly as any can be.
inline constexpr std::uint64_t golden_ratio_bits = 0x9e3779b97f4a7c15U;

/// The output function of SplitMix64: a bijection in which every bit affects every other.
LONGSTRIDE_INLINE constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

}  // namespace longstride::detail
