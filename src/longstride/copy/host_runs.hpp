#pragma once

#include <longstride/core/host_executor.hpp>
#include <longstride/core/traversal.hpp>

namespace longstride::detail {

/// Less memory traffic than this is not worth another thread.
inline constexpr Index host_grain_bytes = Index{1} << 16;

/// Outputs of this size leave the cache anyway, so they are written past it.
inline constexpr Index host_streaming_bytes = Index{1} << 25;

/// Shares all `run_length` steps of every run among the workers, and calls body(place, span) for
/// each piece of a run. `outer` leads to the start of each run.
template <class Body>
void for_each_run(const char* label, const HostExecutor& host, const Traversal& outer,
                  Index run_length, Index step_bytes, const Body& body) {
  const Index steps = outer.size() * run_length;
  const Odometer odometer(outer);
  const Index workers = host.workers_for(steps * step_bytes, host_grain_bytes);
  host.run_shares(label, steps, workers, [&](Span mine) {
    Index run = mine.begin / run_length;
    Index begin = mine.begin % run_length;
    for (Index left = mine.size(); left > 0; ++run, begin = 0) {
      const Index size = std::min(left, run_length - begin);
      body(odometer(run), Span{begin, begin + size});
      left -= size;
    }
  });
}

}  // namespace longstride::detail
