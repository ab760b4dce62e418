#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/arch/bytes.hpp>
#include <longstride/copy/team/run_chunks.hpp>
#include <longstride/copy/tuning.hpp>
#include <longstride/copy/word.hpp>
#include <longstride/core/ranges.hpp>

namespace longstride::detail::copy {

/// Copies runs. Word is the widest load for which input and output are aligned alike.
template <class Word>
struct CopyChunks {
  static constexpr int words = RunChunks::chunk_bytes / bytes_of<Word>;
  struct alignas(16) Words {
    Word word[words];
  };

  struct alignas(4) Part {
    std::byte byte[4];
  };

  RunChunks chunks;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto start = chunks.start(thread);
    Words loaded[RunChunks::most_steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < RunChunks::most_steps; ++step) {
      const Index offset = start.offset + step * chunks.step_bytes();
      if (step >= chunks.steps() || !chunks.holds(offset, RunChunks::chunk_bytes)) continue;
      const auto* from = reinterpret_cast<const Word*>(start.run.input + offset);
      LONGSTRIDE_UNROLL
      for (int w = 0; w < words; ++w) loaded[step].word[w] = from[w];
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < RunChunks::most_steps; ++step) {
      const Index offset = start.offset + step * chunks.step_bytes();
      if (step >= chunks.steps()) continue;
      if (chunks.holds(offset, RunChunks::chunk_bytes)) {
        *reinterpret_cast<Words*>(start.run.output + offset) = loaded[step];
      } else if (chunks.touches_chunk(offset)) {
        copy_edge(start.run, offset);
      }
    }
  }

  LONGSTRIDE_INLINE void copy_edge(Odometer::Place run, Index offset) const {
    LONGSTRIDE_NO_UNROLL
    for (Index at = offset; at - offset < RunChunks::chunk_bytes; at += 4) {
      if (chunks.holds(at, 4)) {
        *reinterpret_cast<Part*>(run.output + at) = *reinterpret_cast<const Part*>(run.input + at);
        continue;
      }
      for (Index b = at; b - at < 4; ++b) {
        if (chunks.holds(b, 1)) run.output[b] = run.input[b];
      }
    }
  }
};

/// Copies runs whose input and output start at different bytes of a word. It loads aligned words,
/// and shifts them into line.
struct ShiftChunks {
  static constexpr int words = RunChunks::chunk_bytes / 4;

  RunChunks chunks;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto start = chunks.start(thread);
    const auto skew = static_cast<std::uint32_t>(
        (reinterpret_cast<std::uintptr_t>(start.run.input) + start.offset) & 3);
    std::uint32_t inner = 0;
    std::uint32_t edges = 0;
    const auto is_inner = [&](int step) { return (inner >> step & 1) != 0; };
    std::uint32_t loaded[RunChunks::most_steps][words + 1];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < RunChunks::most_steps; ++step) {
      const Index offset = start.offset + step * chunks.step_bytes();
      if (step >= chunks.steps() || !chunks.touches_chunk(offset)) continue;
      if (!chunks.holds(offset - skew, RunChunks::chunk_bytes + 4)) {
        edges |= 1U << step;
        continue;
      }
      inner |= 1U << step;
      const auto* from = reinterpret_cast<const std::uint32_t*>(start.run.input + (offset - skew));
      LONGSTRIDE_UNROLL
      for (int w = 0; w <= words; ++w) loaded[step][w] = from[w];
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < RunChunks::most_steps; ++step) {
      if (!is_inner(step)) continue;
      Chunk chunk;
      LONGSTRIDE_UNROLL
      for (int w = 0; w < words; ++w)
        chunk.word[w] = arch::word_from(loaded[step][w], loaded[step][w + 1], skew);
      *reinterpret_cast<Chunk*>(start.run.output + (start.offset + step * chunks.step_bytes())) =
          chunk;
    }
    // The lanes of a warp take their edges together, whichever steps those are.
    LONGSTRIDE_NO_UNROLL
    for (; edges != 0; edges &= edges - 1)
      copy_edge(start.run, start.offset + arch::lowest_one(edges) * chunks.step_bytes());
  }

  LONGSTRIDE_INLINE void copy_edge(Odometer::Place run, Index offset) const {
    const std::uint32_t held = chunks.bytes_held(offset);
    const auto* from = reinterpret_cast<const std::uint8_t*>(run.input + offset);
    auto* to = reinterpret_cast<std::uint8_t*>(run.output + offset);
    std::uint32_t bytes[4 * words]{};
    LONGSTRIDE_UNROLL
    for (int b = 0; b < 4 * words; ++b) {
      if ((held >> b & 1) != 0) bytes[b] = from[b];
    }
    LONGSTRIDE_UNROLL
    for (int w = 0; w < 4 * words; w += 4) {
      const bool is_whole = (held >> w & 15) == 15;
      if (is_whole) {
        *reinterpret_cast<std::uint32_t*>(to + w) =
            bytes[w] + (bytes[w + 1] << 8) + (bytes[w + 2] << 16) + (bytes[w + 3] << 24);
      }
      LONGSTRIDE_UNROLL
      for (int b = w; b < w + 4; ++b) {
        if (!is_whole && (held >> b & 1) != 0) to[b] = static_cast<std::uint8_t>(bytes[b]);
      }
    }
  }
};

template <class Exec>
void copy_chunks(const Exec& exec, const Traversal& outer, Index run_bytes) {
  Index skew = RunChunks::chunk_bytes | (reinterpret_cast<std::intptr_t>(outer.output) -
                                         reinterpret_cast<std::intptr_t>(outer.input));
  for (int d = 0; d < outer.rank; ++d) {
    skew |= outer.loops[d].output_stride - outer.loops[d].input_stride;
  }
  const RunChunks chunks(outer, run_bytes, 1, exec.concurrency(), tuning::sector_bytes);
  with_word(skew & -skew, [&]<class Word>(Word) {
    using Kernel = std::conditional_t<sizeof(Word) < 4, ShiftChunks, CopyChunks<Word>>;
    launch_range("longstride::deep_copy::chunks", exec, chunks.threads(), Kernel{chunks});
  });
}

}  // namespace longstride::detail::copy
