#pragma once

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/team/panel.hpp>
#include <longstride/gemm/team/warp_tile.hpp>

namespace longstride::detail {

template <int Rows, int Columns, int Depth, int Stages, int Teams>
struct TileShape {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int stages = Stages;
  static constexpr int teams_per_processor = Teams;
};

/// A team makes one tile of C from panels that stream through scratch memory. It reads all of k
/// before it writes, so C may be an operand if a tile spans it.
template <class Team, class Scalar, class Shape, bool Converts = false>
class TiledProduct {
  using Lanes =
      std::conditional_t<Team::multiplies_matrices, FragmentLanes<Team>, IndependentLanes<Team>>;
  using Sum = SumOn<Team, Scalar>;
  static constexpr int team_size = 128;
  static constexpr int tile_rows = Shape::rows;
  static constexpr int tile_columns = Shape::columns;
  static constexpr int depth = Shape::depth;
  static constexpr int stages = Shape::stages;
  static constexpr int warps_down = 2;
  static constexpr int warp_rows = tile_rows / warps_down;
  static constexpr int warp_columns = tile_columns / (team_size / Team::lanes / warps_down);
  static constexpr int lane_rows = warp_rows / Lanes::row_groups;
  static constexpr int lane_columns = warp_columns / Lanes::column_groups;
  using PanelA = Panel<Scalar, tile_rows, depth, Lanes::depths, Lanes::row_groups, lane_rows>;
  using PanelB =
      Panel<Scalar, tile_columns, depth, Lanes::depths, Lanes::column_groups, lane_columns>;
  static constexpr int stage_size = PanelA::size + PanelB::size;
  static constexpr int last_stage = (stages - 1) * stage_size;

 public:
  static constexpr int threads = team_size;
  static constexpr int teams_per_processor = Shape::teams_per_processor;
  static constexpr int scratch_bytes = stages * stage_size * static_cast<int>(sizeof(Scalar));

  static Index tiles(const Product& product) {
    return ceil_div(product.m(), tile_rows) * ceil_div(product.n(), tile_columns);
  }

  TiledProduct(const Product& product, const DepthSplit& split)
      : update_(product),
        product_(product),
        b_transposed_(product.b.transposed()),
        split_(split),
        tiles_(tiles(product)),
        tiles_down_(ceil_div(product.m(), tile_rows)),
        band_tiles_(band_height * ceil_div(product.n(), tile_columns)) {}

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index part = team.rank();
    Index band = tiles_.take_digit(part);
    const Index in_band = band_tiles_.take_digit(band);
    const Span band_rows = tile(tiles_down_, band_height, band);
    const Index first_row = (band_rows.begin + in_band % band_rows.size()) * tile_rows;
    const Index first_column = in_band / band_rows.size() * tile_columns;
    const int warp_row = team.warp() % warps_down * warp_rows;
    const int warp_column = team.warp() / warps_down * warp_columns;

    Sums sums;
    accumulate(team, first_row, first_column, warp_row, warp_column,
               split_.depths(product_.k(), depth, part), sums);
    store(team.lane(), product_.c.data + part * split_.bytes_apart, first_row + warp_row,
          first_column + warp_column, sums);
  }

 private:
  /// Teams that run together cover a near-square part of C, and share their panels in the cache.
  static constexpr Index band_height = 12;

  using Sums = WarpTile<Team, Lanes, Scalar, lane_rows, lane_columns>;

  struct Fragments {
    Scalar a[lane_rows];
    Scalar b[lane_columns];
  };

  LONGSTRIDE_INLINE void accumulate(const Team& team, Index first_row, Index first_column,
                                    int warp_row, int warp_column, Span depths, Sums& sums) const {
    using LoaderA = PanelLoader<Team, PanelA, threads, Converts>;
    using LoaderB = PanelLoader<Team, PanelB, threads, Converts>;
    LoaderA loader_a(product_.a, first_row, depths, team.thread());
    LoaderB loader_b(b_transposed_, first_column, depths, team.thread());
    auto* scratch = team.template scratch<Scalar>();
    const int lane = team.lane();
    const Scalar* lane_a = scratch + (Lanes::depth(lane) * PanelA::pitch + warp_row +
                                      PanelA::row_of(Lanes::row_group(lane), 0));
    const Scalar* lane_b = scratch + (PanelA::size + Lanes::depth(lane) * PanelB::pitch +
                                      warp_column + PanelB::row_of(Lanes::column_group(lane), 0));

    const auto load_a = [&](int start) {
      loader_a.load_next(team, product_.a, depths.end, scratch + start);
    };
    const auto load_b = [&](int start) {
      loader_b.load_next(team, b_transposed_, depths.end, scratch + (start + PanelA::size));
      if constexpr (LoaderB::is_async) team.commit_copies();
    };
    const auto deliver = [&](int start) {
      loader_a.deliver(scratch + start);
      loader_b.deliver(scratch + (start + PanelA::size));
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
      if (!LoaderA::is_async && start != last_stage) deliver(start);
    }
    if constexpr (LoaderA::is_async) team.template wait_for_copies<stages - 1>();
    team.barrier();

    // Fragments are read one step early. So a stage is free before its last step is multiplied,
    // and that step hides the barrier and the refill.
    int start = 0;
    Fragments current = read_fragments(start, 0);
    LONGSTRIDE_NO_UNROLL
    for (Index left = depths.size(); left > 0; left -= depth) {
      LONGSTRIDE_UNROLL
      for (int d = Lanes::depths; d < depth; d += Lanes::depths) {
        const Fragments next = read_fragments(start, d);
        multiply(team, current, sums, 0, Sums::pairs);
        current = next;
      }
      if constexpr (LoaderA::is_async) {
        team.template wait_for_copies<stages - 2>();
      } else {
        deliver(start == 0 ? last_stage : start - stage_size);
      }
      team.barrier();
      const int free_stage = start;
      start = start == last_stage ? 0 : start + stage_size;
      const Fragments next = read_fragments(start, 0);
      multiply(team, current, sums, 0, 1);
      load_a(free_stage);
      multiply(team, current, sums, 1, 2);
      load_b(free_stage);
      multiply(team, current, sums, 2, Sums::pairs);
      current = next;
    }
    if constexpr (LoaderA::is_async) team.template wait_for_copies<0>();
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, const Fragments& fragments, Sums& sums,
                                  int first_pair, int end_pair) const {
    Sum a[lane_rows];
    Sum b[lane_columns];
    to_factors(product_.a, fragments.a, a);
    to_factors(product_.b, fragments.b, b);
    sums.add_products(team, a, b, first_pair, end_pair);
  }

  LONGSTRIDE_INLINE void store(int lane, std::byte* c, Index first_row, Index first_column,
                               const Sums& sums) const {
    std::byte* rows[lane_rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < lane_rows; ++r) {
      const Index row = first_row + PanelA::row_of(Lanes::row_group(lane), r);
      rows[r] = row < product_.m() ? c + product_.c.rows.offset(row) : nullptr;
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Lanes::results * lane_columns; ++j) {
      const int block = j / Lanes::results;
      const int result = j % Lanes::results;
      const Index column = first_column + PanelB::row_of(Lanes::result_group(lane, result), block);
      if (column >= product_.n()) continue;
      const Index offset = product_.c.columns.offset(column);
      // All loads of a column come before its stores, so they overlap.
      Sum old[lane_rows]{};
      LONGSTRIDE_UNROLL
      for (int r = 0; r < lane_rows; ++r) {
        if (rows[r] != nullptr) old[r] = update_.beta_times_c(rows[r] + offset);
      }
      LONGSTRIDE_UNROLL
      for (int r = 0; r < lane_rows; ++r) {
        if (rows[r] != nullptr) update_(rows[r] + offset, sums(r, block, result), old[r]);
      }
    }
  }

  Update<Scalar, Sum> update_;
  Operands product_;
  Operand b_transposed_;
  DepthSplit split_;
  Divisor tiles_;
  Index tiles_down_;
  Divisor band_tiles_;
};

}  // namespace longstride::detail
