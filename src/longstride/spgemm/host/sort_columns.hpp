#pragma once

// Sorts of a row's distinct columns, counted from its first, without branches that depend on them.

#include <array>
#include <cstring>

#include <longstride/arch/bits.hpp>
#include <longstride/arch/host/vectors.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::spgemm {

inline constexpr int most_ranked_columns = 32;

/// Each column's place is the number of smaller ones. They fit 31 bits.
template <int Room>
void sort_by_ranks(Index* list, Index count) {
  using Four = arch::Vector<std::int32_t, 16>;
  Four columns[Room / 4];
  Four ranks[Room / 4]{};
  for (int v = 0; v < Room / 4; ++v) {
    const auto at = [&](int i) {
      return static_cast<std::int32_t>(list[smaller<Index>(4 * v + i, count - 1)]);
    };
    columns[v] = Four{at(0), at(1), at(2), at(3)};
  }
  for (Index i = 0; i < count; ++i) {
    const auto other = static_cast<std::int32_t>(list[i]);
    for (int v = 0; v < Room / 4; ++v) ranks[v] -= other < columns[v];
  }
  // The last column fills the room that is left, and goes to the same place each time.
  for (int i = 0; i < Room; ++i) list[ranks[i / 4][i % 4]] = columns[i / 4][i % 4];
}

[[gnu::noinline]] inline void sort_few_columns(Index* list, Index count) {
  if (count <= 4) return sort_by_ranks<4>(list, count);
  if (count <= 8) return sort_by_ranks<8>(list, count);
  if (count <= 16) return sort_by_ranks<16>(list, count);
  sort_by_ranks<most_ranked_columns>(list, count);
}

/// A second bitmap says which words of the first are in use. The first is zero before and after.
template <Index Widest>
[[gnu::noinline]] void sort_by_bitmap(Index* list, Index count, Index span, std::uint64_t* bitmap) {
  constexpr std::uint64_t one = 1;
  std::uint64_t used[Widest / 64 / 64];
  const Index groups = ceil_div(span, Index{64} * 64);
  std::fill_n(used, groups, 0);
  for (Index i = 0; i < count; ++i) {
    bitmap[list[i] >> 6] |= one << (list[i] & 63);
    used[list[i] >> 12] |= one << (list[i] >> 6 & 63);
  }
  for (Index group = 0; group < groups; ++group) {
    for (std::uint64_t words = used[group]; words != 0; words &= words - 1) {
      const Index word = 64 * group + std::countr_zero(words);
      for (std::uint64_t bits = std::exchange(bitmap[word], 0); bits != 0; bits &= bits - 1) {
        *list++ = 64 * word + std::countr_zero(bits);
      }
    }
  }
}

/// Returns `list` or `spare`, whichever ends up with the columns.
[[gnu::noinline]] inline Index* sort_by_digits(Index* list, Index count, Index span, Index* spare) {
  constexpr int widest_digit = 11;
  const int bits = arch::ceil_log2(span);
  const auto passes = ceil_div(bits, std::clamp(arch::ceil_log2(count), 5, widest_digit));
  const auto digit_bits = static_cast<int>(ceil_div(bits, passes));
  const Index mask = (Index{1} << digit_bits) - 1;
  std::array<std::uint32_t, 1 << widest_digit> places;
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::fill_n(places.begin(), mask + 1, 0);
    for (Index i = 0; i < count; ++i) ++places[list[i] >> shift & mask];
    std::uint32_t next = 0;
    for (Index digit = 0; digit <= mask; ++digit) next += std::exchange(places[digit], next);
    for (Index i = 0; i < count; ++i) spare[places[list[i] >> shift & mask]++] = list[i];
    std::swap(list, spare);
  }
  return list;
}

}  // namespace longstride::detail::spgemm
