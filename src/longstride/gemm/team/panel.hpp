#pragma once

// One stage of one operand of the tiled kernel in scratch memory: Width rows of A, or columns of B,
// by Depth steps of k.

#include <longstride/base/index.hpp>

namespace longstride::detail::gemm {

/// Rows are neighbours, or, `by_depth`, depths are. Following the operand's own order lets 16 bytes
/// move at once. The gaps put what a warp reads together into different banks.
template <class Item, int Width, int Depth, int GapBytes, bool MayBeByDepth>
struct Panel {
  using Element = Item;
  static constexpr int bytes = sizeof(Element);
  static constexpr int width = Width;
  static constexpr int depth = Depth;
  static constexpr bool may_be_by_depth = MayBeByDepth;
  static constexpr int pitch = Width + GapBytes / bytes;
  static constexpr int row_gap = larger(4, 16 / bytes);
  static constexpr int rows_per_gap = bytes == 2 ? 1 : larger(1, 128 / (Depth * bytes));

  /// Gaps of four elements would waste half of a panel of large ones, which stores four depths of
  /// all rows together instead.
  static constexpr bool is_in_quads = bytes == 16;
  static constexpr int quad_pitch = 4 * Width + 4;

  LONGSTRIDE_INLINE static constexpr int place(bool by_depth, int row, int at_depth) {
    if (!by_depth) return at_depth * pitch + row;
    return is_in_quads ? at_depth / 4 * quad_pitch + 4 * row + at_depth % 4
                       : row * Depth + row / rows_per_gap * row_gap + at_depth;
  }

  static constexpr int size =
      larger(Depth * pitch, !MayBeByDepth ? 0
                            : is_in_quads ? Depth / 4 * quad_pitch
                                          : Width * Depth + Width / rows_per_gap * row_gap);
};

/// Where a lane starts to read a panel.
template <class Layout>
struct PanelReader {
  const typename Layout::Element* start;
  bool by_depth;
  int block_stride;  ///< Between the blocks of rows that it reads.

  [[nodiscard]] LONGSTRIDE_INLINE PanelReader after(int depths) const {
    return {start + Layout::place(by_depth, 0, depths), by_depth, block_stride};
  }
};

}  // namespace longstride::detail::gemm
