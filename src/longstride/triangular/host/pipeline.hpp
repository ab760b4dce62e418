#pragma once

// The schedule for host threads. The steps are cut into stretches that fit the cache, and each is
// sorted by level. Threads take the stretches in order, and one starts a level as soon as those
// before it have finished the lower levels. So a thread waits only for threads that are running.

#include <atomic>
#include <vector>

#include <longstride/core/host_executor.hpp>
#include <longstride/triangular/tuning.hpp>

namespace longstride::detail::triangular {

/// Positions of a stretch that are solved without a look at other threads.
struct Segment {
  Span positions;
  Index first_level;
  Index last_level;
};

struct Stretch {
  Span steps;    ///< Also its positions.
  Span entries;  ///< In the plan.
  Span levels;
  std::vector<Segment> segments;
};

/// On a cache line of its own.
struct alignas(64) Progress {
  std::atomic<Index> level;  ///< The lowest that a stretch has not finished.
};

struct Pipeline {
  std::vector<Stretch> stretches;
  Index useful_threads = 1;  ///< More would mostly wait.
};

/// What one thread knows of the stretches before its own.
class Predecessors {
 public:
  explicit Predecessors(const Progress* progress) : progress_(progress) {}

  void move_to(Index stretch) {
    unfinished_.end = stretch;
    reached_ = 0;
  }

  /// Returns when they have finished all levels below this one.
  void wait_for(Index level);

 private:
  const Progress* progress_;
  Span unfinished_;
  Index reached_ = 0;
};

/// Calls work.solve(positions) for all positions, each after those it needs, and around the
/// positions of a stretch work.open(steps) and work.close(steps). None of them may throw.
template <class Work>
void run_pipeline(const char* label, const HostExecutor& host, const Pipeline& pipeline,
                  const Work& work) {
  const Index count = std::ssize(pipeline.stretches);
  const Index threads = smaller(host.concurrency(), pipeline.useful_threads);
  std::vector<Progress> all_progress(pipeline.stretches.size());
  for (Index s = 0; s < count; ++s) {
    all_progress[s].level.store(pipeline.stretches[s].levels.begin, std::memory_order_relaxed);
  }
  std::atomic<Index> tickets = 0;
  host.run(label, threads, [&](Index) {
    Predecessors predecessors(all_progress.data());
    for (Index s = tickets++; s < count; s = tickets++) {
      const Stretch& stretch = pipeline.stretches[s];
      std::atomic<Index>& progress = all_progress[s].level;
      predecessors.move_to(s);
      work.open(stretch.steps);
      for (const Segment& segment : stretch.segments) {
        progress.store(segment.first_level, std::memory_order_release);
        predecessors.wait_for(segment.last_level);
        work.solve(segment.positions);
      }
      progress.store(largest_index, std::memory_order_release);
      work.close(stretch.steps);
    }
  });
}

}  // namespace longstride::detail::triangular
