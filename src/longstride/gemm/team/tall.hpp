#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/warp_tile.hpp>

namespace longstride::detail {

/// Tall A times small B, with k at most 4 Steps. B waits in scratch memory, and rows of A go from
/// memory straight into the matrix units. A warp reads its rows before it writes them, so C may be
/// A.
template <class Scalar, int Steps, bool Converts = false>
class TallProduct {
  static constexpr int warps = 4;
  /// Enough 16-row tiles to keep 128 bytes a lane in flight.
  static constexpr int tiles = smaller(4, larger(1, 64 / static_cast<int>(sizeof(Scalar)) / Steps));
  static constexpr Index rows_per_round = Index{warps} * tiles * 16;
  static constexpr int block_size = Steps * warp_size;  // Eight columns of B.

 public:
  static constexpr int threads = warps * warp_size;
  static constexpr int teams_per_processor = Steps * sizeof(Wide<Scalar>) > 64           ? 2
                                             : sizeof(RealOf<Scalar>) == 4 && Steps >= 4 ? 3
                                                                                         : 4;
  static constexpr int widest =
      smaller(64, 32768 / (4 * Steps * static_cast<int>(sizeof(Wide<Scalar>))));
  static constexpr int scratch_bytes =
      widest / 8 * block_size * static_cast<int>(sizeof(Wide<Scalar>));

  /// Several rounds a team pay for loading B, once there are enough teams to fill the device.
  TallProduct(const Product& product, Index processors)
      : product_(product),
        rows_per_team_(rows_per_round *
                       smaller<Index>(8, 1 + product.m() / rows_per_round / (16 * processors))) {}

  [[nodiscard]] Index teams() const { return ceil_div(product_.m(), rows_per_team_); }

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* b = team.template scratch<Wide<Scalar>>();
    load_b(team.thread(), b);
    team.barrier();

    const int g = team.lane() / 4;
    const int t = team.lane() % 4;
    Index depth_offsets[Steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Steps; ++step) {
      depth_offsets[step] = product_.a.columns.clamped_offset(depth_of(step, t));
    }

    const Span rows = tile(product_.m(), rows_per_team_, team.rank());
    LONGSTRIDE_NO_UNROLL
    for (Index done = Index{team.warp()} * tiles * 16; done < rows.size(); done += rows_per_round) {
      const Index first_row = rows.begin + done + g;
      Scalar a[2 * tiles][Steps];
      load_a(first_row, t, depth_offsets, a);
      multiply(team, first_row, a, b);
    }
  }

 private:
  /// A lane's depths are neighbours, so that the first load of a row-major A asks for whole lines.
  LONGSTRIDE_INLINE static int depth_of(int step, int t) { return t * Steps + step; }

  /// In the order that lanes read it. Columns are permuted so that lane t gets columns t and t + 4
  /// of C, which makes each store cover neighbouring columns.
  LONGSTRIDE_INLINE void load_b(int thread, Wide<Scalar>* b) const {
    const auto size = static_cast<int>(ceil_div(product_.n(), 8)) * block_size;
    for (int place = thread; place < size; place += threads) {
      const int g = place % warp_size / 4;
      const int depth = depth_of(place / warp_size % Steps, place % 4);
      const int column = place / block_size * 8 + g / 2 + g % 2 * 4;
      Scalar value{};
      if (depth < product_.k() && column < product_.n()) {
        value = load_element<Scalar, Converts>(product_.b.type, product_.b.at(depth, column));
      }
      b[place] = widen(product_.b, value);
    }
  }

  LONGSTRIDE_INLINE void load_a(Index first_row, int t, const Index (&depth_offsets)[Steps],
                                Scalar (&a)[2 * tiles][Steps]) const {
    const std::byte* rows[2 * tiles];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < 2 * tiles; ++r) {
      rows[r] = product_.a.data + product_.a.rows.clamped_offset(first_row + Index{8} * r);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Steps; ++step) {
      const bool present = depth_of(step, t) < static_cast<int>(product_.k());
      LONGSTRIDE_UNROLL
      for (int r = 0; r < 2 * tiles; ++r) {
        a[r][step] =
            present ? load_element<Scalar, Converts>(product_.a.type, rows[r] + depth_offsets[step])
                    : Scalar{};
      }
    }
  }

  template <class Team>
  LONGSTRIDE_INLINE void multiply(const Team& team, Index first_row,
                                  const Scalar (&a)[2 * tiles][Steps],
                                  const Wide<Scalar>* b) const {
    std::byte* rows[2 * tiles];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < 2 * tiles; ++r) {
      rows[r] = product_.c.data + product_.c.rows.clamped_offset(first_row + Index{8} * r);
    }
    const auto rows_left = static_cast<int>(smaller(product_.m() - first_row, rows_per_round));
    const auto n = static_cast<int>(product_.n());

    b += team.lane();
    LONGSTRIDE_NO_UNROLL
    for (int first_column = 0; first_column < n; first_column += 8, b += block_size) {
      WarpTile<Scalar> sums[tiles];
      LONGSTRIDE_UNROLL
      for (int step = 0; step < Steps; ++step) {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < tiles; ++i) {
          sums[i].add_product(team, widen(product_.a, a[2 * i][step]),
                              widen(product_.a, a[2 * i + 1][step]), b[Index{step} * warp_size]);
        }
      }
      LONGSTRIDE_UNROLL
      for (int second = 0; second < 2; ++second) {
        const int column = first_column + team.lane() % 4 + 4 * second;
        if (column >= n) continue;
        const Index offset = product_.c.columns.offset(column);
        LONGSTRIDE_UNROLL
        for (int r = 0; r < 2 * tiles; ++r) {
          if (8 * r >= rows_left) continue;
          update_element<Scalar>(product_, rows[r] + offset, sums[r / 2](r % 2, second));
        }
      }
    }
  }

  Product product_;
  Index rows_per_team_;
};

}  // namespace longstride::detail
