#pragma once

#include <longstride/copy/layout_tiles.hpp>
#include <longstride/core/teams.hpp>

namespace longstride::detail {

/// Changes the layout through scratch memory, so that both reads and writes coalesce.
template <class Word, int Capacity = (sizeof(Word) > 8   ? 1024
                                      : sizeof(Word) > 4 ? 2048
                                                         : 4096)>
class TransposeTiles {
 public:
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = Capacity * 9 / 8 * static_cast<int>(sizeof(Word));

  explicit TransposeTiles(const Traversal& traversal)
      : tiles_(traversal, Capacity, Capacity < 2048 ? 32 : 64),
        by_down_(tiles_.tile_down()),
        by_across_(tiles_.tile_across()),
        // An odd pitch spreads a column over the banks. Short rows have no room for it.
        pitch_(tiles_.tile_down() | (tiles_.tile_down() >= 8 ? 1 : 0)),
        is_regular_(threads % tiles_.tile_down() == 0 && threads % tiles_.tile_across() == 0 &&
                    tiles_.tile_down() * tiles_.tile_across() == Capacity) {}

  [[nodiscard]] Index teams() const { return tiles_.count(); }

  /// Whether tiles of two loops are full enough for `size` words to beat boxes of many.
  [[nodiscard]] bool suits(Index size) const {
    // Small words are limited by instructions, which only the regular tile saves.
    return (is_regular_ || sizeof(Word) >= 4) &&
           size / teams() * 100 >= Index{Capacity} * (sizeof(Word) >= 8 ? 80 : 85);
  }

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const auto tile = tiles_[team.rank()];
    if (is_regular_ && tile.across * tile.down == Capacity)
      return turn_whole_tile(team, tile.corner);
    Word* scratch = team.template scratch<Word>();

    Word loaded[steps]{};
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const auto [across, down] = by_down_(team.thread() + step * threads);
      if (across < tile.across && down < tile.down)
        loaded[step] = *input_at(tile.corner, across, down);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const auto [across, down] = by_down_(team.thread() + step * threads);
      if (across < tile.across) scratch[across * pitch_ + down] = loaded[step];
    }
    team.barrier();
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const auto [down, across] = by_across_(team.thread() + step * threads);
      if (across < tile.across && down < tile.down)
        *output_at(tile.corner, across, down) = scratch[across * pitch_ + down];
    }
  }

 private:
  static constexpr int steps = Capacity / threads;

  [[nodiscard]] LONGSTRIDE_INLINE const Word* input_at(Odometer::Place corner, int across,
                                                       int down) const {
    return reinterpret_cast<const Word*>(corner.input + across * tiles_.across().input_stride +
                                         down * tiles_.down().input_stride);
  }
  [[nodiscard]] LONGSTRIDE_INLINE Word* output_at(Odometer::Place corner, int across,
                                                  int down) const {
    return reinterpret_cast<Word*>(corner.output + across * tiles_.across().output_stride +
                                   down * tiles_.down().output_stride);
  }

  /// A thread's elements lie evenly apart, so they need neither divisions nor tests.
  template <class Team>
  LONGSTRIDE_INLINE void turn_whole_tile(const Team& team, Odometer::Place corner) const {
    Word* scratch = team.template scratch<Word>();
    const auto read = by_down_(team.thread());
    const int across_step = tiles_.tile_across() / steps;
    Word loaded[steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps;
         ++step, corner.input += across_step * tiles_.across().input_stride) {
      loaded[step] = *input_at(corner, read.quotient, read.remainder);
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step)
      scratch[(read.quotient + step * across_step) * pitch_ + read.remainder] = loaded[step];
    team.barrier();
    const auto write = by_across_(team.thread());
    const int down_step = tiles_.tile_down() / steps;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps;
         ++step, corner.output += down_step * tiles_.down().output_stride) {
      *output_at(corner, write.remainder, write.quotient) =
          scratch[write.remainder * pitch_ + write.quotient + step * down_step];
    }
  }

  /// Quotient and remainder for places within a tile, by one 32-bit multiplication.
  class SmallDivisor {
   public:
    struct Result {
      int quotient;
      int remainder;
    };

    explicit SmallDivisor(int value)
        : value_(value), multiplier_((1U << 31) / static_cast<std::uint32_t>(value) + 1) {}

    LONGSTRIDE_INLINE Result operator()(int n) const {
      const auto quotient =
          static_cast<int>(std::uint64_t{multiplier_} * static_cast<std::uint32_t>(2 * n) >> 32);
      return {quotient, n - quotient * value_};
    }

   private:
    int value_;
    std::uint32_t multiplier_;
  };

  LayoutTiles tiles_;
  SmallDivisor by_down_;
  SmallDivisor by_across_;
  int pitch_;
  bool is_regular_;
};

}  // namespace longstride::detail
