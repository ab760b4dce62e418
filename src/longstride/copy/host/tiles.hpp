#pragma once

// A change of layout on the host.

#include <utility>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/copy/layout_tiles.hpp>
#include <longstride/elementwise/host/runs.hpp>

namespace longstride::detail {

/// Asks for the input of a tile, a little at a time.
class TilePrefetcher {
 public:
  TilePrefetcher() = default;

  TilePrefetcher(const LayoutTiles& tiles, const LayoutTiles::Tile& tile, Index word)
      : line_(tile.corner.input),
        stride_(tiles.across().input_stride),
        line_bytes_(tile.down * word),
        lines_left_(tiles.down().input_stride == word ? tile.across : 0) {
    if (stride_ == line_bytes_ && lines_left_ > 0) line_bytes_ *= std::exchange(lines_left_, 1);
  }

  void advance(Index bytes) {
    constexpr auto step = static_cast<Index>(arch::cache_line);
    for (; bytes > 0 && lines_left_ > 0; bytes -= step) {
      __builtin_prefetch(line_ + done_, 0, 2);
      done_ += step;
      if (done_ < line_bytes_) continue;
      __builtin_prefetch(line_ + line_bytes_ - 1, 0, 2);
      done_ = 0;
      if (--lines_left_ > 0) line_ += stride_;
    }
  }

 private:
  const std::byte* line_ = nullptr;
  Index stride_ = 0;
  Index line_bytes_ = 0;
  Index lines_left_ = 0;
  Index done_ = 0;
};

/// Turns each tile in a buffer. Touching a tile's lines one at a time, each once, keeps strides
/// that are powers of two from evicting one another.
template <class Word>
class TileTurner {
 public:
  static constexpr Index capacity = 16384 / bytes_of<Word>;
  static constexpr Index side = std::min<Index>(256 / bytes_of<Word>, 128);

  TileTurner(const LayoutTiles& tiles, bool streaming) : tiles_(tiles), streaming_(streaming) {}

  /// The next tile arrives meanwhile, so that memory is read and written at the same time.
  void operator()(const LayoutTiles::Tile& tile, TilePrefetcher next) {
    const Index line_bytes = tile.across * word;
    // Output lines that follow one another are written as one.
    const bool adjacent = tiles_.across().output_stride == word &&
                          tiles_.down().output_stride == line_bytes && tile.across < side;
    const Index pitch = tile.across < side ? line_bytes : line_bytes + 16;
    read(tile, pitch, next);
    if (adjacent) return write(tile.corner.output, buffer_, Index{tile.across} * tile.down, next);
    for (Index down = 0; down < tile.down; ++down) {
      write(tile.corner.output + down * tiles_.down().output_stride, buffer_ + down * pitch,
            tile.across, next);
    }
  }

 private:
  static constexpr Index word = bytes_of<Word>;

  void read(const LayoutTiles::Tile& tile, Index pitch, TilePrefetcher& next) {
    const Index across_stride = tiles_.across().input_stride;
    const Index down_stride = tiles_.down().input_stride;
    if (tile.down < 8) {
      for (Index down = 0; down < tile.down; ++down) {
        copy_strided<Word>(buffer_ + down * pitch, word, tile.corner.input + down * down_stride,
                           across_stride, tile.across);
      }
      return;
    }
    Index across = 0;
    if constexpr (word < 16) {
      constexpr Index lanes = 16 / word;
      for (; down_stride == word && tile.down >= lanes && tile.across - across >= lanes;
           across += lanes) {
        const std::byte* from = tile.corner.input + across * across_stride;
        std::byte* to = buffer_ + across * word;
        next.advance(tile.down * lanes * word / 2);
        for (Index start = 0; start < tile.down; start += lanes) {
          const Index down = std::min<Index>(start, tile.down - lanes);
          arch::transpose_square<word>(to + down * pitch, pitch, from + down * word, across_stride);
        }
      }
    }
    for (; across < tile.across; ++across) {
      copy_strided<Word>(buffer_ + across * word, pitch, tile.corner.input + across * across_stride,
                         down_stride, tile.down);
    }
  }

  void write(std::byte* to, const std::byte* from, Index count, TilePrefetcher& next) const {
    const Index stride = tiles_.across().output_stride;
    if (!streaming_ || stride != word) {
      next.advance(count * word);
      return copy_strided<Word>(to, stride, from, word, count);
    }
    // Pieces end on cache lines, so that none is read.
    constexpr Index piece = 512;
    for (Index left = count * word; left > 0;) {
      const Index size = left < 2 * piece ? left
                                          : piece - reinterpret_cast<std::intptr_t>(to) %
                                                        static_cast<Index>(arch::cache_line);
      next.advance(size);
      arch::stream_bytes(to, from, static_cast<std::size_t>(size));
      to += size;
      from += size;
      left -= size;
    }
  }

  const LayoutTiles& tiles_;
  bool streaming_;
  alignas(arch::cache_line) std::byte buffer_[capacity * word + capacity / side * 16];
};

template <class Word>
void copy_tiles(const HostExecutor& host, const Traversal& traversal) {
  // With a short side, lines are long anyway, and small tiles mix reading and writing better.
  const bool is_narrow = std::min(traversal.loops[0].extent,
                                  traversal.loops[traversal.fastest_input_loop()].extent) < 8;
  const LayoutTiles tiles(traversal, TileTurner<Word>::capacity / (is_narrow ? 2 : 1),
                          TileTurner<Word>::side);
  const Index bytes = traversal.size() * bytes_of<Word>;
  host.run_shares("longstride::deep_copy::tiles", tiles.count(),
                  host.workers_for(bytes, host_grain_bytes), [&](Span mine) {
                    TileTurner<Word> turn(tiles, bytes >= host_streaming_bytes);
                    for (Index t = mine.begin; t < mine.end; ++t) {
                      turn(tiles[t], t + 1 < mine.end
                                         ? TilePrefetcher(tiles, tiles[t + 1], bytes_of<Word>)
                                         : TilePrefetcher());
                    }
                    arch::finish_streaming();
                  });
}

}  // namespace longstride::detail
