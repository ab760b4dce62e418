#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/copy/team/run_chunks.hpp>
#include <longstride/core/ranges.hpp>

namespace longstride::detail::copy {

/// Fills runs with a repeating pattern of bytes.
class FillChunks {
 public:
  static constexpr Index longest_pattern = 256;

  FillChunks(const RunChunks& chunks, const std::byte* pattern, Index pattern_bytes)
      : chunks_(chunks), period_(pattern_bytes), whole_periods_(128 * pattern_bytes) {
    auto* bytes = reinterpret_cast<std::byte*>(repeated_);
    for (Index b = 0; b < pattern_bytes + 20; ++b) bytes[b] = pattern[b % pattern_bytes];
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto start = chunks_.start(thread);
    const Chunk value = chunk_at(start.offset);
    for (int step = 0; step < chunks_.steps(); ++step) {
      const Index offset = start.offset + step * chunks_.step_bytes();
      if (chunks_.holds(offset, RunChunks::chunk_bytes)) {
        *reinterpret_cast<Chunk*>(start.run.output + offset) = value;
      } else if (chunks_.touches_chunk(offset)) {
        store_edge(start.run.output, offset, value);
      }
    }
  }

 private:
  [[nodiscard]] LONGSTRIDE_INLINE Chunk chunk_at(Index offset) const {
    offset += whole_periods_;
    const auto phase = static_cast<int>(period_.take_digit(offset));
    Chunk chunk{};
    LONGSTRIDE_UNROLL
    for (int w = 0; w < 4; ++w) {
      const std::uint64_t pair =
          std::uint64_t{repeated_[phase / 4 + w + 1]} << 32 | repeated_[phase / 4 + w];
      chunk.word[w] = static_cast<std::uint32_t>(pair >> (phase % 4 * 8));
    }
    return chunk;
  }

  LONGSTRIDE_INLINE void store_edge(std::byte* run, Index offset, const Chunk& value) const {
    LONGSTRIDE_UNROLL
    for (const std::uint32_t word : value.word) {
      if (chunks_.holds(offset, 4)) {
        *reinterpret_cast<std::uint32_t*>(run + offset) = word;
      } else {
        for (int b = 0; b < 4; ++b) {
          if (chunks_.holds(offset + b, 1)) run[offset + b] = static_cast<std::byte>(word >> 8 * b);
        }
      }
      offset += 4;
    }
  }

  RunChunks chunks_;
  Divisor period_;
  Index whole_periods_;  // Makes an offset before the start of a run positive.
  std::uint32_t repeated_[longest_pattern / 4 + 5]{};
};

/// Kernel arguments are small, so long elements go a portion at a time.
template <class Exec>
void fill_on_device(const Exec& exec, const Array& output, const std::byte* value) {
  for_each_tile({0, output.element_bytes}, FillChunks::longest_pattern, [&](Span bytes) {
    Array portion = output;
    portion.data += bytes.begin;
    Traversal outer(portion, portion);
    const Index run_bytes = outer.take_run(bytes.size());
    const RunChunks chunks(outer, run_bytes, bytes.size(), exec.concurrency());
    launch_range("longstride::fill::chunks", exec, chunks.threads(),
                 FillChunks(chunks, value + bytes.begin, bytes.size()));
  });
}

}  // namespace longstride::detail::copy
