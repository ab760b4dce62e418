#pragma once

// Sorts groups of any length in place, with a team for each tile of a group. The network is that of
// primitives/bitonic_sort.hpp.

#include <longstride/core/teams.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/bitonic_sort.hpp>
#include <longstride/sparse/sortable_groups.hpp>

namespace longstride::detail {

struct GroupTile {
  static constexpr int size = 2048;

  Index group;
  Index first;  ///< Within the group.
};

/// The steps of the network that stay within a tile, in scratch memory.
struct SortWithinTiles {
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = GroupTile::size * sizeof(SortableGroups::Entry);

  SortableGroups groups;
  const GroupTile* tiles;
  Index half;  ///< The length of the two sorted runs that are being merged, or 0 to sort the tile.

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const GroupTile tile = tiles[team.rank()];
    const Span span = groups.group(tile.group);
    if (span.size() <= half) return;
    const Index first = span.begin + tile.first;
    const auto count = static_cast<int>(smaller<Index>(GroupTile::size, span.end - first));
    auto* entries = team.template scratch<SortableGroups::Entry>();
    for (int i = team.thread(); i < count; i += threads) entries[i] = groups.get(first + i);
    team.barrier();

    // Raised once, since all stores to the flag queue up at one address.
    bool has_repeats = false;
    const auto step = [&](int bit, int partner_bits) {
      order_in_scratch<threads>(team, entries, count, bit, partner_bits,
                                [&](const auto& one, const auto& other) {
                                  has_repeats |= one.key == other.key;
                                  return one < other;
                                });
    };
    if (half > 0) finish_bitonic_merge(int{GroupTile::size}, 1, step);
    for (int run = 1; half == 0 && run < count; run *= 2) bitonic_merge(run, 1, step);
    for (int i = team.thread(); i < count; i += threads) groups.put(first + i, entries[i]);
    if (team.ballot(has_repeats) != 0 && team.lane() == 0) groups.has_repeats.raise();
  }
};

/// One step whose pairs lie in different tiles.
struct CompareAcrossTiles {
  SortableGroups groups;
  const GroupTile* tiles;
  Index half;
  Index bit;
  Index partner_bits;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const GroupTile tile = tiles[i / GroupTile::size];
    if ((tile.first & bit) != 0) return;
    const Span span = groups.group(tile.group);
    const Index low = tile.first + i % GroupTile::size;
    const Index high = low ^ partner_bits;
    if (span.size() <= half || high >= span.size()) return;
    const auto first = groups.get(span.begin + low);
    const auto second = groups.get(span.begin + high);
    if (groups.precedes(second, first)) {
      groups.put(span.begin + low, second);
      groups.put(span.begin + high, first);
    }
  }
};

/// `tiles` cover their groups, of which none is longer than `longest`.
template <class Team, class Exec>
void sort_tiles(const char* label, const Exec& exec, const SortableGroups& groups,
                const GroupTile* tiles, Index tile_count, Index longest) {
  launch_teams<Team>(label, exec, tile_count, SortWithinTiles{groups, tiles, 0});
  for (Index half = GroupTile::size; half < longest; half *= 2) {
    for (Index bit = half; bit >= GroupTile::size; bit /= 2) {
      for_each_index(
          label, exec, tile_count * GroupTile::size,
          CompareAcrossTiles{groups, tiles, half, bit, bit == half ? 2 * half - 1 : bit});
    }
    launch_teams<Team>(label, exec, tile_count, SortWithinTiles{groups, tiles, half});
  }
}

}  // namespace longstride::detail
