#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/team/warp_tile.hpp>
#include <longstride/gemm/tuning.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// A short k, of at most 4 Steps. Up to Widest columns of B wait in scratch memory, and rows of A
/// go from memory straight into fragments. A warp reads its rows before it writes them, so C may be
/// A if a team has all columns.
template <class Team, class Scalar, int Steps, int Widest, int Teams>
class TallProduct {
  using Lanes = FragmentLanes<Team>;
  using Sum = SumOn<Team, Scalar>;
  static constexpr int side = Lanes::side;
  static constexpr int warps = 128 / Team::lanes;
  /// Enough blocks of rows to keep 128 bytes a lane in flight.
  static constexpr int blocks =
      2 *
      smaller(is_complex<Scalar> ? 2 : 4, larger(1, 64 / static_cast<int>(sizeof(Scalar)) / Steps));
  static constexpr Index rows_per_round = Index{warps} * blocks * side;
  /// Short teams keep the rows in flight close in memory. A deeper B pays only in longer ones.
  static constexpr Index most_rows = larger(4, Steps* Steps / 2) * rows_per_round;
  static constexpr int block_size = Steps * Team::lanes;  // One block of columns of B.

 public:
  static constexpr int threads = warps * Team::lanes;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes =
      larger(1, Widest / side) * block_size * static_cast<int>(sizeof(Sum));

  TallProduct(const Product& product, const TeamBlock& block)
      : update_(product),
        product_(product),
        imaginary_parts_(product.imaginary_parts()),
        rows_per_team_(smaller(round_up(block.rows, rows_per_round), Index{most_rows})),
        columns_per_team_(block.columns),
        down_(ceil_div(product.m(), rows_per_team_)),
        across_(ceil_div(product.n(), columns_per_team_)),
        goes_across_first_(product.m() > tuning::tall_rows_in_cache ||
                           !product.c.rows.is_closer_than(product.c.columns)) {}

  [[nodiscard]] Index teams() const { return down_.value() * across_.value(); }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* b = team.template scratch<Sum>();
    Index slow = team.rank();
    const Index fast = goes_across_first_ ? across_.take_digit(slow) : down_.take_digit(slow);
    const Span columns = tile(product_.n(), columns_per_team_, goes_across_first_ ? fast : slow);
    load_b(team, columns, b);
    team.barrier();

    const int g = Lanes::group(team.lane());
    const int t = Lanes::k_of(team.lane());
    Index k_offsets[Steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Steps; ++step) {
      k_offsets[step] = product_.a.columns.clamped_offset(k_of(step, t));
    }

    const Span rows = tile(product_.m(), rows_per_team_, goes_across_first_ ? slow : fast);
    LONGSTRIDE_NO_UNROLL
    for (Index done = Index{team.warp()} * blocks * side; done < rows.size();
         done += rows_per_round) {
      const Index first_row = rows.begin + done + g;
      Scalar a[Steps * blocks];
      load_a(first_row, t, k_offsets, a);
      multiply(team, first_row, columns, a, b);
    }
  }

 private:
  /// A lane's steps of k are neighbours, so that the first load of a row-major A asks for whole
  /// lines.
  LONGSTRIDE_INLINE static int k_of(int step, int t) { return t * Steps + step; }

  /// Columns are permuted so that a lane gets columns t, t + 4 and so on of C, which makes each
  /// store cover neighbouring columns.
  LONGSTRIDE_INLINE static int column_given_by(int group) {
    int column = 0;
    LONGSTRIDE_UNROLL
    for (int other = 1; other < side; ++other) {
      if (Lanes::result_column(other % 4, other / 4) == group) column = other;
    }
    return column;
  }

  /// In the order that lanes read it.
  LONGSTRIDE_INLINE void load_b(const Team& team, Span columns, Sum* b) const {
    const auto size = static_cast<int>(ceil_div(columns.size(), side)) * block_size;
    const int in_block = column_given_by(Lanes::group(team.lane()));
    LONGSTRIDE_NO_UNROLL
    for (int place = team.thread(); place < size; place += threads) {
      const int k_index = k_of(place / Team::lanes % Steps, Lanes::k_of(team.lane()));
      const Index column = columns.begin + (place / block_size * side + in_block);
      Scalar value{};
      if (k_index < product_.k() && column < columns.end) {
        value = from_parts<Scalar>(
            load_parts<RealOf<Scalar>>(product_.b.type, product_.b.at(k_index, column)));
      }
      b[place] = to_operand<Sum>(product_.b.conjugate, value);
    }
  }

  LONGSTRIDE_INLINE void load_a(Index first_row, int t, const Index (&k_offsets)[Steps],
                                Scalar (&a)[Steps * blocks]) const {
    const std::byte* rows[blocks];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < blocks; ++r) {
      rows[r] = product_.a.data + product_.a.rows.clamped_offset(first_row + Index{side} * r);
    }
    with_stored_type<Scalar>(product_.a.type, [&]<class Stored>(Stored) {
      const std::byte* from[Steps * blocks];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Steps * blocks; ++i)
        from[i] = rows[i % blocks] + arch::kept_in_registers(k_offsets[i / blocks]);
      const auto k = static_cast<int>(product_.k());
      load_widened<Stored>(
          product_.a.type, from, [&](int i) { return k_of(i / blocks, t) < k; }, a);
    });
  }

  LONGSTRIDE_INLINE void multiply(const Team& team, Index first_row, Span columns,
                                  const Scalar (&a)[Steps * blocks], const Sum* b) const {
    std::byte* rows[blocks];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < blocks; ++r) {
      rows[r] = product_.c.data + product_.c.rows.clamped_offset(first_row + Index{side} * r);
    }
    const auto rows_left = static_cast<int>(smaller(product_.m() - first_row, rows_per_round));
    const auto n = static_cast<int>(columns.size());

    b += team.lane();
    LONGSTRIDE_NO_UNROLL
    for (int first_column = 0; first_column < n; first_column += side, b += block_size) {
      WarpTile<Team, Scalar, blocks, 1> sums(imaginary_parts_);
      LONGSTRIDE_UNROLL
      for (int step = 0; step < Steps; ++step) {
        Sum left[blocks];
        to_operands(product_.a, a + step * blocks, left);
        const Sum right[] = {b[Index{step} * Team::lanes]};
        sums.add_products(team, left, right);
      }
      LONGSTRIDE_UNROLL
      for (int result = 0; result < Lanes::results; ++result) {
        const int column = first_column + Lanes::k_of(team.lane()) + 4 * result;
        if (column >= n) continue;
        const Index offset = product_.c.columns.offset(columns.begin + column);
        std::byte* elements[blocks];
        LONGSTRIDE_UNROLL
        for (int r = 0; r < blocks; ++r) elements[r] = rows[r] + offset;
        update_(
            elements, [&](int r) { return side * r < rows_left; },
            [&](int r) { return sums(r, 0, result); });
      }
    }
  }

  Update<Scalar, Scalar> update_;
  Operands product_;
  ImaginaryParts imaginary_parts_;
  Index rows_per_team_;
  Index columns_per_team_;
  Divisor down_;
  Divisor across_;
  bool goes_across_first_;
};

}  // namespace longstride::detail::gemm
