#pragma once

// One stage of one operand of the tiled kernel in scratch memory: Width rows of A, or columns of B,
// by TileK steps of k.

#include <longstride/base/index.hpp>

namespace longstride::detail::gemm {

/// Rows are neighbours, or, `k_major`, steps of k are. Following the operand's own order lets 16
/// bytes move at once. The gaps put what a warp reads together into different banks.
template <class Item, int Width, int TileK, int GapBytes, bool MayBeKMajor>
struct Panel {
  using Element = Item;
  static constexpr int bytes = sizeof(Element);
  static constexpr int width = Width;
  static constexpr int tile_k = TileK;
  static constexpr bool may_be_k_major = MayBeKMajor;
  static constexpr int pitch = Width + GapBytes / bytes;
  static constexpr int row_gap = larger(4, 16 / bytes);
  static constexpr int rows_per_gap = bytes == 2 ? 1 : larger(1, 128 / (TileK * bytes));

  /// Gaps of four elements would waste half of a panel of large ones, which stores four steps of k
  /// of all rows together instead.
  static constexpr bool is_in_quads = bytes == 16;
  static constexpr int quad_pitch = 4 * Width + 4;

  LONGSTRIDE_INLINE static constexpr int place(bool k_major, int row, int k) {
    if (!k_major) return k * pitch + row;
    return is_in_quads ? k / 4 * quad_pitch + 4 * row + k % 4
                       : row * TileK + row / rows_per_gap * row_gap + k;
  }

  static constexpr int size =
      larger(TileK * pitch, !MayBeKMajor  ? 0
                            : is_in_quads ? TileK / 4 * quad_pitch
                                          : Width * TileK + Width / rows_per_gap * row_gap);
};

/// Where a lane starts to read a panel.
template <class PanelType>
struct PanelReader {
  const typename PanelType::Element* start;
  bool k_major;
  int block_stride;  ///< Between the blocks of rows that it reads.

  [[nodiscard]] LONGSTRIDE_INLINE PanelReader after(int k_count) const {
    return {start + PanelType::place(k_major, 0, k_count), k_major, block_stride};
  }
};

}  // namespace longstride::detail::gemm
