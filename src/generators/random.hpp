#pragma once

#include <longstride/base/hash.hpp>
#include <longstride/base/index.hpp>

namespace longstride::generators {

/// SplitMix64. Each row, edge or element has a stream of its own, so the numbers are the same on
/// every back end and for any number of threads.
class Random {
 public:
  static constexpr std::uint64_t seed = 1960173568;

  LONGSTRIDE_INLINE explicit Random(Index stream, std::uint64_t salt = 0)
      : state_(
            detail::mix_bits(detail::mix_bits(seed + salt) + static_cast<std::uint64_t>(stream))) {}

  LONGSTRIDE_INLINE std::uint64_t bits() {
    return detail::mix_bits(state_ += detail::golden_ratio_bits);
  }
  /// In [0, end).
  LONGSTRIDE_INLINE Index below(Index end) {
    return static_cast<Index>(bits() % static_cast<std::uint64_t>(end));
  }
  /// In [0, 1).
  LONGSTRIDE_INLINE double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// In [-1, 1).
  LONGSTRIDE_INLINE double signed_fraction() { return 2 * fraction() - 1; }

 private:
  std::uint64_t state_;
};

}  // namespace longstride::generators
