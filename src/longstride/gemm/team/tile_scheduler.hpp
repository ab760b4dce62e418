#pragma once

#include <longstride/gemm/product.hpp>
#include <longstride/gemm/tuning.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// The work of one team: a tile of C, and its k-tiles.
struct TileWork {
  Index matrix;
  Index split;
  Index first_row;
  Index first_column;
  int rows;
  int columns;
};

/// Numbers the tiles of a batch, and deals out the k-tiles of split-K. Tiles go down a band of rows
/// first, so that teams that run together cover a near-square part of C and share their panels in
/// the cache.
template <int Rows, int TileK>
class TileScheduler {
  static constexpr Index band_height = tuning::band_tiles;

 public:
  TileScheduler(const Product& product, Index splits, int columns)
      : k_tiles_per_split_(ceil_div(product.k(), TileK) / splits),
        longer_splits_(ceil_div(product.k(), TileK) % splits),
        m_(product.m()),
        n_(product.n()),
        k_(product.k()),
        tiles_(ceil_div(m_, Rows) * ceil_div(n_, columns)),
        splits_(splits),
        band_tiles_(band_height * ceil_div(n_, columns)),
        last_band_((ceil_div(m_, Rows) - 1) % band_height + 1),
        full_bands_(ceil_div(m_, Rows) / band_height),
        teams_(tiles_.value() * splits * product.count()),
        columns_(columns) {}

  [[nodiscard]] Index teams() const { return teams_; }

  [[nodiscard]] LONGSTRIDE_INLINE TileWork work_of(Index team) const {
    // Each division leaves its quotient in place, so a variable is named for what it ends as.
    Index matrix = team;
    Index band = tiles_.take_digit(matrix);
    const Index split = splits_.take_digit(matrix);
    Index across = band_tiles_.take_digit(band);
    Index down = band * band_height;
    if (band < full_bands_) {
      down += across % band_height;
      across /= band_height;
    } else {
      down += last_band_.take_digit(across);
    }
    const Span rows = tile(m_, Rows, down);
    const Span columns = tile(n_, columns_, across);
    return {matrix,
            split,
            rows.begin,
            columns.begin,
            static_cast<int>(rows.size()),
            static_cast<int>(columns.size())};
  }

  struct KTiles {
    Index count;
    Index first_k;
    int last_size;
  };

  [[nodiscard]] LONGSTRIDE_INLINE KTiles k_tiles_of(Index split) const {
    const Index count = k_tiles_per_split_ + (split < longer_splits_ ? 1 : 0);
    const Index first_k = TileK * (split * k_tiles_per_split_ + smaller(split, longer_splits_));
    return {count, first_k,
            arch::kept_in_registers(
                static_cast<int>(smaller<Index>(k_ - first_k - (count - 1) * TileK, TileK)))};
  }

 private:
  Index k_tiles_per_split_;
  Index longer_splits_;
  Index m_;
  Index n_;
  Index k_;
  Divisor tiles_;
  Divisor splits_;
  Divisor band_tiles_;
  Divisor last_band_;
  Index full_bands_;
  Index teams_;
  int columns_;
};

}  // namespace longstride::detail::gemm
