#pragma once

#include <cstddef>
#include <functional>

#include <longstride/base/index.hpp>

// Runs the teams of a GPU on one host thread, with a stack for each of their threads. It is as
// unkind as a device may be, so that missing synchronization shows: a warp runs as far ahead of the
// others as barriers allow, copies arrive as late as they may, teams start last first, and lanes
// are in lockstep, so one that spins holds up the rest of its warp.
namespace longstride::tests {

class Scheduler;

/// One thread's way to the others.
class EmulatedThread {
 public:
  struct Offer {
    double part[4];
  };

  explicit EmulatedThread(Scheduler& scheduler) : scheduler_(scheduler) {}

  [[nodiscard]] void* scratch() const;
  void barrier() const;
  /// Waits for the whole warp, and returns what each lane gave.
  const Offer* exchange(const void* mine, std::size_t bytes) const;
  /// Called in each turn of a loop that waits. Only other warps run meanwhile.
  void spin() const;
  void queue_copy(void* to, const void* from, std::size_t bytes) const;
  void commit_copies() const;
  void finish_copies(std::size_t pending) const;

 private:
  Scheduler& scheduler_;
};

struct EmulatedLaunch {
  Index teams;
  int threads;
  int lanes;
  int scratch_bytes;
};

/// Seeds the order of a team's threads. Unless it is 0, it also shuffles the teams of a launch.
inline Index emulated_order = 0;

/// Calls kernel(self, rank, thread) for the teams, one after another. Throws std::logic_error if
/// their threads wait for each other for ever.
void emulate_teams(const EmulatedLaunch& launch,
                   const std::function<void(const EmulatedThread&, Index, int)>& kernel);

}  // namespace longstride::tests
