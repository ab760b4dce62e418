#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/warp_tile.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// A long k and at most Columns blocks of columns of C. No element of A is used twice, so both
/// operands go from memory straight into fragments. A team takes Rows blocks of rows and one split
/// of k; its warps take turns along k and are summed in a fixed order.
template <class Team, class Scalar, int Rows, int Columns, int Teams>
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
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = tile_rows * tile_columns * static_cast<int>(sizeof(Sum));

  /// A result of at most half a block's side would leave most lanes idle. It is repeated along the
  /// diagonal of the tile instead, each fold with steps of k of its own.
  DeepProduct(const Product& product, const SplitK& split)
      : update_(product),
        product_(product),
        split_(split),
        imaginary_parts_(product.imaginary_parts()),
        tiles_(ceil_div(product.m(), tile_rows)),
        is_plain_(!product.converts() && product.a.columns.selection == nullptr &&
                  product.b.rows.selection == nullptr),
        fold_shift_(
            Rows > 1 ? side_shift
                     : smaller(int{side_shift}, arch::ceil_log2(larger(product.m(), product.n())))),
        blocked_(fold_shift_ == side_shift && (product.a.columns.is_closer_than(product.a.rows) ||
                                               product.b.rows.is_closer_than(product.b.columns))) {}

  [[nodiscard]] Index teams() const { return tiles_.value() * split_.splits; }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index split = team.rank();
    const Index first_row = tiles_.take_digit(split) * tile_rows;
    Accumulators sums(imaginary_parts_);
    const Span k_range = split_.range_of(product_.k(), 512, split);
    if (is_plain_) {
      main_loop<true>(team, first_row, k_range, sums);
    } else {
      main_loop<false>(team, first_row, k_range, sums);
    }
    auto* total = team.template scratch<Sum>();
    add_warps(team, sums, total);
    store(team.thread(), product_.c.data + split * split_.bytes_apart, first_row, total);
  }

 private:
  using Accumulators = WarpTile<Team, Scalar, Rows, Columns>;

  template <bool IsPlain>
  LONGSTRIDE_INLINE void main_loop(const Team& team, Index first_row, Span k_range,
                                   Accumulators& sums) const {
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
    const int lane_k = ((g >> fold_shift_) * 4 + Lanes::k_of(team.lane())) * (blocked_ ? steps : 1);
    const int step_k = blocked_ ? 1 : per_step;
    const int per_k_tile = steps * per_step;
    LONGSTRIDE_NO_UNROLL
    for (Index left = k_range.size() - Index{team.warp()} * per_k_tile; left > 0;
         left -= Index{warps} * per_k_tile) {
      const auto load = [&]<int Count>(const Operand& operand, const Axis& axis,
                                       const std::byte* const(&starts)[Count],
                                       Scalar(&values)[steps * Count], auto stored) {
        const std::byte* from[steps * Count];
        const auto present = [&](int i) { return lane_k + i / Count * step_k < left; };
        LONGSTRIDE_UNROLL
        for (int step = 0; step < steps; ++step) {
          const Index k = k_range.end - left + (lane_k + step * step_k);
          const Index offset = IsPlain                 ? k * axis.stride
                               : present(step * Count) ? axis.offset(k)
                                                       : 0;
          LONGSTRIDE_UNROLL
          for (int i = 0; i < Count; ++i) from[step * Count + i] = starts[i] + offset;
        }
        load_widened<decltype(stored)>(operand.type, from, present, values);
      };
      Scalar a[steps * Rows];
      Scalar b[steps * Columns];
      const auto load_a = [&](auto stored) {
        load(product_.a, product_.a.columns, rows, a, stored);
      };
      const auto load_b = [&](auto stored) {
        load(product_.b, product_.b.rows, columns, b, stored);
      };
      if constexpr (IsPlain) {
        load_a(Scalar{});
        load_b(Scalar{});
      } else {
        with_stored_type<Scalar>(product_.a.type, load_a);
        with_stored_type<Scalar>(product_.b.type, load_b);
      }
      LONGSTRIDE_UNROLL
      for (int step = 0; step < steps; ++step)
        multiply(team, a + step * Rows, b + step * Columns, sums);
    }
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, const Scalar* a, const Scalar* b,
                                  Accumulators& sums) const {
    Sum left[Rows];
    Sum right[Columns];
    to_operands(product_.a, a, left);
    to_operands(product_.b, b, right);
    sums.add_products(team, left, right);
  }

  LONGSTRIDE_INLINE void add_warps(const Team& team, const Accumulators& sums, Sum* total) const {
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
  SplitK split_;
  ImaginaryParts imaginary_parts_;
  Divisor tiles_;
  bool is_plain_;  ///< No load then stands between one address and the next.
  int fold_shift_;
  /// Where k is contiguous, a lane takes neighbouring steps of k: each load then asks for whole
  /// lines.
  bool blocked_;
};

}  // namespace longstride::detail::gemm
