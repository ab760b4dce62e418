#pragma once

#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/tuning.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// The work of one team: a tile of C, and its k-tiles.
struct TileWork {
  Index matrix;
  Index cut_tile;  ///< Its number among the tiles whose k is cut, or negative.
  Index split;
  Index first_row;
  Index first_column;
  int rows;
  int columns;
};

/// Numbers the tiles of a batch, and deals out the k-tiles of those that are cut: all in split-K,
/// or else a tail. Whole tiles come first and short parts last, which fill the gaps. Tiles go down
/// a band of rows first, so that teams that run together cover a near-square part of C and share
/// their panels in the cache.
template <int TileK>
class TileScheduler {
  static constexpr Index band_height = tuning::band_tiles;

 public:
  TileScheduler(const Product& product, const TeamBlock& block, Index splits, const Tail& tail)
      : k_tiles_(ceil_div(product.k(), TileK)),
        k_tiles_per_split_(tail.tiles > 0 ? tail.steps : k_tiles_ / splits),
        longer_splits_(k_tiles_ % splits),
        m_(product.m()),
        n_(product.n()),
        k_(product.k()),
        tiles_(ceil_div(m_, block.rows) * ceil_div(n_, block.columns)),
        cut_tiles_(tail.tiles > 0 ? tail.tiles : tiles_.value() * product.count()),
        band_tiles_(band_height * ceil_div(n_, block.columns)),
        last_band_((ceil_div(m_, block.rows) - 1) % band_height + 1),
        full_bands_(ceil_div(m_, block.rows) / band_height),
        whole_tiles_(tiles_.value() * product.count() - cut_tiles_.value()),
        splits_(tail.tiles > 0 ? ceil_div(k_tiles_, tail.steps) : splits),
        rows_(block.rows),
        columns_(block.columns) {}

  [[nodiscard]] Index teams() const { return whole_tiles_ + cut_tiles_.value() * splits_; }
  [[nodiscard]] LONGSTRIDE_INLINE Index splits() const { return splits_; }

  [[nodiscard]] LONGSTRIDE_INLINE TileWork work_of(Index team) const {
    // Each division leaves its quotient in place, so a variable is named for what it ends as.
    Index split = larger<Index>(team - whole_tiles_, 0);
    const Index cut_tile = cut_tiles_.take_digit(split) + smaller<Index>(team - whole_tiles_, 0);
    Index matrix = whole_tiles_ + cut_tile;
    Index band = tiles_.take_digit(matrix);
    Index across = band_tiles_.take_digit(band);
    Index down = band * band_height;
    if (band < full_bands_) {
      down += across % band_height;
      across /= band_height;
    } else {
      down += last_band_.take_digit(across);
    }
    const Span rows = tile(m_, rows_, down);
    const Span columns = tile(n_, columns_, across);
    return {matrix,
            cut_tile,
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

  [[nodiscard]] LONGSTRIDE_INLINE KTiles k_tiles_of(const TileWork& work) const {
    const Index first = work.split * k_tiles_per_split_ + smaller(work.split, longer_splits_);
    const Index most = k_tiles_per_split_ + (work.split < longer_splits_ ? 1 : 0);
    const Index count = work.cut_tile < 0 ? k_tiles_ : smaller(most, k_tiles_ - first);
    const Index first_k = TileK * first;
    return {count, first_k,
            arch::kept_in_registers(
                static_cast<int>(smaller<Index>(k_ - first_k - (count - 1) * TileK, TileK)))};
  }

 private:
  Index k_tiles_;
  Index k_tiles_per_split_;
  Index longer_splits_;
  Index m_;
  Index n_;
  Index k_;
  Divisor tiles_;
  Divisor cut_tiles_;
  Divisor band_tiles_;
  Divisor last_band_;
  Index full_bands_;
  Index whole_tiles_;
  Index splits_;
  int rows_;
  int columns_;
};

}  // namespace longstride::detail::gemm
