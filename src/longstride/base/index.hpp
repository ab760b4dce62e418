#pragma once

#include <cstdint>

#include <longstride/base/compiler.hpp>

namespace longstride {

/// The type of every count, index and offset.
using Index = std::int64_t;

namespace detail {

inline constexpr Index largest_index = INT64_MAX;

template <class T>
inline constexpr Index bytes_of = static_cast<Index>(sizeof(T));

// std::min and std::max cannot be called on a device.
template <class T>
LONGSTRIDE_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
LONGSTRIDE_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// Rounds up without forming n + divisor, which could overflow.
LONGSTRIDE_INLINE constexpr Index ceil_div(Index n, Index divisor) {
  return n / divisor + (n % divisor != 0 ? 1 : 0);
}

LONGSTRIDE_INLINE constexpr Index round_up(Index n, Index multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// The product of two counts, or the largest index if it is more than that.
constexpr Index saturating_product(Index a, Index b) {
  constexpr Index small = Index{1} << 31;  // A division costs more than the rest of a check.
  return (a | b) >= small && b != 0 && a > largest_index / b ? largest_index : a * b;
}

constexpr Index saturating_sum(Index a, Index b) {
  return a > largest_index - b ? largest_index : a + b;
}

}  // namespace detail
}  // namespace longstride
