#pragma once

#include <cstdint>

#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/traversal.hpp>
#include <longstride/primitives/small_divisor.hpp>

namespace longstride::detail::copy {

/// One side of a tile, as lines of elements that are neighbours in memory. Offsets are in that
/// memory and places in scratch, both in bytes from the corner of the tile.
struct TileLines {
  static constexpr int most_lines = 256;

  struct Edge {
    SmallDivisor length;
    int scratch_stride;
    Index stride;
  };

  /// An offset and a place in one word.
  struct Position {
    std::uint64_t bits;

    [[nodiscard]] LONGSTRIDE_INLINE Index offset() const {
      return static_cast<Index>(bits << 16 >> 16);
    }
    [[nodiscard]] LONGSTRIDE_INLINE int place() const { return static_cast<int>(bits >> 48); }
  };

  /// Where step `n` of the edges from `first_edge` to `end_edge` lies. The last of them has no end.
  [[nodiscard]] LONGSTRIDE_INLINE Position locate(int n, int first_edge, int end_edge) const {
    Index offset = 0;
    int place = 0;
    LONGSTRIDE_NO_UNROLL
    for (int d = first_edge; d < end_edge; ++d) {
      const int digit = d + 1 < end_edge ? edges[d].length.take_digit(n) : n;
      offset += digit * edges[d].stride;
      place += digit * edges[d].scratch_stride;
    }
    return {static_cast<std::uint64_t>(place) << 48 | static_cast<std::uint64_t>(offset)};
  }

  /// The first `line_edges` make up a line, and the others count the lines.
  Edge edges[Traversal::capacity]{};
  int edge_count = 0;
  int line_edges = 0;
  int count = 1;
  int length = 1;
  /// From one element of a line to the next.
  Index stride = 0;

  /// In scratch memory a line is a row of like segments, one for each step of its last edge.
  SmallDivisor segment;
  int segment_scratch_stride = 0;
  /// So many segments are more than a strip can start before its line.
  int lead_segments = 0;

  /// A line is taken in strips, from the aligned address before its start.
  SmallDivisor strips;
  int strip_count = 0;  ///< Of all lines.
  int lead_mask = 0;
};

/// What a kernel tells the plan about itself.
struct TileFormat {
  int output_bytes;
  int input_bytes;
  int held_bytes;  ///< Of an element in scratch memory.
  int pack;        ///< Elements in an access to memory.
  int step;        ///< Elements in the accesses that a group of lanes makes together.
  int strip;       ///< Elements that the group takes of a line.
  int room_bytes;
  int longest_segment;
};

/// Whether the two sides take the loops in different orders, in enough steps to pay for a plan.
bool is_worth_tiles(const Traversal& traversal, Index processors);

/// Whether the fastest loop of each side steps from one word to the next.
bool has_dense_lines(const Traversal& traversal, Index word_bytes);

/// Cuts a copy whose sides run fastest along different loops into tiles of one shape. A tile takes
/// as many loops as it needs to have long lines on both sides, so short loops cost nothing.
class Permutation {
 public:
  Permutation(const Traversal& traversal, const TileFormat& format, Index teams_wanted);

  [[nodiscard]] Index tile_count() const { return tile_count_; }
  [[nodiscard]] LONGSTRIDE_INLINE const TileLines& reads() const { return reads_; }
  [[nodiscard]] LONGSTRIDE_INLINE const TileLines& writes() const { return writes_; }

  /// Moves a place within its row of banks, so that the lanes of a write meet in few of them.
  [[nodiscard]] LONGSTRIDE_INLINE int swizzled(int place) const {
    return place ^ (place >> swizzle_shift_ & swizzle_mask_);
  }

  /// The same for a place in each half of a word.
  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t swizzled_pair(std::uint32_t places) const {
    return places ^
           (places >> swizzle_shift_ & static_cast<std::uint32_t>(swizzle_mask_) * 0x10001U);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Odometer::Place start() const { return start_; }

  /// In bytes from start().
  struct Corner {
    Index output;
    Index input;
  };

  /// Whether a word that holds a part of this tile may reach outside the input.
  [[nodiscard]] LONGSTRIDE_INLINE bool is_outermost(const Corner& place) const {
    return place.input < inner_corners_.begin || place.input >= inner_corners_.end;
  }

  /// The last tile along a loop is moved back to end with it. It repeats a few elements, which
  /// saves every tile a test of its bounds.
  [[nodiscard]] LONGSTRIDE_INLINE Corner corner(Index tile) const {
    Corner place{0, 0};
    LONGSTRIDE_NO_UNROLL
    for (int d = 0; d < cut_count_; ++d) {
      const Cut& cut = cuts_[d];
      const Index begin = smaller(cut.tiles.take_digit(tile) * cut.length, cut.last_begin);
      place.output += begin * cut.output_stride;
      place.input += begin * cut.input_stride;
    }
    return place;
  }

 private:
  /// A loop that takes several tiles.
  struct Cut {
    Divisor tiles;
    Index length;
    Index last_begin;
    Index output_stride;
    Index input_stride;
  };

  void choose_swizzle(const TileFormat& format, int samples);

  Odometer::Place start_;
  TileLines reads_;
  TileLines writes_;
  int swizzle_shift_ = 0;
  int swizzle_mask_ = 0;
  Cut cuts_[Traversal::capacity]{};
  int cut_count_ = 0;
  Index tile_count_ = 1;
  Span inner_corners_;
};

}  // namespace longstride::detail::copy
