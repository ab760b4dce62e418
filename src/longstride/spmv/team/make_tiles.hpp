#pragma once

// The tiles of a plan on teams.

#include <longstride/core/allocate.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/loops.hpp>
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
