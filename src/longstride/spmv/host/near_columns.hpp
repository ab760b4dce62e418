#pragma once

#include <atomic>

#include <longstride/core/allocate.hpp>
#include <longstride/spmv/host/tile_product.hpp>

namespace longstride::detail::spmv {

/// Writes each column less its row. Returns false, and early, if one of those needs more bits.
inline bool write_near_columns(const HostExecutor& host, const Csr& rows, const RowTiles& tiles,
                               std::int16_t* near_columns) {
  std::atomic<bool> all_fit = true;
  for_each_row_tile("longstride::spmv::columns", host, tiles, 1, [&](Index tile) {
    if (!all_fit.load(std::memory_order_relaxed)) return;
    const Index last = tiles.first_entry(tile + 1);
    bool fit = true;
    for (Index row = tiles.first_row(tile), i = tiles.first_entry(tile); i < last; ++row) {
      for (const Index end = smaller(rows.offsets[row + 1], last); i < end; ++i) {
        const Index distance = rows.columns[i] - row;
        near_columns[i] = static_cast<std::int16_t>(distance);
        fit &= near_columns[i] == distance;
      }
    }
    if (!fit) all_fit = false;
  });
  return all_fit;
}

/// Gives the tiles of `format` 16-bit columns, if they fit.
template <class Exec>
bool try_near_columns(const Exec& exec, const Csr& rows, Index entry_count, SpmvFormat& format) {
  Buffer storage = allocate<std::int16_t>("longstride::spmv::columns", exec, entry_count);
  if (!write_near_columns(KokkosHostExecutor<Exec>(exec), rows, format.tiles,
                          storage.data<std::int16_t>())) {
    return false;
  }
  format.columns = {};
  format.near_columns = storage.data<std::int16_t>();
  format.column_storage = std::move(storage);
  return true;
}

}  // namespace longstride::detail::spmv
