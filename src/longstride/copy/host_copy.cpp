#include <longstride/copy/host_copy.hpp>

#include <cstring>

#include <longstride/arch/host_vectors.hpp>
#include <longstride/copy/host_runs.hpp>
#include <longstride/copy/layout_tiles.hpp>
#include <longstride/copy/word.hpp>

namespace longstride::detail {
namespace {

void copy_runs(const HostExecutor& host, const Traversal& outer, Index run_bytes) {
  const bool streaming = run_bytes >= 4096 && outer.size() * run_bytes >= host_streaming_bytes;
  for_each_run("longstride::deep_copy::runs", host, outer, run_bytes, 1,
               [streaming](Odometer::Place place, Span piece) {
                 std::byte* to = place.output + piece.begin;
                 const std::byte* from = place.input + piece.begin;
                 if (streaming) {
                   arch::stream_bytes(to, from, static_cast<std::size_t>(piece.size()));
                   arch::finish_streaming();
                 } else {
                   std::memcpy(to, from, static_cast<std::size_t>(piece.size()));
                 }
               });
}

template <class Word>
void copy_strided(std::byte* to, Index to_stride, const std::byte* from, Index from_stride,
                  Index count) {
  for (Index i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Word));
  }
}

template <class Word>
void copy_words(const HostExecutor& host, Traversal outer) {
  const Loop inner = outer.take(0);
  for_each_run("longstride::deep_copy::elements", host, outer, inner.extent, bytes_of<Word>,
               [inner](Odometer::Place place, Span piece) {
                 copy_strided<Word>(place.output + piece.begin * inner.output_stride,
                                    inner.output_stride,
                                    place.input + piece.begin * inner.input_stride,
                                    inner.input_stride, piece.size());
               });
}

/// Turns each tile in a buffer. Touching a tile's lines one at a time, each once, keeps strides
/// that are powers of two from evicting one another.
template <class Word>
class TileTurner {
 public:
  static constexpr Index capacity = 32768 / bytes_of<Word>;
  static constexpr Index side = sizeof(Word) < 8 ? 64 : 32;

  TileTurner(const LayoutTiles& tiles, bool streaming) : tiles_(tiles), streaming_(streaming) {}

  void operator()(const LayoutTiles::Tile& tile) {
    const Index line_bytes = tile.across * word;
    // Output lines that follow one another are written as one.
    const bool adjacent = tiles_.across().output_stride == word &&
                          tiles_.down().output_stride == line_bytes && tile.across < side;
    const Index pitch = adjacent || tile.across < side ? line_bytes : line_bytes + 2 * word;
    read(tile, pitch);
    if (adjacent) return write(tile.corner.output, buffer_, Index{tile.across} * tile.down);
    for (Index down = 0; down < tile.down; ++down) {
      write(tile.corner.output + down * tiles_.down().output_stride, buffer_ + down * pitch,
            tile.across);
    }
  }

 private:
  static constexpr Index word = bytes_of<Word>;

  void read(const LayoutTiles::Tile& tile, Index pitch) {
    const Index across_stride = tiles_.across().input_stride;
    const Index down_stride = tiles_.down().input_stride;
    if (tile.down < 8) {
      for (Index down = 0; down < tile.down; ++down) {
        copy_strided<Word>(buffer_ + down * pitch, word, tile.corner.input + down * down_stride,
                           across_stride, tile.across);
      }
      return;
    }
    constexpr Index lines_ahead = 4;
    for (Index across = 0; across < tile.across; ++across) {
      const std::byte* line = tile.corner.input + across * across_stride;
      if (across + lines_ahead < tile.across && down_stride == word) {
        for (Index b = 0; b < tile.down * word; b += static_cast<Index>(arch::cache_line)) {
          __builtin_prefetch(line + lines_ahead * across_stride + b);
        }
      }
      copy_strided<Word>(buffer_ + across * word, pitch, line, down_stride, tile.down);
    }
  }

  void write(std::byte* to, const std::byte* from, Index count) const {
    const Index stride = tiles_.across().output_stride;
    if (streaming_ && stride == word) {
      arch::stream_bytes(to, from, static_cast<std::size_t>(count * word));
    } else {
      copy_strided<Word>(to, stride, from, word, count);
    }
  }

  const LayoutTiles& tiles_;
  bool streaming_;
  alignas(arch::cache_line) std::byte buffer_[(capacity + 2 * capacity / side) * word];
};

template <class Word>
void copy_tiles(const HostExecutor& host, const Traversal& traversal) {
  const LayoutTiles tiles(traversal, TileTurner<Word>::capacity, TileTurner<Word>::side);
  const Index bytes = traversal.size() * bytes_of<Word>;
  host.run_shares("longstride::deep_copy::tiles", tiles.count(),
                  host.workers_for(bytes, host_grain_bytes), [&](Span mine) {
                    TileTurner<Word> turn(tiles, bytes >= host_streaming_bytes);
                    for (Index t = mine.begin; t < mine.end; ++t) turn(tiles[t]);
                    arch::finish_streaming();
                  });
}

}  // namespace

void copy_on_host(const HostExecutor& host, const Array& output, const Array& input) {
  Traversal traversal(output, input);
  const Index run_bytes = traversal.take_run(output.element_bytes);
  const bool is_word = run_bytes <= 16 && (run_bytes & (run_bytes - 1)) == 0;
  if (!is_word) return copy_runs(host, traversal, run_bytes);
  with_word(run_bytes, [&]<class Word>(Word) {
    if (changes_layout(traversal)) return copy_tiles<Word>(host, traversal);
    copy_words<Word>(host, traversal);
  });
}

}  // namespace longstride::detail
