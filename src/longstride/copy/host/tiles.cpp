#include <longstride/copy/host/tiles.hpp>

#include <bit>
#include <utility>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/copy/host/layout_tiles.hpp>
#include <longstride/copy/tuning.hpp>
#include <longstride/copy/word.hpp>
#include <longstride/elementwise/host/runs.hpp>

namespace longstride::detail::copy {
namespace {

using Tile = LayoutTiles::Tile;

/// A cell is a run of elements that is contiguous on both sides, and so moves as one.
struct Job {
  const LayoutTiles& tiles;
  Conversion conversion;
  Index elements_per_cell;
  Index side;
  bool streaming;

  [[nodiscard]] Index input_cell() const { return elements_per_cell * conversion.input_bytes; }
  [[nodiscard]] Index output_cell() const { return elements_per_cell * conversion.output_bytes; }
};

/// Asks for the input of a tile, a little at a time.
class TilePrefetcher {
 public:
  TilePrefetcher() = default;

  TilePrefetcher(const Job& job, const Tile& tile)
      : start_(tile.plane.input + tile.down_inputs[0]),
        offsets_(&tile.across_inputs),
        line_(start_ + tile.across_inputs[0]),
        line_bytes_(tile.down * job.input_cell()) {
    const Index span = tile.down_inputs[tile.down - 1] - tile.down_inputs[0] + job.input_cell();
    if (span != line_bytes_) return;
    lines_left_ = tile.across;
    if (tile.across_inputs[tile.across - 1] - tile.across_inputs[0] ==
        (tile.across - 1) * line_bytes_)
      line_bytes_ *= std::exchange(lines_left_, 1);
  }

  LONGSTRIDE_INLINE void advance(Index bytes) {
    constexpr auto step = static_cast<Index>(arch::cache_line);
    for (; bytes > 0 && lines_left_ > 0; bytes -= step) {
      __builtin_prefetch(line_ + done_, 0, 2);
      done_ += step;
      if (done_ < line_bytes_) continue;
      __builtin_prefetch(line_ + line_bytes_ - 1, 0, 2);
      done_ = 0;
      if (--lines_left_ > 0) line_ = start_ + (*offsets_)[++lines_done_];
    }
  }

 private:
  const std::byte* start_ = nullptr;
  const StepOffsets* offsets_ = nullptr;
  const std::byte* line_ = nullptr;
  Index line_bytes_ = 0;
  Index lines_done_ = 0;
  Index lines_left_ = 0;
  Index done_ = 0;
};

/// Transposes each tile in a buffer. Touching a tile's lines one at a time, each once, keeps
/// strides that are powers of two from evicting one another. With IsWord a cell is one Word, and
/// otherwise it is longer than that.
template <class Word, bool IsWord>
class TileTranspose {
 public:
  explicit TileTranspose(const Job& job) : job_(job), cell_(job.input_cell()) {}

  /// The next tile arrives meanwhile, so that memory is read and written at the same time.
  void operator()(const Tile& tile, TilePrefetcher next) {
    const bool is_narrow = tile.across < job_.side;
    const Index pitch = tile.across * cell() + (is_narrow || !IsWord ? 0 : tuning::line_padding);
    read(tile, pitch, next);
    // Output lines that follow one another are written as one.
    const Index line_bytes = tile.across * job_.tiles.across().first().output_stride;
    const bool joins = pitch == tile.across * cell();
    if (joins && tile.down_outputs.is_even() && tile.down_outputs.stride() == line_bytes) {
      return write(tile.plane.output + tile.down_outputs[0], buffer_, tile.across * tile.down,
                   next);
    }
    if (!joins && job_.conversion.convert == nullptr && line_bytes == tile.across * cell()) {
      return write_lines(tile, pitch, next);
    }
    for (Index down = 0, end = 1; down < tile.down; down = end++) {
      while (joins && end < tile.down &&
             tile.down_outputs[end] == tile.down_outputs[end - 1] + line_bytes) {
        ++end;
      }
      write(tile.plane.output + tile.down_outputs[down], buffer_ + down * pitch,
            (end - down) * tile.across, next);
    }
  }

 private:
  static constexpr Index word = bytes_of<Word>;

  [[nodiscard]] Index cell() const { return IsWord ? word : cell_; }

  /// The last word of a cell overlaps the one before.
  static void move_cell(std::byte* to, const std::byte* from, Index bytes) {
    if constexpr (!IsWord) {
      for (Index at = 0; at < bytes - word; at += word) std::memcpy(to + at, from + at, word);
    }
    std::memcpy(to + bytes - word, from + bytes - word, word);
  }

  void read(const Tile& tile, Index pitch, TilePrefetcher& next) {
    if constexpr (IsWord && word < 16) {
      if (std::min(tile.across, tile.down) >= 16 / word && tile.down >= 8 &&
          tile.down_inputs.is_even() && tile.down_inputs.stride() == word) {
        return read_squares(tile, pitch, next);
      }
    }
    const bool goes_down = tile.down >= std::min<Index>(8, tile.across);
    const StepOffsets& inner = goes_down ? tile.down_inputs : tile.across_inputs;
    const StepOffsets& outer = goes_down ? tile.across_inputs : tile.down_inputs;
    const Index stride = inner.stride();
    const Index length = goes_down ? tile.down : tile.across;
    const Index bytes = cell();
    const Index step = goes_down ? pitch : bytes;
    for (Index line = 0; line < (goes_down ? tile.across : tile.down); ++line) {
      const std::byte* from = tile.plane.input + outer[line];
      std::byte* to = buffer_ + line * (goes_down ? bytes : pitch);
      if (goes_down && length <= job_.side) next.advance(length * bytes / 2);
      if (!inner.is_even()) {
        const Index* offsets = inner.list();
#pragma GCC unroll 4
        for (Index i = 0; i < length; ++i) move_cell(to + i * step, from + offsets[i], bytes);
        continue;
      }
      from += inner[0];
      if (IsWord && step == word) {
        // The constant lets the compiler join the stores.
        copy_strided<Word>(to, word, from, stride, length);
      } else {
#pragma GCC unroll 4
        for (Index i = 0; i < length; ++i) move_cell(to + i * step, from + i * stride, bytes);
      }
    }
  }

  /// The last square of each side is moved back to end with it.
  [[gnu::noinline]] void read_squares(const Tile& tile, Index pitch, TilePrefetcher& next) {
    constexpr Index lanes = 16 / word;
    const std::byte* from = tile.plane.input + tile.down_inputs[0];
    const Index last_down = tile.down - lanes;
    for (Index first = 0; first < tile.across; first += lanes) {
      const Index across = std::min(first, tile.across - lanes);
      next.advance(std::min(lanes, tile.across - first) * tile.down * word / 2);
      Index lines[lanes];
      for (Index i = 0; i < lanes; ++i) lines[i] = tile.across_inputs[across + i];
      for (Index start = 0; start < last_down + lanes; start += lanes) {
        const Index down = std::min(start, last_down);
        arch::transpose_square<word>(buffer_ + down * pitch + across * word, pitch,
                                     from + down * word, lines);
      }
    }
  }

  /// With a copy of `next`, which stays in registers: other stores would wait for streaming ones.
  [[gnu::noinline]] void write_lines(const Tile& tile, Index pitch, TilePrefetcher next) const {
    std::byte* plane = tile.plane.output;
    const Index line_bytes = tile.across * cell();
    for (Index down = 0, lines = tile.down; down < lines; ++down)
      write_run(plane + tile.down_outputs[down], buffer_ + down * pitch, line_bytes, next);
  }

  void write(std::byte* to, const std::byte* from, Index cells, TilePrefetcher& next) const {
    const Index stride = job_.tiles.across().first().output_stride;
    const Conversion& conversion = job_.conversion;
    const Index bytes = cell();
    if (stride == job_.output_cell()) {
      if (conversion.convert != nullptr)
        return convert_run(to, from, cells * job_.elements_per_cell, next);
      TilePrefetcher nearby = next;
      write_run(to, from, cells * bytes, nearby);
      next = nearby;
      return;
    }
    next.advance(cells * bytes);
    if (conversion.convert == nullptr) {
      for (Index i = 0; i < cells; ++i) move_cell(to + i * stride, from + i * bytes, bytes);
    } else if (job_.elements_per_cell == 1) {
      conversion.convert(to, stride, from, cells);
    } else {
      for (Index i = 0; i < cells; ++i) {
        conversion.convert(to + i * stride, conversion.output_bytes, from + i * bytes,
                           job_.elements_per_cell);
      }
    }
  }

  void convert_run(std::byte* to, const std::byte* from, Index count, TilePrefetcher& next) const {
    const Conversion& conversion = job_.conversion;
    alignas(arch::cache_line) std::byte converted[4 * tuning::longest_cell];
    const Index most = bytes_of<decltype(converted)> / conversion.output_bytes;
    for_each_tile({0, count}, most, [&](Span some) {
      conversion.convert(converted, conversion.output_bytes,
                         from + some.begin * conversion.input_bytes, some.size());
      write_run(to + some.begin * conversion.output_bytes, converted,
                some.size() * conversion.output_bytes, next);
    });
  }

  LONGSTRIDE_INLINE void write_run(std::byte* to, const std::byte* from, Index bytes,
                                   TilePrefetcher& next) const {
    if (!job_.streaming) {
      next.advance(bytes);
      std::memcpy(to, from, static_cast<std::size_t>(bytes));
      return;
    }
    // Bursts end on cache lines, so that none is read.
    constexpr Index burst = 512;
    for (Index left = bytes; left > 0;) {
      const Index size = left < 2 * burst ? left
                                          : burst - reinterpret_cast<std::intptr_t>(to) %
                                                        static_cast<Index>(arch::cache_line);
      next.advance(size);
      arch::stream_bytes(to, from, static_cast<std::size_t>(size));
      to += size;
      from += size;
      left -= size;
    }
  }

  const Job& job_;
  Index cell_;
  alignas(arch::cache_line)
      std::byte buffer_[tuning::tile_bytes + tuning::widest_side * tuning::line_padding];
};

template <class Word, bool IsWord>
void transpose_host_tiles(const Job& job, Span mine) {
  TileTranspose<Word, IsWord> transpose(job);
  Tile tiles[2];
  job.tiles.describe(mine.begin, tiles[mine.begin % 2]);
  for (Index t = mine.begin; t < mine.end; ++t) {
    Tile& next = tiles[(t + 1) % 2];
    if (t + 1 < mine.end) job.tiles.describe(t + 1, next);
    transpose(tiles[t % 2], t + 1 < mine.end ? TilePrefetcher(job, next) : TilePrefetcher());
  }
  arch::finish_streaming();
}

}  // namespace

bool copy_in_tiles(const HostExecutor& host, Traversal traversal, const Conversion& conversion) {
  const Loop& first = traversal.loops[0];
  const bool has_runs = first.output_stride == conversion.output_bytes &&
                        first.input_stride == conversion.input_bytes;
  const Index elements = has_runs ? traversal.take(0).extent : 1;
  const Index cell = elements * conversion.input_bytes;
  const Index output_cell = elements * conversion.output_bytes;
  if (std::max(cell, output_cell) > tuning::longest_cell || traversal.fastest_input_loop() == 0 ||
      traversal.size() < tuning::fewest_cells) {
    return false;
  }

  // Short lines suit the cache best, but a cache line that is written in parts must be read first.
  Index starts = reinterpret_cast<std::intptr_t>(traversal.output);
  for (int d = 1; d < traversal.rank; ++d) starts |= traversal.loops[d].output_stride;
  const bool is_narrow = traversal.loops[0].extent * output_cell <= tuning::line_bytes_wanted / 8;
  const Index shrink = is_narrow || starts % static_cast<Index>(arch::cache_line) == 0 ? 2 : 1;
  const Index side =
      std::clamp<Index>(tuning::line_bytes_wanted / shrink / cell, 4, tuning::widest_side / shrink);
  const LayoutTiles tiles(traversal, tuning::tile_bytes / (is_narrow ? 2 : 1) / cell, side);
  const Index bytes = traversal.size() * output_cell;
  const Job job{tiles, conversion, elements, side, bytes >= host_streaming_bytes};
  const Index workers = std::min(tiles.count(), host.workers_for(bytes, host_grain_bytes));
  const auto word = static_cast<Index>(std::bit_floor(std::min<std::size_t>(cell, 16)));
  host.run_shares("longstride::deep_copy::tiles", tiles.count(), workers, [&](Span mine) {
    with_word(word, [&]<class Word>(Word) {
      if constexpr (sizeof(Word) > 1) {
        if (cell > word) return transpose_host_tiles<Word, false>(job, mine);
      }
      transpose_host_tiles<Word, true>(job, mine);
    });
  });
  return true;
}

}  // namespace longstride::detail::copy
