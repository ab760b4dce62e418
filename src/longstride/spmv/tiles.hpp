#pragma once

#include <longstride/core/allocate.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/merge_path.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

/// Finds where each tile begins, in the sequence of each row's entries and then its end.
struct MarkRowTiles {
  IndexArray offsets;
  Index row_count;
  Index item_count;
  tuning::TileSize size;
  RowTiles tiles;

  KOKKOS_FUNCTION void operator()(Index tile, Index& split_rows) const {
    const Index item = tile == tiles.count ? item_count : tile * size.items;
    const Index row = row_of_item([&](Index r) { return offsets[r]; }, row_count, item);
    const Index begin = offsets[row];
    const Index end = row < row_count ? offsets[row + 1] : begin;
    const Index entry = end - begin > size.longest_whole ? item - row : begin;
    const bool is_first_split = entry > begin && entry - begin <= size.items;
    tiles.marks.set(3 * tile, row);
    tiles.marks.set(3 * tile + 1, entry);
    const Index carries = is_first_split ? (end - entry) / size.items + 1 : 0;
    tiles.marks.set(3 * tile + 2, 2 * carries + (entry > begin ? 1 : 0));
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

/// Cuts a checked matrix into tiles that use its own columns and values. Waits for `exec`.
template <class Exec>
void cut_into_tiles(const Exec& exec, const Csr& rows, Index entry_count, tuning::TileSize size,
                    SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::tiles";
  const Index items = rows.row_count + entry_count;
  RowTiles& tiles = format.tiles;
  tiles.count = ceil_div(items, size.items);
  tiles.marks.wide = larger(rows.row_count, entry_count) > Index{UINT32_MAX};
  const Index mark_bytes = 3 * (tiles.count + 1) * tiles.marks.width();
  format.row_storage = allocate(label, exec, mark_bytes + 2 * rows.row_count);
  tiles.marks.data = format.row_storage.data();
  tiles.row_ends = reinterpret_cast<std::uint16_t*>(format.row_storage.data() + mark_bytes);

  for_each_index(label, exec, rows.row_count, KeepRowEnds{rows.offsets, tiles.row_ends});
  Index split_rows = 0;
  reduce_indices(label, exec, tiles.count + 1,
                 MarkRowTiles{rows.offsets, rows.row_count, items, size, tiles}, split_rows);
  tiles.splits_rows = split_rows > 0;
  format.columns = rows.columns;
  format.values = rows.values;
}

}  // namespace longstride::detail::spmv
