#pragma once

#include <algorithm>

#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail {

/// Cuts a change of layout into tiles that are long in both the output's fastest loop (`across`)
/// and the input's (`down`). If one of them is short, the other takes up the room.
class LayoutTiles {
 public:
  struct Tile {
    Odometer::Place corner;
    int across;
    int down;
  };

  /// `side` is a power of two: the width of a tile when both loops are long.
  LayoutTiles(Traversal traversal, Index capacity, Index side)
      : down_(traversal.take(traversal.fastest_input_loop())),
        across_(traversal.take(0)),
        outer_(traversal),
        tile_down_(fit(down_.extent, capacity / std::min(across_.extent, side), side)),
        tile_across_(fit(across_.extent, capacity / tile_down_, side)),
        tiles_across_(ceil_div(across_.extent, tile_across_)),
        planes_(traversal.size()),
        count_(tiles_across_.value() * planes_.value() * ceil_div(down_.extent, tile_down_)) {}

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] LONGSTRIDE_INLINE const Loop& across() const { return across_; }
  [[nodiscard]] LONGSTRIDE_INLINE const Loop& down() const { return down_; }
  [[nodiscard]] LONGSTRIDE_INLINE int tile_across() const { return tile_across_; }
  [[nodiscard]] LONGSTRIDE_INLINE int tile_down() const { return tile_down_; }

  LONGSTRIDE_INLINE Tile operator[](Index which) const {
    // Tiles follow the output's memory, which keeps the pages in use at one time few.
    const Span across = tile(across_.extent, tile_across_, tiles_across_.take_digit(which));
    const auto plane = outer_(planes_.take_digit(which));
    const Span down = tile(down_.extent, tile_down_, which);
    return {{plane.output + across.begin * across_.output_stride + down.begin * down_.output_stride,
             plane.input + across.begin * across_.input_stride + down.begin * down_.input_stride},
            static_cast<int>(across.size()),
            static_cast<int>(down.size())};
  }

 private:
  /// A whole loop if it fits, and otherwise a length that keeps the tiles aligned.
  static int fit(Index extent, Index room, Index side) {
    return static_cast<int>(extent <= room ? extent : room < side ? room : room / side * side);
  }

  Loop down_;
  Loop across_;
  Odometer outer_;
  int tile_down_;
  int tile_across_;
  Divisor tiles_across_;
  Divisor planes_;
  Index count_;
};

/// Whether the two sides run fastest along different loops, long enough to be worth tiles.
inline bool changes_layout(const Traversal& traversal) {
  const int down = traversal.fastest_input_loop();
  return down != 0 && traversal.loops[0].extent * traversal.loops[down].extent >= 256;
}

}  // namespace longstride::detail
