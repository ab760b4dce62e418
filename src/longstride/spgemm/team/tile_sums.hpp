#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/geometry.hpp>

namespace longstride::detail::spgemm {

/// A count for each team of a launch, below a tree of their sums. One launch adds to it, and in the
/// next each team finds the sum over the earlier ones, so no scan comes between. Starts as zeros.
template <int Threads>
struct TileSums {
  Index* words;
  Index tiles;

  static Index words_for(Index tiles) {
    return tiles > 1 ? tiles + words_for(ceil_div(tiles, Threads)) : 0;
  }

  LONGSTRIDE_INLINE void add(Index tile, Index count) const {
    Index* level = words;
    for (Index size = tiles; size > 1; size = ceil_div(size, Threads), tile /= Threads) {
      Kokkos::atomic_add(level + tile, count);
      level += size;
    }
  }

  /// One thread's share of the sum over the tiles before `tile`.
  [[nodiscard]] LONGSTRIDE_INLINE Index share_before(Index tile, int thread) const {
    Index sum = 0;
    const Index* level = words;
    for (Index size = tiles; tile > 0; size = ceil_div(size, Threads), tile /= Threads) {
      if (thread < tile % Threads) sum += level[tile - 1 - thread];
      level += size;
    }
    return sum;
  }
};

}  // namespace longstride::detail::spgemm
