#pragma once

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/warp_tile.hpp>

namespace longstride::detail {

/// A long k and at most 8 Columns columns of C. No element of A is used twice, so both operands go
/// from memory straight into the matrix units. A team takes 8 Rows rows and one part of k; its
/// warps take turns along k and are summed in a fixed order.
template <class Scalar, int Rows, int Columns, bool Converts = false>
class DeepProduct {
  static constexpr int warps = 4;
  /// Steps of k that are loaded together.
  static constexpr int steps = smaller(
      8, larger(1, 256 / static_cast<int>(sizeof(Wide<Scalar>)) / (Rows + Columns) / 2 * 2));
  static constexpr int pairs = (Rows + 1) / 2;
  static constexpr int tile_rows = 8 * Rows;
  static constexpr int tile_columns = 8 * Columns;

 public:
  static constexpr int threads = warps * warp_size;
  static constexpr int teams_per_processor = Rows == 1                            ? 4
                                             : is_complex<Scalar> || Columns == 4 ? 2
                                                                                  : 3;
  static constexpr int scratch_bytes =
      tile_rows * tile_columns * static_cast<int>(sizeof(Wide<Scalar>));

  static Index tiles(const Product& product) { return ceil_div(product.m(), tile_rows); }

  /// A result of at most 4 x 4 would leave most lanes idle. It is repeated along the diagonal of
  /// the tile instead, each fold with depths of its own.
  DeepProduct(const Product& product, const DepthSplit& split)
      : product_(product),
        split_(split),
        tiles_(tiles(product)),
        fold_shift_(Rows > 1 ? 3 : smaller(3, arch::ceil_log2(larger(product.m(), product.n())))),
        blocked_(fold_shift_ == 3 && (product.a.columns.is_closer_than(product.a.rows) ||
                                      product.b.rows.is_closer_than(product.b.columns))) {}

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index part = team.rank();
    const Index first_row = tiles_.take_digit(part) * tile_rows;
    Sums sums;
    accumulate(team, first_row, split_.depths(product_.k(), 512, part), sums);
    auto* total = team.template scratch<Wide<Scalar>>();
    add_warps(team, sums, total);
    store(team.thread(), product_.c.data + part * split_.bytes_apart, first_row, total);
  }

 private:
  using Sums = WarpTile<Scalar>[pairs][Columns];

  template <class Team>
  LONGSTRIDE_INLINE void accumulate(const Team& team, Index first_row, Span depths,
                                    Sums& sums) const {
    const int g = team.lane() / 4;
    const int in_fold = g & ((1 << fold_shift_) - 1);
    const std::byte* rows[Rows];
    const std::byte* columns[Columns];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      rows[r] = product_.a.data + product_.a.rows.clamped_offset(first_row + (in_fold + 8 * r));
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      columns[j] = product_.b.data + product_.b.columns.clamped_offset(in_fold + 8 * j);
    }

    const int per_step = Rows > 1 ? 4 : warp_size >> fold_shift_;
    const int lane_depth = ((g >> fold_shift_) * 4 + team.lane() % 4) * (blocked_ ? steps : 1);
    const int step_depth = blocked_ ? 1 : per_step;
    const int per_turn = steps * per_step;
    LONGSTRIDE_NO_UNROLL
    for (Index left = depths.size() - Index{team.warp()} * per_turn; left > 0;
         left -= Index{warps} * per_turn) {
      Scalar a[steps][2 * pairs]{};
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

  template <class Team>
  LONGSTRIDE_INLINE void multiply(const Team& team, const Scalar (&a)[2 * pairs],
                                  const Scalar (&b)[Columns], Sums& sums) const {
    LONGSTRIDE_UNROLL
    for (int pair = 0; pair < pairs; ++pair) {
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Columns; ++j) {
        sums[pair][j].add_product(team, widen(product_.a, a[2 * pair]),
                                  widen(product_.a, a[2 * pair + 1]), widen(product_.b, b[j]));
      }
    }
  }

  template <class Team>
  LONGSTRIDE_INLINE void add_warps(const Team& team, const Sums& sums, Wide<Scalar>* total) const {
    Wide<Scalar>* mine = total + (team.lane() % 4 * 2 * tile_rows + team.lane() / 4);
    LONGSTRIDE_NO_UNROLL
    for (int warp = 0; warp < warps; ++warp) {
      if (warp == team.warp()) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < 2 * Columns; ++j) {
          LONGSTRIDE_UNROLL
          for (int r = 0; r < Rows; ++r) {
            Wide<Scalar>& sum = mine[(j / 2 * 8 + j % 2) * tile_rows + 8 * r];
            sum = (warp == 0 ? Wide<Scalar>{} : sum) + sums[r / 2][j / 2](r % 2, j % 2);
          }
        }
      }
      team.barrier();
    }
  }

  LONGSTRIDE_INLINE void store(int thread, std::byte* c, Index first_row,
                               const Wide<Scalar>* total) const {
    for (int place = thread; place < tile_rows * tile_columns; place += threads) {
      const Index row = first_row + place % tile_rows;
      const int column = place / tile_rows;
      if (row >= product_.m() || column >= product_.n()) continue;
      Wide<Scalar> sum{};
      for (int fold = 0; fold < 8; fold += 1 << fold_shift_) {
        sum += total[place + fold * (tile_rows + 1)];
      }
      update_element<Scalar>(
          product_, c + product_.c.rows.offset(row) + product_.c.columns.offset(column), sum);
    }
  }

  Product product_;
  DepthSplit split_;
  Divisor tiles_;
  int fold_shift_;
  /// Where k is contiguous, a lane takes neighbouring depths: each load then asks for whole lines.
  bool blocked_;
};

}  // namespace longstride::detail
