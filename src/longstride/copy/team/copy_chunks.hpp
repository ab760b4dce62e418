#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/copy/team/run_chunks.hpp>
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
    constexpr Index part_bytes = smaller<Index>(bytes_of<Word>, 4);
    struct alignas(part_bytes) Part {
      std::byte byte[part_bytes];
    };
    LONGSTRIDE_NO_UNROLL
    for (Index at = offset; at - offset < RunChunks::chunk_bytes; at += part_bytes) {
      if (chunks.holds(at, part_bytes)) {
        *reinterpret_cast<Part*>(run.output + at) = *reinterpret_cast<const Part*>(run.input + at);
        continue;
      }
      for (Index b = at; b - at < part_bytes; ++b) {
        if (chunks.holds(b, 1)) run.output[b] = run.input[b];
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
  const RunChunks chunks(outer, run_bytes, 1, exec.concurrency());
  with_word(skew & -skew, [&]<class Word>(Word) {
    launch_range("longstride::deep_copy::chunks", exec, chunks.threads(), CopyChunks<Word>{chunks});
  });
}

}  // namespace longstride::detail::copy
