#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include <longstride/arch/teams.hpp>

// The Team of core/warp.hpp on one host thread, with a stack for each of its threads. A warp runs
// as far ahead of the others as barriers allow, and copies arrive as late as they may, so missing
// synchronization shows.
namespace longstride::tests {

class Scheduler;

class EmulatedTeam {
 public:
  EmulatedTeam(Scheduler& scheduler, Index rank, int thread, void* scratch)
      : scheduler_(scheduler), rank_(rank), thread_(thread), scratch_(scratch) {}

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] int thread() const { return thread_; }
  [[nodiscard]] int lane() const { return thread_ % detail::warp_size; }
  [[nodiscard]] int warp() const { return thread_ / detail::warp_size; }
  template <class T>
  [[nodiscard]] T* scratch() const {
    return static_cast<T*>(scratch_);
  }

  void barrier() const;
  void warp_barrier() const { static_cast<void>(ballot(false)); }
  void pause() const;
  [[nodiscard]] std::uint32_t ballot(bool vote) const;
  void multiply_add(double (&c)[4], double a_top, double a_bottom, double b) const;

  template <class T>
  [[nodiscard]] T shuffle(T value, int from_lane) const {
    static_assert(sizeof(T) <= sizeof(Offer));
    std::memcpy(static_cast<void*>(&value), exchange(&value, sizeof(T)) + from_lane, sizeof(T));
    return value;
  }

  template <class T>
  void copy_async(T* to, const T* from, bool present) const {
    queue_copy(to, present ? from : nullptr, sizeof(T));
  }
  void commit_copies() const;
  template <int Pending>
  void wait_for_copies() const {
    finish_copies(Pending);
  }

  static std::uint32_t peek(const std::uint32_t* word) { return *word; }
  template <class T>
  static T add(T* sum, T term) {
    return std::exchange(*sum, *sum + term);
  }
  static std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) {
    return std::exchange(*word, *word | bits);
  }
  static std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) {
    return std::exchange(*word, std::min(*word, value));
  }
  static std::uint32_t compare_and_swap(std::uint32_t* word, std::uint32_t expected,
                                        std::uint32_t desired) {
    return std::exchange(*word, *word == expected ? desired : *word);
  }
  template <class T>
  static void publish(T* to, const T& value) {
    *to = value;
  }
  template <class T>
  static T poll(const T* from) {
    return *from;
  }

  struct Offer {
    double part[3];
  };

 private:
  /// Waits for the whole warp, and returns what each lane gave.
  const Offer* exchange(const void* mine, std::size_t bytes) const;
  void queue_copy(void* to, const void* from, std::size_t bytes) const;
  void finish_copies(std::size_t pending) const;

  Scheduler& scheduler_;
  Index rank_;
  int thread_;
  void* scratch_;
};

/// Runs the teams one after another. Throws if their threads wait for each other for ever.
void emulate_teams(Index count, int threads, int scratch_bytes,
                   const std::function<void(const EmulatedTeam&)>& kernel);

}  // namespace longstride::tests
