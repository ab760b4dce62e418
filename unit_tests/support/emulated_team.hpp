#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include <longstride/arch/teams.hpp>
#include "support/emulator.hpp"
#include "support/recorder.hpp"

// The Team of arch/teams.hpp on the emulator, with either width, and all optional traits or none.
namespace longstride::tests {

/// The layout of a 16 x 16 x 4 instruction in which neighbouring lanes hold neighbouring rows.
struct RowFirstFragments {
  static constexpr int side = 16;
  static constexpr int results = 4;
  static constexpr int group(int lane) { return lane % side; }
  static constexpr int depth(int lane) { return lane / side; }
  static constexpr int result_column(int depth, int result) { return depth + 4 * result; }
};

template <int Lanes, bool HasTraits>
class EmulatedTeam : public arch::BasicTeam<Lanes> {
  using Base = arch::BasicTeam<Lanes>;
  using Offer = EmulatedThread::Offer;

 public:
  using Mask = typename Base::Mask;
  using Fragments =
      std::conditional_t<HasTraits && Lanes == 64, RowFirstFragments, typename Base::Fragments>;
  static constexpr bool has_fast_double = HasTraits;
  static constexpr bool multiplies_matrices = HasTraits;
  static constexpr bool copies_async = HasTraits;
  static constexpr bool may_wait = HasTraits;

  static constexpr int largest_team = 512;
  /// So small that ordinary tests need several launches.
  static constexpr Index largest_league(int) { return 3; }
  static constexpr int largest_scratch(int threads) {
    return arch::usable_scratch(48 * 1024, threads);
  }
  template <class Exec>
  static Index processors(const Exec&) {
    return 1;
  }

  template <class Exec, class Kernel>
  static void launch(const char* label, const Exec&, Index first_team, int teams,
                     const Kernel& kernel) {
    Recorder::note_kernel(label);
    emulate_teams({teams, Kernel::threads, Lanes, Kernel::scratch_bytes},
                  [&](const EmulatedThread& self, Index rank, int thread) {
                    kernel(EmulatedTeam(self, first_team + rank, thread));
                  });
  }

  template <class T>
  [[nodiscard]] T* scratch() const {
    return static_cast<T*>(self_.scratch());
  }

  void barrier() const { self_.barrier(); }
  void warp_barrier() const { static_cast<void>(ballot(false)); }

  [[nodiscard]] Mask ballot(bool vote) const {
    const double mine = vote ? 1 : 0;
    const Offer* votes = self_.exchange(&mine, sizeof(mine));
    Mask bits = 0;
    for (int other = 0; other < Lanes; ++other) bits |= Mask{votes[other].part[0] != 0} << other;
    return bits;
  }

  template <class T>
  [[nodiscard]] T shuffle(T value, int from_lane) const {
    static_assert(sizeof(T) <= sizeof(Offer));
    std::memcpy(static_cast<void*>(&value),
                self_.exchange(static_cast<const void*>(&value), sizeof(T)) + from_lane, sizeof(T));
    return value;
  }

  static std::uint32_t peek(const std::uint32_t* word) { return *word; }

  /// Outside scratch memory it flushes subnormal floats to zero, as NVIDIA's devices do.
  template <class T>
  T add(T* sum, T term) const {
    const auto flushed = [&](T value) {
      if constexpr (std::is_same_v<T, float>) {
        if (std::fpclassify(value) == FP_SUBNORMAL && !self_.is_in_scratch(sum)) return T{};
      }
      return value;
    };
    return std::exchange(*sum, flushed(flushed(*sum) + flushed(term)));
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

  void multiply_add(double (&c)[2 * Fragments::results], double a_top, double a_bottom,
                    double b) const
    requires HasTraits
  {
    const Offer mine{{a_top, a_bottom, b}};
    const Offer* offers = self_.exchange(&mine, sizeof(mine));
    const auto given = [offers](int group, int depth) {
      return offers[Lanes == 64 ? depth * Fragments::side + group : group * 4 + depth].part;
    };
    const int row = Fragments::group(this->lane());
    for (int i = 0; i < 2 * Fragments::results; ++i) {
      const int column =
          Fragments::result_column(Fragments::depth(this->lane()), i % Fragments::results);
      for (int depth = 0; depth < 4; ++depth) {
        c[i] += given(row, depth)[i / Fragments::results] * given(column, depth)[2];
      }
    }
  }

  template <class T>
    requires HasTraits
  void copy_async(T* to, const T* from, bool present) const {
    self_.queue_copy(to, present ? from : nullptr, sizeof(T));
  }
  void commit_copies() const
    requires HasTraits
  {
    self_.commit_copies();
  }
  template <int Pending>
    requires HasTraits
  void wait_for_copies() const {
    self_.finish_copies(Pending);
  }

  template <class T>
    requires HasTraits
  static void publish(T* to, const T& value) {
    *to = value;
  }
  template <class T>
    requires HasTraits
  T poll(const T* from) const {
    self_.spin();
    return *from;
  }
  void pause() const
    requires HasTraits
  {
    self_.spin();
  }

 private:
  EmulatedTeam(const EmulatedThread& self, Index rank, int thread)
      : Base(rank, thread), self_(self) {}

  const EmulatedThread& self_;
};

}  // namespace longstride::tests
