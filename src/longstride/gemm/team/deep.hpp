#pragma once

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/warp_tile.hpp>

namespace longstride::detail {

/// A long k and at most Columns blocks of columns of C. No element of A is used twice, so both
/// operands go from memory straight into fragments. A team takes Rows blocks of rows and one part
/// of k; its warps take turns along k and are summed in a fixed order.
template <class Team, class Scalar, int Rows, int Columns, bool Converts = false>
class DeepProduct {
  using Lanes = FragmentLanes<Team>;
  using Sum = SumOn<Team, Scalar>;
  static constexpr int side = Lanes::side;
  static constexpr int side_shift = Team::lanes_shift - 2;
  static constexpr int warps = 128 / Team::lanes;
  /// Steps of k that are loaded together.
  static constexpr int steps =
      smaller(8, larger(1, 256 / static_cast<int>(sizeof(Sum)) / (Rows + Columns) / 2 * 2));
  static constexpr int tile_rows = side * Rows;
  static constexpr int tile_columns = side * Columns;

 public:
  static constexpr int threads = warps * Team::lanes;
  static constexpr int teams_per_processor = Rows == 1                            ? 4
                                             : is_complex<Scalar> || Columns == 4 ? 2
                                                                                  : 3;
  static constexpr int scratch_bytes = tile_rows * tile_columns * static_cast<int>(sizeof(Sum));

  static Index tiles(const Product& product) { return ceil_div(product.m(), tile_rows); }

  /// A result of at most half a block's side would leave most lanes idle. It is repeated along the
  /// diagonal of the tile instead, each fold with depths of its own.
  DeepProduct(const Product& product, const DepthSplit& split)
      : update_(product),
        product_(product),
        split_(split),
        tiles_(tiles(product)),
        fold_shift_(
            Rows > 1 ? side_shift
                     : smaller(int{side_shift}, arch::ceil_log2(larger(product.m(), product.n())))),
        blocked_(fold_shift_ == side_shift && (product.a.columns.is_closer_than(product.a.rows) ||
                                               product.b.rows.is_closer_than(product.b.columns))) {}

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index part = team.rank();
    const Index first_row = tiles_.take_digit(part) * tile_rows;
    Sums sums;
    accumulate(team, first_row, split_.depths(product_.k(), 512, part), sums);
    auto* total = team.template scratch<Sum>();
    add_warps(team, sums, total);
    store(team.thread(), product_.c.data + part * split_.bytes_apart, first_row, total);
  }

 private:
  using Sums = WarpTile<Team, Lanes, Scalar, Rows, Columns>;

  LONGSTRIDE_INLINE void accumulate(const Team& team, Index first_row, Span depths,
                                    Sums& sums) const {
    const int g = Lanes::group(team.lane());
    const int in_fold = g & ((1 << fold_shift_) - 1);
    const std::byte* rows[Rows];
    const std::byte* columns[Columns];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      rows[r] = product_.a.data + product_.a.rows.clamped_offset(first_row + (in_fold + side * r));
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      columns[j] = product_.b.data + product_.b.columns.clamped_offset(in_fold + side * j);
    }

    const int per_step = Rows > 1 ? 4 : Team::lanes >> fold_shift_;
    const int lane_depth =
        ((g >> fold_shift_) * 4 + Lanes::depth(team.lane())) * (blocked_ ? steps : 1);
    const int step_depth = blocked_ ? 1 : per_step;
    const int per_turn = steps * per_step;
    LONGSTRIDE_NO_UNROLL
    for (Index left = depths.size() - Index{team.warp()} * per_turn; left > 0;
         left -= Index{warps} * per_turn) {
      Scalar a[steps][Rows]{};
      Scalar b[steps][Columns]{};
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) {
        const int ahead = lane_depth + step * step_depth;
        if (ahead >= left) continue;
        const Index a_offset = product_.a.columns.offset(depths.end - left + ahead);
        const Index b_offset = product_.b.rows.offset(depths.end - left + ahead);
        LONGSTRIDE_UNROLL
        for (int r = 0; r < Rows; ++r) {
          a[step][r] = load_element<Scalar, Converts>(product_.a.type, rows[r] + a_offset);
        }
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) {
          b[step][j] = load_element<Scalar, Converts>(product_.b.type, columns[j] + b_offset);
        }
      }
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step) multiply(team, a[step], b[step], sums);
    }
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, const Scalar (&a)[Rows],
                                  const Scalar (&b)[Columns], Sums& sums) const {
    Sum left[Rows];
    Sum right[Columns];
    to_factors(product_.a, a, left);
    to_factors(product_.b, b, right);
    sums.add_products(team, left, right);
  }

  LONGSTRIDE_INLINE void add_warps(const Team& team, const Sums& sums, Sum* total) const {
    Sum* mine = total + Lanes::group(team.lane());
    LONGSTRIDE_NO_UNROLL
    for (int warp = 0; warp < warps; ++warp) {
      if (warp == team.warp()) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Lanes::results * Columns; ++j) {
          const int block = j / Lanes::results;
          const int result = j % Lanes::results;
          const int column = block * side + Lanes::result_group(team.lane(), result);
          LONGSTRIDE_UNROLL
          for (int r = 0; r < Rows; ++r) {
            Sum& sum = mine[column * tile_rows + side * r];
            sum = (warp == 0 ? Sum{} : sum) + sums(r, block, result);
          }
        }
      }
      team.barrier();
    }
  }

  LONGSTRIDE_INLINE void store(int thread, std::byte* c, Index first_row, const Sum* total) const {
    for (int place = thread; place < tile_rows * tile_columns; place += threads) {
      const Index row = first_row + place % tile_rows;
      const int column = place / tile_rows;
      if (row >= product_.m() || column >= product_.n()) continue;
      Sum sum{};
      for (int fold = 0; fold < side; fold += 1 << fold_shift_) {
        sum += total[place + fold * (tile_rows + 1)];
      }
      update_(c + product_.c.rows.offset(row) + product_.c.columns.offset(column), sum);
    }
  }

  Update<Scalar, Sum> update_;
  Operands product_;
  DepthSplit split_;
  Divisor tiles_;
  int fold_shift_;
  /// Where k is contiguous, a lane takes neighbouring depths: each load then asks for whole lines.
  bool blocked_;
};

}  // namespace longstride::detail
