#pragma once

#include <longstride/gemm/product.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// Where a team's tile and its range of k begin.
struct WarpgroupWork {
  Index matrix;
  Index c_offset;  ///< Of its matrix, or of its partial sums.
  Index row;
  Index column;
  Index k;
  int k_tiles;
};

/// Tiles go down a band of rows first, so that teams that run together share their panels.
template <int Side, int Depth>
class WarpgroupTileOrder {
  static constexpr Index band_height = 16;

 public:
  WarpgroupTileOrder(const Product& product, const SplitK& split)
      : k_tiles_per_split_(ceil_div(product.k(), Depth) / split.splits),
        longer_splits_(ceil_div(product.k(), Depth) % split.splits),
        split_stride_(split.bytes_apart),
        matrix_stride_(product.c.matrices.stride),
        row_tiles_(ceil_div(product.m(), Side)),
        tiles_(row_tiles_ * ceil_div(product.n(), Side)),
        band_tiles_(band_height * ceil_div(product.n(), Side)),
        last_band_((row_tiles_ - 1) % band_height + 1),
        splits_(split.splits),
        teams_(tiles_.value() * split.splits * product.count()) {}

  [[nodiscard]] Index teams() const { return teams_; }

  [[nodiscard]] LONGSTRIDE_INLINE WarpgroupWork work_of(Index team) const {
    // Each division leaves its quotient in place, so a variable is named for what it ends as.
    Index matrix = team;
    Index band = tiles_.take_digit(matrix);
    const Index split = splits_.take_digit(matrix);
    Index across = band_tiles_.take_digit(band);
    Index down = band * band_height;
    if (down + band_height <= row_tiles_) {
      down += across % band_height;
      across /= band_height;
    } else {
      down += last_band_.take_digit(across);
    }
    return {matrix,
            matrix * matrix_stride_ + split * split_stride_,
            down * Side,
            across * Side,
            Depth * (split * k_tiles_per_split_ + smaller(split, longer_splits_)),
            static_cast<int>(k_tiles_per_split_) + (split < longer_splits_ ? 1 : 0)};
  }

 private:
  Index k_tiles_per_split_;
  Index longer_splits_;
  Index split_stride_;
  Index matrix_stride_;
  Index row_tiles_;
  Divisor tiles_;
  Divisor band_tiles_;
  Divisor last_band_;
  Divisor splits_;
  Index teams_;
};

}  // namespace longstride::detail::gemm
