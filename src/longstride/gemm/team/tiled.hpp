#pragma once

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/team/panel.hpp>
#include <longstride/gemm/team/warp_tile.hpp>

namespace longstride::detail {

template <int Rows, int Columns, int WarpRows, int WarpColumns, int Depth, int Stages, int Teams>
struct TileShape {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = WarpColumns;
  static constexpr int depth = Depth;
  static constexpr int stages = Stages;
  static constexpr int teams_per_processor = Teams;
};

/// A team makes one tile of C from panels that stream through scratch memory. It reads all of k
/// before it writes, so C may be an operand if a tile spans it.
template <class Scalar, class Shape, bool Converts = false>
class TiledProduct {
  using PanelA = Panel<Scalar, Shape::rows, Shape::depth>;
  using PanelB = Panel<Scalar, Shape::columns, Shape::depth>;
  static constexpr int tile_rows = Shape::rows;
  static constexpr int tile_columns = Shape::columns;
  static constexpr int depth = Shape::depth;
  static constexpr int stages = Shape::stages;
  static constexpr int warps_down = Shape::rows / Shape::warp_rows;
  static constexpr int lane_rows = Shape::warp_rows / 8;
  static constexpr int lane_columns = Shape::warp_columns / 8;
  static constexpr int stage_size = PanelA::size + PanelB::size;

 public:
  static constexpr int threads = warps_down * (Shape::columns / Shape::warp_columns) * warp_size;
  static constexpr int teams_per_processor = Shape::teams_per_processor;
  static constexpr int scratch_bytes = stages * stage_size * static_cast<int>(sizeof(Scalar));

  static Index tiles(const Product& product) {
    return ceil_div(product.m(), tile_rows) * ceil_div(product.n(), tile_columns);
  }

  TiledProduct(const Product& product, const DepthSplit& split)
      : product_(product),
        b_transposed_(product.b.transposed()),
        split_(split),
        tiles_(tiles(product)),
        tiles_down_(ceil_div(product.m(), tile_rows)),
        band_tiles_(band_height * ceil_div(product.n(), tile_columns)) {}

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index part = team.rank();
    Index band = tiles_.take_digit(part);
    const Index in_band = band_tiles_.take_digit(band);
    const Span band_rows = tile(tiles_down_, band_height, band);
    const Index first_row = (band_rows.begin + in_band % band_rows.size()) * tile_rows;
    const Index first_column = in_band / band_rows.size() * tile_columns;
    const int warp_row = team.warp() % warps_down * lane_rows * 8;
    const int warp_column = team.warp() / warps_down * lane_columns * 8;

    Sums sums;
    accumulate(team, first_row, first_column, warp_row, warp_column,
               split_.depths(product_.k(), depth, part), sums);
    store(team.lane(), product_.c.data + part * split_.bytes_apart, first_row + warp_row,
          first_column + warp_column, sums);
  }

 private:
  /// Teams that run together cover a near-square part of C, and share their panels in the cache.
  static constexpr Index band_height = 12;

  using Sums = WarpTile<Scalar>[lane_rows / 2][lane_columns];

  struct Fragments {
    Scalar a[lane_rows];
    Scalar b[lane_columns];
  };

  template <class Team>
  LONGSTRIDE_INLINE void accumulate(const Team& team, Index first_row, Index first_column,
                                    int warp_row, int warp_column, Span depths, Sums& sums) const {
    PanelLoader<Scalar, tile_rows, depth, threads, Converts> loader_a(product_.a, first_row, depths,
                                                                      team.thread());
    PanelLoader<Scalar, tile_columns, depth, threads, Converts> loader_b(
        b_transposed_, first_column, depths, team.thread());
    auto* scratch = team.template scratch<Scalar>();
    const int g = team.lane() / 4;
    const int t = team.lane() % 4;
    const Scalar* lane_a = scratch + (t * PanelA::pitch + warp_row + PanelA::row_of(g, 0));
    const Scalar* lane_b =
        scratch + (PanelA::size + t * PanelB::pitch + warp_column + PanelB::row_of(g, 0));

    const auto load_a = [&](int start) {
      loader_a.load_next(team, product_.a, depths.end, scratch + start);
    };
    const auto load_b = [&](int start) {
      loader_b.load_next(team, b_transposed_, depths.end, scratch + (start + PanelA::size));
      team.commit_copies();
    };
    const auto read_fragments = [&](int start, int d) {
      Fragments fragments;
      PanelA::read(lane_a + (start + d * PanelA::pitch), fragments.a);
      PanelB::read(lane_b + (start + d * PanelB::pitch), fragments.b);
      return fragments;
    };

    LONGSTRIDE_UNROLL
    for (int start = 0; start < stages * stage_size; start += stage_size) {
      load_a(start);
      load_b(start);
    }
    team.template wait_for_copies<stages - 1>();
    team.barrier();

    // Fragments are read one step early. So a stage is free before its last step is multiplied,
    // and that step hides the barrier and the refill.
    int start = 0;
    Fragments current = read_fragments(start, 0);
    LONGSTRIDE_NO_UNROLL
    for (Index left = depths.size(); left > 0; left -= depth) {
      LONGSTRIDE_UNROLL
      for (int d = 4; d < depth; d += 4) {
        const Fragments next = read_fragments(start, d);
        multiply(team, current, sums, 0, lane_rows / 2);
        current = next;
      }
      team.template wait_for_copies<stages - 2>();
      team.barrier();
      const int free_stage = start;
      start = start == (stages - 1) * stage_size ? 0 : start + stage_size;
      const Fragments next = read_fragments(start, 0);
      multiply(team, current, sums, 0, 1);
      load_a(free_stage);
      multiply(team, current, sums, 1, 2);
      load_b(free_stage);
      multiply(team, current, sums, 2, lane_rows / 2);
      current = next;
    }
    team.template wait_for_copies<0>();
  }

  template <class Team>
  LONGSTRIDE_INLINE void multiply(const Team& team, const Fragments& fragments, Sums& sums,
                                  int first_pair, int end_pair) const {
    LONGSTRIDE_UNROLL
    for (int pair = first_pair; pair < end_pair; ++pair) {
      const auto top = widen(product_.a, fragments.a[2 * pair]);
      const auto bottom = widen(product_.a, fragments.a[2 * pair + 1]);
      LONGSTRIDE_UNROLL
      for (int j = 0; j < lane_columns; ++j) {
        sums[pair][j].add_product(team, top, bottom, widen(product_.b, fragments.b[j]));
      }
    }
  }

  LONGSTRIDE_INLINE void store(int lane, std::byte* c, Index first_row, Index first_column,
                               const Sums& sums) const {
    std::byte* rows[lane_rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < lane_rows; ++r) {
      const Index row = first_row + PanelA::row_of(lane / 4, r);
      rows[r] = row < product_.m() ? c + product_.c.rows.offset(row) : nullptr;
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < 2 * lane_columns; ++j) {
      const Index column = first_column + PanelB::row_of(lane % 4 * 2 + j % 2, j / 2);
      if (column >= product_.n()) continue;
      const Index offset = product_.c.columns.offset(column);
      // All loads of a column come before its stores, so they overlap.
      Wide<Scalar> old[lane_rows]{};
      LONGSTRIDE_UNROLL
      for (int r = 0; r < lane_rows; ++r) {
        if (rows[r] != nullptr) old[r] = beta_times_c<Scalar>(product_.beta, rows[r] + offset);
      }
      LONGSTRIDE_UNROLL
      for (int r = 0; r < lane_rows; ++r) {
        if (rows[r] == nullptr) continue;
        store_element<Scalar>(rows[r] + offset,
                              scaled(product_.alpha, sums[r / 2][j / 2](r % 2, j % 2)) + old[r]);
      }
    }
  }

  Product product_;
  Operand b_transposed_;
  DepthSplit split_;
  Divisor tiles_;
  Index tiles_down_;
  Divisor band_tiles_;
};

}  // namespace longstride::detail
