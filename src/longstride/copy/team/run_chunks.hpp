#pragma once

// Cuts contiguous runs into chunks that are aligned in the output, so that every store but a
// run's first and last moves 16 bytes, wherever the run starts.

#include <cstdint>
#include <numeric>

#include <longstride/arch/bits.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail::copy {

class RunChunks {
 public:
  static constexpr int most_steps = 4;
  static constexpr Index chunk_bytes = bytes_of<Chunk>;

  /// A thread's first chunk starts `offset` bytes into its run, possibly before the start.
  struct Start {
    Odometer::Place run;
    Index offset;
  };

  /// A thread's chunks lie a multiple of `period_bytes` apart, and of `short_step_bytes` unless the
  /// runs are long.
  RunChunks(const Traversal& outer, Index run_bytes, Index period_bytes, Index resident_threads,
            Index short_step_bytes = 128)
      : odometer_(outer),
        run_bytes_(run_bytes),
        alignment_(run_bytes < long_run_bytes ? chunk_bytes : 128) {
    Index address_bits = alignment_ | reinterpret_cast<std::intptr_t>(outer.output);
    for (int d = 0; d < outer.rank; ++d) address_bits |= outer.loops[d].output_stride;
    const Index lead_bytes = alignment_ - (address_bits & -address_bits);
    const Index chunks = ceil_div(run_bytes + lead_bytes, chunk_bytes);

    const Index granule =
        std::lcm(period_bytes, run_bytes < long_run_bytes ? short_step_bytes : 128) / chunk_bytes;
    const bool is_large = chunks * outer.size() >= resident_threads;
    steps_ = is_large && chunks >= 4 * granule * most_steps ? most_steps : 1;
    const Index segments = ceil_div(chunks, Index{256} * most_steps);
    lanes_ =
        Divisor(steps_ == 1 ? chunks : round_up(ceil_div(chunks, segments * most_steps), granule));
    segments_ = Divisor(ceil_div(chunks, lanes_.value() * steps_));
    threads_ = lanes_.value() * segments_.value() * outer.size();
  }

  [[nodiscard]] Index threads() const { return threads_; }
  [[nodiscard]] LONGSTRIDE_INLINE int steps() const { return steps_; }
  [[nodiscard]] LONGSTRIDE_INLINE Index step_bytes() const { return lanes_.value() * chunk_bytes; }

  [[nodiscard]] LONGSTRIDE_INLINE Start start(Index thread) const {
    const Index lane = lanes_.take_digit(thread);
    const Index segment = segments_.take_digit(thread);
    const auto run = odometer_(thread);
    const Index lead = reinterpret_cast<std::intptr_t>(run.output) & (alignment_ - 1);
    return {run, segment * steps_ * step_bytes() + lane * chunk_bytes - lead};
  }

  /// Whether `bytes` bytes at `offset` all lie in the run.
  [[nodiscard]] LONGSTRIDE_INLINE bool holds(Index offset, Index bytes) const {
    return offset >= 0 && bytes <= run_bytes_ - offset;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool touches_chunk(Index offset) const {
    return offset > -chunk_bytes && offset < run_bytes_;
  }

  /// A bit for each byte of a chunk that lies in the run, which the chunk touches.
  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t bytes_held(Index offset) const {
    return (1U << smaller(run_bytes_ - offset, chunk_bytes)) - (1U << larger<Index>(-offset, 0));
  }

 private:
  static constexpr Index long_run_bytes = 4096;

  Odometer odometer_;
  Index run_bytes_;
  Index alignment_;
  int steps_;
  Divisor lanes_;
  Divisor segments_;
  Index threads_;
};

}  // namespace longstride::detail::copy
