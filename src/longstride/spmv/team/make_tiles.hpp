#pragma once

// The tiles of a plan on teams.

#include <longstride/core/allocate.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

struct MarkWarpTiles {
  Csr rows;
  WarpTiles tiles;

  KOKKOS_FUNCTION void operator()(Index tile, Index& split_rows) const {
    constexpr Index size = tuning::tile_items;
    const RowSequence sequence(rows.offsets, rows.row_count);
    const Index item = tile == tiles.count ? sequence.size() : tile * size;
    const Index row = sequence.row_of(item);
    const Mark mark = sequence.mark_at(item, row, tuning::tile_entries - size);
    const bool is_first_split = mark.splits_row && mark.entry - rows.offsets[row] <= size;
    const Index carries = is_first_split ? (rows.offsets[row + 1] - mark.entry) / size + 1 : 0;
    tiles.marks.set(3 * tile, row);
    tiles.marks.set(3 * tile + 1, mark.entry);
    tiles.marks.set(3 * tile + 2, 2 * carries + (mark.splits_row ? 1 : 0));
    split_rows += is_first_split ? 1 : 0;
  }
};

struct KeepRowEnds {
  IndexArray offsets;
  std::uint16_t* row_ends;

  KOKKOS_FUNCTION void operator()(Index row) const {
    row_ends[row] = static_cast<std::uint16_t>(offsets[row + 1]);
  }
};

/// A warp for each tile.
struct KeepNearColumns {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_processor = 8;
  static constexpr int scratch_bytes = 0;

  IndexArray columns;
  WarpTiles tiles;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index tile = team.rank() * (threads / Team::lanes) + team.warp();
    if (tile >= tiles.count) return;
    const Span entries{tiles.first_entry(tile), tiles.first_entry(tile + 1)};
    Index least = entries.size() > 0 ? largest_index : 0;
    Index greatest = 0;
    for (Index i = entries.begin + team.lane(); i < entries.end; i += Team::lanes) {
      least = smaller(least, columns[i]);
      greatest = larger(greatest, columns[i]);
    }
    least = least_of_warp(team, least);
    greatest = greatest_of_warp(team, greatest);
    const bool is_near = greatest < Index{WarpTiles::far} && greatest - least <= UINT16_MAX;
    if (team.lane() == 0)
      tiles.first_columns[tile] = is_near ? static_cast<std::uint32_t>(least) : WarpTiles::far;
    for (Index i = entries.begin + team.lane(); is_near && i < entries.end; i += Team::lanes)
      tiles.near_columns[i] = static_cast<std::uint16_t>(columns[i] - least);
  }
};

struct CountFarTiles {
  WarpTiles tiles;

  KOKKOS_FUNCTION void operator()(Index tile, Index& count) const {
    count += tiles.first_column(tile) == WarpTiles::far ? 1 : 0;
  }
};

/// Returns whether no tile needs the whole columns. Waits for `exec`.
template <class Team, class Exec>
bool try_near_tiles(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::columns";
  WarpTiles tiles = format.stored.warp_tiles;
  if (tiles.count == 0) return false;
  Buffer storage = allocate(
      label, exec, tiles.count * bytes_of<std::uint32_t> + rows.capacity * bytes_of<std::uint16_t>);
  tiles.first_columns = storage.data<std::uint32_t>();
  tiles.near_columns = reinterpret_cast<std::uint16_t*>(tiles.first_columns + tiles.count);
  launch_teams<Team>(label, exec, ceil_div(tiles.count, KeepNearColumns::threads / Team::lanes),
                     KeepNearColumns{rows.columns, tiles});
  Index far_tiles = 0;
  reduce_indices(label, exec, tiles.count, CountFarTiles{tiles}, far_tiles);
  if (!tuning::pays_to_keep_near_columns(far_tiles, tiles.count)) return false;
  format.near_storage = std::move(storage);
  format.stored.warp_tiles = tiles;
  return far_tiles == 0;
}

/// Or, for a small matrix with long rows, just its offsets. Waits for `exec`.
template <class Team, class Exec>
void keep_warp_tiles(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::tiles";
  WarpTiles& tiles = format.stored.warp_tiles;
  tiles.count = ceil_div(rows.row_count + rows.capacity, tuning::tile_items);
  tiles.marks.wide = larger(rows.row_count, rows.capacity) > Index{UINT32_MAX};
  const Index mark_bytes = 3 * (tiles.count + 1) * tiles.marks.width();
  format.row_storage = allocate(label, exec, mark_bytes + rows.row_count * bytes_of<std::uint16_t>);
  tiles.marks.data = format.row_storage.data();
  tiles.row_ends = reinterpret_cast<std::uint16_t*>(format.row_storage.data() + mark_bytes);

  for_each_index(label, exec, rows.row_count, KeepRowEnds{rows.offsets, tiles.row_ends});
  Index split_rows = 0;
  reduce_indices(label, exec, tiles.count + 1, MarkWarpTiles{rows, tiles}, split_rows);
  tiles.splits_rows = split_rows > 0;
  if (!tiles.splits_rows ||
      !tuning::walks_sooner(tiles.count, resident_threads<Team>(exec) / Team::lanes))
    return;

  tiles = {};
  format.row_storage = allocate<std::uint32_t>(label, exec, rows.row_count + 1);
  format.stored.rows.offsets = {format.row_storage.data(), false};
  for_each_index(label, exec, rows.row_count + 1,
                 CopyIndices{format.stored.rows.offsets, rows.offsets});
}

}  // namespace longstride::detail::spmv
