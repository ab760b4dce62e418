#pragma once

#include <cstring>

#include <longstride/core/host_executor.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail {

/// Less memory traffic than this is not worth another thread.
inline constexpr Index host_grain_bytes = Index{1} << 16;

/// Outputs of this size leave the cache anyway, so they are written past it.
inline constexpr Index host_streaming_bytes = Index{1} << 25;

inline bool streams_runs(const Traversal& outer, Index run_bytes) {
  return run_bytes >= 4096 && outer.size() * run_bytes >= host_streaming_bytes;
}

template <class Word>
void copy_strided(std::byte* to, Index to_stride, const std::byte* from, Index from_stride,
                  Index count) {
  for (Index i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Word));
  }
}

/// Shares all `run_length` steps of every run among the workers, and calls body(run, span) for each
/// portion of a run.
template <class Body>
void share_runs(const char* label, const HostExecutor& host, Index run_count, Index run_length,
                Index step_bytes, const Body& body) {
  const Index steps = run_count * run_length;
  const Index workers = host.workers_for(steps * step_bytes, host_grain_bytes);
  host.run_shares(label, steps, workers, [&](Span mine) {
    Index run = mine.begin / run_length;
    Index begin = mine.begin % run_length;
    for (Index left = mine.size(); left > 0; ++run, begin = 0) {
      const Index size = std::min(left, run_length - begin);
      body(run, Span{begin, begin + size});
      left -= size;
    }
  });
}

/// The same with body(place, span), where `outer` leads to the start of each run.
template <class Body>
void for_each_run(const char* label, const HostExecutor& host, const Traversal& outer,
                  Index run_length, Index step_bytes, const Body& body) {
  const Odometer odometer(outer);
  share_runs(label, host, outer.size(), run_length, step_bytes,
             [&](Index run, Span portion) { body(odometer(run), portion); });
}

}  // namespace longstride::detail
