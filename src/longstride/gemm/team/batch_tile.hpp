#pragma once

// A tile of a batched operand, a few matrices by some rows by some columns, in scratch memory.

#include <algorithm>
#include <array>

#include <longstride/arch/bits.hpp>
#include <longstride/gemm/product.hpp>
#include <longstride/primitives/small_divisor.hpp>

namespace longstride::detail::gemm {

struct BatchTileExtents {
  int matrices;
  int rows;
  int columns;
};

/// Threads walk the tile in the order of the operand's memory, whichever axis is the fastest.
class BatchTile {
 public:
  /// An odd distance between matrices puts them into different banks.
  static constexpr int matrix_size(int rows, int columns) { return rows * columns | 1; }

  BatchTile(const Operand& operand, BatchTileExtents extents, int threads) : operand_(operand) {
    const bool is_shared = operand.matrices.stride == 0;
    const bool rows_first = operand.rows.is_closer_than(operand.columns);
    matrix_pitch = is_shared ? 0 : matrix_size(extents.rows, extents.columns);
    row_pitch = rows_first ? 1 : extents.columns;
    column_pitch = rows_first ? extents.rows : 1;
    size = larger(matrix_pitch * extents.matrices, extents.rows * extents.columns);
    std::array<Side, 3> sides{
        {{0, is_shared ? 1 : extents.matrices, matrix_pitch, operand.matrices.stride},
         {1, extents.rows, row_pitch, operand.rows.stride},
         {2, extents.columns, column_pitch, operand.columns.stride}}};
    std::ranges::sort(sides, {},
                      [](const Side& side) { return std::pair(side.extent == 1, side.stride); });
    std::ranges::copy(sides, sides_);
    inner_ = SmallDivisor(sides[0].extent);
    middle_ = SmallDivisor(sides[1].extent);
    const int plane = sides[0].extent * sides[1].extent;
    planes_at_once_ = planes_to_share(plane, sides[2].extent, threads);
    places_ = plane * planes_at_once_;
  }

  [[nodiscard]] LONGSTRIDE_INLINE const Operand& operand() const { return operand_; }

  /// Calls visit(place, pitch, elements, count) for runs of `count` elements, at most Count, which
  /// lie `pitch` apart in scratch. `present` is the part of the tile that is within the operand.
  template <int Count, int Threads, class Byte, class Visit>
  LONGSTRIDE_INLINE void for_each_run(int thread, Byte* first, BatchTileExtents present,
                                      const Visit& visit) const {
    const auto limit = [&](const Side& side) {
      return smaller(side.extent, side.axis == 0   ? present.matrices
                                  : side.axis == 1 ? present.rows
                                                   : present.columns);
    };
    const int limits[] = {limit(sides_[0]), limit(sides_[1]), limit(sides_[2])};
    const int pitch = planes_at_once_ * sides_[2].pitch;
    const Index stride = planes_at_once_ * sides_[2].stride;
    LONGSTRIDE_NO_UNROLL
    for (int number = thread; number < places_; number += Threads) {
      int outer = number;
      const int inner = inner_.take_digit(outer);
      const int middle = middle_.take_digit(outer);
      if (inner >= limits[0] || middle >= limits[1]) continue;
      int place = inner * sides_[0].pitch + middle * sides_[1].pitch + outer * sides_[2].pitch;
      Byte* next =
          first + (inner * sides_[0].stride + middle * sides_[1].stride + outer * sides_[2].stride);
      LONGSTRIDE_NO_UNROLL
      for (int left = limits[2] - outer; left > 0; left -= Count * planes_at_once_) {
        Byte* elements[Count];
        LONGSTRIDE_UNROLL
        for (int i = 0; i < Count; ++i, next += stride) elements[i] = next;
        visit(place, pitch, elements, [&](int i) { return i * planes_at_once_ < left; });
        place += Count * pitch;
      }
    }
  }

  int matrix_pitch;
  int row_pitch;
  int column_pitch;
  int size;

 private:
  struct Side {
    int axis;
    int extent;
    int pitch;
    Index stride;
  };

  /// More planes at once leave fewer threads idle, but give each shorter runs for its set-up.
  static int planes_to_share(int plane, int planes, int threads) {
    constexpr int set_up = 4;  // In elements.
    const auto time = [&](int count) {
      return ceil_div(Index{plane} * count, threads) *
             (set_up + round_up(ceil_div(planes, count), 4));
    };
    int best = 1;
    for (int passes = 1; passes <= 8; ++passes) {
      const int count = std::clamp(passes * threads / plane, 1, planes);
      if (time(count) < time(best)) best = count;
    }
    return best;
  }

  Operand operand_;
  Side sides_[3]{};
  SmallDivisor inner_;
  SmallDivisor middle_;
  int planes_at_once_;
  int places_;
};

}  // namespace longstride::detail::gemm
