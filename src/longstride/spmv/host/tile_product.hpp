#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/spmv/pass.hpp>
#include <longstride/spmv/plan.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail {

template <class Body>
void for_each_row_tile(const char* label, const HostExecutor& host, const RowTiles& tiles,
                       Index width, const Body& body) {
  const Index workers = host.workers_for(tiles.count * width, spmv_tuning::host_grain_tiles);
  host.run_shares(label, tiles.count, workers, [&](Span mine) {
    for (Index tile = mine.begin; tile < mine.end; ++tile) body(tile);
  });
}

/// One tile times Width columns of x. With IsDense, neighbouring elements of x are contiguous:
/// those of a column if there is one, and otherwise those of a row.
template <class Scalar, class Column, int Width, bool IsDense>
struct HostTileProduct {
  const Column* columns;
  const void* values;
  SpmvPass<Scalar> pass;

  [[gnu::noinline]] static void run(const SpmvFormat& format, const Column* columns,
                                    const SpmvPass<Scalar>& given, Index first_vector, Index tile) {
    // Local copies stay in registers, whatever is stored to y.
    const RowTiles tiles = format.tiles;
    HostTileProduct product{columns, format.values, given};
    product.pass.x = given.x.part(first_vector, Width);
    product.pass.y = given.y.part(first_vector, Width);
    const Index last_row = tiles.first_row(tile + 1);
    const Index first = tiles.first_entry(tile);
    Span entries{first, first};
    for (Index row = tiles.first_row(tile); row < last_row; ++row) {
      entries = {entries.end, first + tiles.end_of(row, first)};
      Scalar sums[Width] = {};
      product.add(row, entries, sums);
      for (int v = 0; v < Width; ++v) product.pass.finish_row(row, v, sums[v]);
    }
    entries = {entries.end, tiles.first_entry(tile + 1)};
    if (entries.size() == 0) return;
    Scalar sums[Width] = {};
    product.add(last_row, entries, sums);
    for (int v = 0; v < Width; ++v)
      given.carries[(first_vector + v) * tiles.count + tile] = sums[v];
  }

  [[gnu::always_inline]] void add(Index row, Span entries, Scalar (&sums)[Width]) const {
    const Index row_stride = IsDense && Width == 1 ? bytes_of<Scalar> : pass.x.row_stride;
    const Index column_stride = IsDense ? bytes_of<Scalar> : pass.x.column_stride;
    const Index origin = std::is_same_v<Column, std::int16_t> ? row : 0;
    const auto term = [&](Index i, int v) {
      return load_value<Scalar>(values, i) *
             load_value<Scalar>(pass.x.data + (origin + columns[i]) * row_stride +
                                v * column_stride);
    };
    Index i = entries.begin;
    if constexpr (Width == 1) {
      // One addition in four waits for the one before.
      for (; entries.end - i >= 4; i += 4) {
        sums[0] += (term(i, 0) + term(i + 1, 0)) + (term(i + 2, 0) + term(i + 3, 0));
      }
      if (i < entries.end) sums[0] += term(i, 0);
      if (i + 1 < entries.end) sums[0] += term(i + 1, 0);
      if (i + 2 < entries.end) sums[0] += term(i + 2, 0);
    } else {
      for (; i < entries.end; ++i) {
        for (int v = 0; v < Width; ++v) sums[v] += term(i, v);
      }
    }
  }
};

template <class Scalar, class Column>
void multiply_host_tile(const SpmvFormat& format, const Column* columns,
                        const SpmvPass<Scalar>& pass, Index tile) {
  constexpr int width = spmv_tuning::pass_width<Scalar>;
  const DenseColumns& x = pass.x;
  if (x.count == width) {
    return (x.column_stride == bytes_of<Scalar>
                ? HostTileProduct<Scalar, Column, width, true>::run
                : HostTileProduct<Scalar, Column, width, false>::run)(format, columns, pass, 0,
                                                                      tile);
  }
  for (Index vector = 0; vector < x.count; ++vector) {
    (x.row_stride == bytes_of<Scalar>
         ? HostTileProduct<Scalar, Column, 1, true>::run
         : HostTileProduct<Scalar, Column, 1, false>::run)(format, columns, pass, vector, tile);
  }
}

template <class Scalar>
void multiply_tiles_on_host(const HostExecutor& host, const SpmvFormat& format,
                            const SpmvPass<Scalar>& pass) {
  const RowTiles& tiles = format.tiles;
  for_each_row_tile("longstride::spmv::tile_product", host, tiles, pass.x.count, [&](Index tile) {
    if (format.near_columns != nullptr) {
      multiply_host_tile(format, format.near_columns, pass, tile);
    } else if (format.columns.wide) {
      multiply_host_tile(format, static_cast<const Index*>(format.columns.data), pass, tile);
    } else {
      multiply_host_tile(format, static_cast<const std::uint32_t*>(format.columns.data), pass,
                         tile);
    }
  });
  for (Index tile = 0; tiles.splits_rows && tile < tiles.count; ++tile) {
    const Index count = tiles.carries_from(tile);
    for (Index vector = 0; count > 0 && vector < pass.y.count; ++vector) {
      const Scalar* carries = pass.carries + vector * tiles.count + tile;
      Wide<Scalar> sum{};
      for (Index i = 0; i < count; ++i) sum += Wide<Scalar>(carries[i]);
      pass.add_to_row(tiles.first_row(tile + 1), vector, static_cast<Scalar>(sum));
    }
  }
}

}  // namespace longstride::detail
