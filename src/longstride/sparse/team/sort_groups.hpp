#pragma once

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/team/sort_in_registers.hpp>
#include <longstride/sparse/team/sort_tiles.hpp>

namespace longstride::detail {

/// Lists the tiles of the long groups: groups of one tile from the front of the list, and longer
/// ones from its back. It sorts the short ones, unless that is done.
struct SortShortGroups {
  struct Counts {
    Index single_tiles;
    Index joined_tiles;
    Index longest;
  };

  SortableGroups groups;
  Counts* counts;
  GroupTile* tiles;
  Index room;
  Index longest_sorted;

  KOKKOS_FUNCTION void operator()(Index g) const {
    const Span span = groups.group(g);
    if (span.size() <= longest_sorted) return;
    if (span.size() <= SortableGroups::longest_short) return groups.insertion_sort(span);
    const Index count = ceil_div(span.size(), GroupTile::size);
    if (count == 1) {
      tiles[Kokkos::atomic_fetch_add(&counts->single_tiles, Index{1})] = {g, 0};
      return;
    }
    Kokkos::atomic_max(&counts->longest, span.size());
    GroupTile* mine =
        tiles + (room - count - Kokkos::atomic_fetch_add(&counts->joined_tiles, count));
    for (Index i = 0; i < count; ++i) mine[i] = {g, i * GroupTile::size};
  }
};

template <class Team, class Exec>
void sort_groups_by_team(const Exec& exec, const Groups& groups, Index key_count) {
  constexpr const char* label = "longstride::sparse::sort_groups";
  using Counts = SortShortGroups::Counts;
  const SortableGroups arrays{groups.arrays(), groups.has_repeats()};
  const Index longest_sorted = sort_groups_in_registers<Team>(label, exec, groups, key_count);
  const Index room = groups.entry_count / larger(longest_sorted, SortableGroups::longest_short) +
                     groups.entry_count / GroupTile::size;
  const Lease list = temporary(label, exec, bytes_of<Counts> + room * bytes_of<GroupTile>);
  auto* counts = list.data<Counts>();
  auto* tiles = reinterpret_cast<GroupTile*>(counts + 1);
  set_bytes(exec, counts, bytes_of<Counts>, 0);
  for_each_index(label, exec, groups.group_count,
                 SortShortGroups{arrays, counts, tiles, room, longest_sorted});

  const Counts found = download_one(exec, counts);
  sort_tiles<Team>(label, exec, arrays, tiles, found.single_tiles, 0);
  sort_tiles<Team>(label, exec, arrays, tiles + (room - found.joined_tiles), found.joined_tiles,
                   found.longest);
}

}  // namespace longstride::detail
