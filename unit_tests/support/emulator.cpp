#include "support/emulator.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include <longstride/base/bits.hpp>
#include "generators/random.hpp"

namespace longstride::tests {

class Scheduler {
 public:
  struct Meeting {
    int arrived = 0;
    Index round = 0;
  };
  struct Warp {
    Meeting meeting;
    std::array<std::array<EmulatedThread::Offer, 64>, 2> offers{};
    int spinning_lane = -1;
  };
  struct Copy {
    void* to;
    const void* from;
    std::size_t bytes;
  };
  struct Thread {
    ucontext_t context{};
    std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
    const Meeting* awaited = nullptr;
    Index awaited_round = 0;
    bool finished = false;
    Index spins = 0;  ///< Since it last met other threads.
    std::deque<std::vector<Copy>> copy_groups;
  };

  using Kernel = std::function<void(const EmulatedThread&, Index, int)>;

  Scheduler(const EmulatedLaunch& launch, const Kernel& kernel)
      : lanes(launch.lanes),
        threads(launch.threads),
        warps(launch.threads / lanes),
        scratch(detail::ceil_div(launch.scratch_bytes, 16)),
        kernel_(kernel) {}

  void run_team(Index rank) {
    rank_ = rank;
    active = this;
    std::fill(scratch.begin(), scratch.end(),
              detail::Chunk{{0x7ff7dead, 0x7ff7dead, 0x7ff7dead, 0x7ff7dead}});
    for (Thread& thread : threads) start(thread);
    for (Index idle = 0; unfinished_ > 0;) {
      // Staying with one warp for a while lets it get ahead.
      const auto first = static_cast<int>(random_.below(std::ssize(warps))) * lanes;
      bool ran = false;
      for (Index turns = random_.below(64); turns >= 0 && run_warp(first); --turns) ran = true;
      idle = ran ? 0 : idle + 1;
      if (idle > 10'000) throw std::logic_error("the threads of a team wait for each other");
    }
  }

  void meet(Meeting& meeting, int size) {
    thread().spins = 0;
    if (++meeting.arrived == size) {
      meeting = {0, meeting.round + 1};
    } else {
      thread().awaited = &meeting;
      thread().awaited_round = meeting.round;
    }
    give_way();
  }

  void spin() {
    if (++thread().spins % 256 != 0) return;
    warp().spinning_lane = lane();
    give_way();
    warp().spinning_lane = -1;
  }

  Thread& thread() { return threads[current_]; }
  Warp& warp() { return warps[current_ / lanes]; }
  [[nodiscard]] int lane() const { return current_ % lanes; }

  int lanes;
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::vector<detail::Chunk> scratch;
  Meeting team_meeting;

 private:
  static constexpr std::size_t stack_bytes = std::size_t{1} << 17;
  static inline Scheduler* active = nullptr;  // makecontext cannot pass a pointer.

  void give_way() { swapcontext(&thread().context, &own_context_); }

  void start(Thread& thread) {
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.get(), 0, stack_bytes};
    thread.context.uc_link = &own_context_;
    thread.finished = false;
    thread.spins = 0;
    thread.copy_groups = {{}};
    ++unfinished_;
    makecontext(
        &thread.context,
        [] {
          Scheduler& self = *active;
          self.kernel_(EmulatedThread(self), self.rank_, self.current_);
          self.thread().finished = true;
          --self.unfinished_;
        },
        0);
    // AddressSanitizer would otherwise clear its record of the whole stack at every switch.
    thread.context.uc_stack = {};
  }

  bool run_warp(int first) {
    const auto order = static_cast<int>(random_.below(lanes));
    bool ran = false;
    for (int turn = 0; turn < lanes; ++turn) {
      current_ = first + (turn ^ order);
      Thread& next = thread();
      const bool is_held_up = warp().spinning_lane >= 0 && warp().spinning_lane != lane();
      const bool waits = next.awaited != nullptr && next.awaited->round == next.awaited_round;
      if (next.finished || is_held_up || waits) continue;
      next.awaited = nullptr;
      swapcontext(&own_context_, &next.context);
      if (next.spins > 1'000'000) throw std::logic_error("a lane spins for ever");
      ran = true;
    }
    return ran;
  }

  const Kernel& kernel_;
  generators::Random random_{emulated_order};
  ucontext_t own_context_{};
  Index rank_ = 0;
  int current_ = 0;
  int unfinished_ = 0;
};

void* EmulatedThread::scratch() const { return scheduler_.scratch.data(); }

void EmulatedThread::barrier() const {
  scheduler_.meet(scheduler_.team_meeting, static_cast<int>(scheduler_.threads.size()));
}

void EmulatedThread::spin() const { scheduler_.spin(); }

const EmulatedThread::Offer* EmulatedThread::exchange(const void* mine, std::size_t bytes) const {
  Scheduler::Warp& own = scheduler_.warp();
  auto& offers = own.offers[own.meeting.round % 2];
  std::memcpy(&offers[scheduler_.lane()], mine, bytes);
  scheduler_.meet(own.meeting, scheduler_.lanes);
  return offers.data();
}

void EmulatedThread::queue_copy(void* to, const void* from, std::size_t bytes) const {
  std::memset(to, 0xff, bytes);  // Whoever reads it now gets NaN.
  scheduler_.thread().copy_groups.back().push_back({to, from, bytes});
}

void EmulatedThread::commit_copies() const { scheduler_.thread().copy_groups.emplace_back(); }

void EmulatedThread::finish_copies(std::size_t pending) const {
  for (auto& groups = scheduler_.thread().copy_groups; groups.size() > pending + 1;
       groups.pop_front()) {
    for (const auto& [to, from, bytes] : groups.front()) {
      from != nullptr ? std::memcpy(to, from, bytes) : std::memset(to, 0, bytes);
    }
  }
}

void emulate_teams(const EmulatedLaunch& launch, const Scheduler::Kernel& kernel) {
  Scheduler scheduler(launch, kernel);
  std::vector<Index> ranks(launch.teams);
  std::iota(ranks.rbegin(), ranks.rend(), 0);
  if (emulated_order != 0) std::ranges::shuffle(ranks, std::mt19937_64(emulated_order));
  for (const Index rank : ranks) scheduler.run_team(rank);
}

}  // namespace longstride::tests
