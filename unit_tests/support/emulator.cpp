#include "support/emulator.hpp"

#include <ucontext.h>

#include <array>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

#include <longstride/arch/bits.hpp>
#include "generators/random.hpp"

namespace longstride::tests {

using detail::warp_size;

class Scheduler {
 public:
  struct Meeting {
    int arrived = 0;
    Index round = 0;
  };
  struct Warp {
    Meeting meeting;
    std::array<std::array<EmulatedTeam::Offer, warp_size>, 2> offers{};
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
    std::deque<std::vector<Copy>> copy_groups;
  };

  Scheduler(int thread_count, int scratch_bytes,
            const std::function<void(const EmulatedTeam&)>& kernel)
      : threads(thread_count),
        warps(thread_count / warp_size),
        kernel_(kernel),
        scratch_(detail::ceil_div(scratch_bytes, 16)) {}

  void run_team(Index rank) {
    rank_ = rank;
    active = this;
    std::fill(scratch_.begin(), scratch_.end(),
              detail::Chunk{{0x7ff7dead, 0x7ff7dead, 0x7ff7dead, 0x7ff7dead}});
    for (Thread& thread : threads) start(thread);
    for (Index idle = 0; unfinished_ > 0;) {
      // Staying with one warp for a while lets it get ahead.
      const auto first = static_cast<int>(random_.below(std::ssize(warps))) * warp_size;
      bool ran = false;
      for (Index turns = random_.below(64); turns >= 0 && run_warp(first); --turns) ran = true;
      idle = ran ? 0 : idle + 1;
      if (idle > 10'000) throw std::logic_error("the threads of a team wait for each other");
    }
  }

  void meet(Meeting& meeting, int size) {
    if (++meeting.arrived == size) {
      meeting = {0, meeting.round + 1};
    } else {
      threads[current_].awaited = &meeting;
      threads[current_].awaited_round = meeting.round;
    }
    give_way();
  }

  void give_way() { swapcontext(&threads[current_].context, &own_context_); }

  std::vector<Thread> threads;
  std::vector<Warp> warps;
  Meeting team_meeting;

 private:
  static constexpr std::size_t stack_bytes = std::size_t{1} << 17;
  static inline Scheduler* active = nullptr;  // makecontext cannot pass a pointer.

  void start(Thread& thread) {
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.get(), 0, stack_bytes};
    thread.context.uc_link = &own_context_;
    thread.finished = false;
    thread.copy_groups = {{}};
    ++unfinished_;
    makecontext(
        &thread.context,
        [] {
          Scheduler& self = *active;
          self.kernel_(EmulatedTeam(self, self.rank_, self.current_, self.scratch_.data()));
          self.threads[self.current_].finished = true;
          --self.unfinished_;
        },
        0);
    // AddressSanitizer would otherwise clear its record of the whole stack at every switch.
    thread.context.uc_stack = {};
  }

  bool run_warp(int first) {
    const auto order = static_cast<int>(random_.below(warp_size));
    bool ran = false;
    for (int lane = 0; lane < warp_size; ++lane) {
      current_ = first + (lane ^ order);
      Thread& thread = threads[current_];
      if (thread.finished ||
          (thread.awaited != nullptr && thread.awaited->round == thread.awaited_round))
        continue;
      thread.awaited = nullptr;
      swapcontext(&own_context_, &thread.context);
      ran = true;
    }
    return ran;
  }

  const std::function<void(const EmulatedTeam&)>& kernel_;
  std::vector<detail::Chunk> scratch_;
  generators::Random random_{0};
  ucontext_t own_context_{};
  Index rank_ = 0;
  int current_ = 0;
  int unfinished_ = 0;
};

void EmulatedTeam::barrier() const {
  scheduler_.meet(scheduler_.team_meeting, static_cast<int>(scheduler_.threads.size()));
}

void EmulatedTeam::pause() const { scheduler_.give_way(); }

const EmulatedTeam::Offer* EmulatedTeam::exchange(const void* mine, std::size_t bytes) const {
  Scheduler::Warp& own = scheduler_.warps[warp()];
  auto& offers = own.offers[own.meeting.round % 2];
  std::memcpy(&offers[lane()], mine, bytes);
  scheduler_.meet(own.meeting, warp_size);
  return offers.data();
}

std::uint32_t EmulatedTeam::ballot(bool vote) const {
  const double mine = vote ? 1 : 0;
  const Offer* votes = exchange(&mine, sizeof(mine));
  std::uint32_t bits = 0;
  for (int other = 0; other < warp_size; ++other)
    bits |= (votes[other].part[0] != 0 ? 1U : 0U) << other;
  return bits;
}

void EmulatedTeam::multiply_add(double (&c)[4], double a_top, double a_bottom, double b) const {
  const Offer mine{{a_top, a_bottom, b}};
  const Offer* offers = exchange(&mine, sizeof(mine));
  for (int i = 0; i < 4; ++i) {
    for (int depth = 0; depth < 4; ++depth) {
      c[i] += offers[lane() / 4 * 4 + depth].part[i / 2] *
              offers[(lane() % 4 * 2 + i % 2) * 4 + depth].part[2];
    }
  }
}

void EmulatedTeam::queue_copy(void* to, const void* from, std::size_t bytes) const {
  std::memset(to, 0xff, bytes);  // Whoever reads it now gets NaN.
  scheduler_.threads[thread_].copy_groups.back().push_back({to, from, bytes});
}

void EmulatedTeam::commit_copies() const { scheduler_.threads[thread_].copy_groups.emplace_back(); }

void EmulatedTeam::finish_copies(std::size_t pending) const {
  for (auto& groups = scheduler_.threads[thread_].copy_groups; groups.size() > pending + 1;
       groups.pop_front()) {
    for (const auto& [to, from, bytes] : groups.front()) {
      from != nullptr ? std::memcpy(to, from, bytes) : std::memset(to, 0, bytes);
    }
  }
}

void emulate_teams(Index count, int threads, int scratch_bytes,
                   const std::function<void(const EmulatedTeam&)>& kernel) {
  if (count == 0) return;
  Scheduler scheduler(threads, scratch_bytes, kernel);
  for (Index rank = 0; rank < count; ++rank) scheduler.run_team(rank);
}

}  // namespace longstride::tests
