#pragma once

// The constants and cost rules of the sparse product with vectors.

#include <longstride/base/index.hpp>

namespace longstride::detail::spmv::tuning {

/// A host tile has so many rows and entries. A row of up to as many entries is never split.
inline constexpr Index host_tile_items = 1024;
/// Less work than so many tiles is not worth another host thread.
inline constexpr Index host_grain_tiles = 4;

inline constexpr int threads = 256;

/// The entries that a warp holds at once.
inline constexpr int tile_entries = 256;

/// The rows and entries of a plan's tile. The rest is room for a row that stays whole.
inline constexpr Index tile_items = 224;

/// How warps share the rows and entries of a matrix that has no plan.
struct ShareRule {
  /// Each share costs a search, but longer ones would spread the reads of x beyond the cache.
  static constexpr Index most_items = 8192;

  Index resident_warps;

  /// Shares come in whole waves.
  [[nodiscard]] LONGSTRIDE_INLINE Index most_shares(Index items) const {
    return smaller(ceil_div(items, tile_items),
                   resident_warps * ceil_div(items, resident_warps * most_items));
  }
  [[nodiscard]] LONGSTRIDE_INLINE int items_of_a_share(Index items) const {
    return static_cast<int>(larger(Index{tile_items}, ceil_div(items, most_shares(items))));
  }
};

/// A row of up to so many entries is never split between shares, or between host tiles.
inline constexpr int always_whole = 112;

LONGSTRIDE_INLINE constexpr int longest_whole(int share_items) {
  return larger(share_items / 8, int{always_whole});
}

constexpr bool may_split(Index longest_row) { return longest_row > always_whole; }

/// A plan's split rows need a second launch, which takes longer than a walk of one wave of tiles.
constexpr bool walks_sooner(Index tiles, Index resident_warps) { return tiles <= resident_warps; }

/// Columns of 16 bits spare a sixth of the traffic. Beside whole ones, they take as much more
/// memory.
constexpr bool pays_to_keep_near_columns(Index far_tiles, Index tiles) {
  return 2 * far_tiles <= tiles;
}

/// In a tile, a lane adds up to so many entries of a row. The whole warp takes a longer one.
inline constexpr int longest_walk = 16;

/// Shorter rows leave a lane of a slice too few loads in flight.
inline constexpr Index least_sliced_length = 4;

/// The columns of x that one pass over the matrix serves: 64 bytes of a row, or 32 of `float`.
template <class Scalar>
inline constexpr int pass_width = sizeof(Scalar) > 8 ? 4 : 8;

/// From this many columns on, neighbouring lanes take the neighbouring elements of a row of x.
inline constexpr Index fewest_across = 4;

/// Entries that are sampled to judge how scattered the reads of x are.
inline constexpr Index scatter_samples = 2048;

/// What an entry wastes in a column-major x, by the distance to the columns that are read with it:
/// nothing within a sector, some within the reach of the first cache, and most beyond.
LONGSTRIDE_INLINE constexpr Index scatter_cost(Index distance) {
  return distance <= 4 ? 0 : distance < 4096 ? 1 : 4;
}

/// An x of so few rows stays in the cache that serves slices, or a host thread, in any layout.
inline constexpr Index slices_cached_rows = 1024;
inline constexpr Index host_cached_rows = Index{1} << 17;

/// Packing moves each element of x twice, and reading rows of x costs each entry a little.
constexpr bool pays_to_pack(double mean_cost, Index entry_count, Index column_count) {
  return mean_cost > 0.6 &&
         mean_cost * static_cast<double>(entry_count) > 3 * static_cast<double>(column_count);
}

/// With one column, a warp takes short slices in a run, whose bases it loads at once, while the
/// device has enough.
constexpr int slices_of_a_warp(Index slices, Index mean_length, Index resident_warps) {
  return static_cast<int>(
      larger<Index>(smaller(32 / (mean_length + 2), 2 * slices / (3 * resident_warps)), 1));
}

/// Warps share a slice while the device is short of them and each keeps a full batch of loads.
constexpr int slice_warps_shift(Index slices, Index mean_length, Index resident_warps,
                                int most_warps) {
  int shift = 0;
  while ((2 << shift) <= most_warps && (slices << shift) < 2 * resident_warps &&
         (mean_length >> shift) >= 16) {
    ++shift;
  }
  return shift;
}

/// A warp with more steps than this would still be at work when the rest of the matrix is done.
constexpr Index most_steps_of_a_warp(Index entry_count, Index resident_warps) {
  return larger<Index>(32, smaller<Index>(entry_count / (12 * resident_warps), 1 << 16));
}

}  // namespace longstride::detail::spmv::tuning
