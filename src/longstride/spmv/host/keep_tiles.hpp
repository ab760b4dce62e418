#pragma once

// The tiles and columns of a plan on the host.

#include <atomic>

#include <longstride/spmv/host/tile_product.hpp>
#include <longstride/spmv/plan.hpp>

namespace longstride::detail::spmv {

template <class Exec, class Body>
void share_tiles(const char* label, const Exec& exec, Index count, const Body& body) {
  const KokkosHostExecutor<Exec> host(exec);
  host.run_shares(label, count, host.workers_for(count, tuning::host_grain_tiles), body);
}

template <class Exec>
void keep_tiles(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::tiles";
  await_host_kernels(label, exec);
  const Index count = host_tile_count(rows);
  const Index mark_bytes = (count + 1) * bytes_of<Mark>;
  format.row_storage = allocate(label, exec, mark_bytes + rows.row_count * bytes_of<std::uint16_t>);
  auto* marks = format.row_storage.data<Mark>();
  auto* row_ends = reinterpret_cast<std::uint16_t*>(marks + count + 1);
  marks[0] = {0, 0, false};
  share_tiles(label, exec, count, [&](Span mine) {
    TileMarks found(rows, mine.begin);
    for (Index tile = mine.begin, row = found.next().row; tile < mine.end; ++tile) {
      marks[tile + 1] = found.next();
      for (; row < marks[tile + 1].row; ++row)
        row_ends[row] = static_cast<std::uint16_t>(rows.offsets[row + 1]);
    }
  });
  format.stored.tiles = {count, marks, reinterpret_cast<std::byte*>(row_ends),
                         bytes_of<std::uint16_t>};
}

/// Gives the tiles of `format` each column less its row in 16 bits, if all fit.
template <class Exec>
bool try_near_columns(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::columns";
  Buffer storage = allocate<std::int16_t>(label, exec, rows.capacity);
  auto* near_columns = storage.data<std::int16_t>();
  const Mark* marks = format.stored.tiles.marks;
  std::atomic<bool> all_fit = true;
  share_tiles(label, exec, format.stored.tiles.count, [&](Span mine) {
    for (Index tile = mine.begin; tile < mine.end && all_fit.load(std::memory_order_relaxed);
         ++tile) {
      const Index last = marks[tile + 1].entry;
      bool fit = true;
      for (Index row = marks[tile].row, i = marks[tile].entry; i < last; ++row) {
        for (const Index end = smaller(rows.offsets[row + 1], last); i < end; ++i) {
          const Index distance = rows.columns[i] - row;
          near_columns[i] = static_cast<std::int16_t>(distance);
          fit &= near_columns[i] == distance;
        }
      }
      if (!fit) all_fit = false;
    }
  });
  if (!all_fit) return false;
  format.stored.near_columns = near_columns;
  format.column_storage = std::move(storage);
  return true;
}

}  // namespace longstride::detail::spmv
