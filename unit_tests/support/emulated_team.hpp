#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstring>
#include <stdexcept>
#include <utility>

#include <longstride/arch/teams.hpp>
#include <longstride/base/scalar_type.hpp>
#include "support/emulator.hpp"
#include "support/recorder.hpp"

// The Team of arch/teams.hpp on the emulator, with either width, and all optional traits or none.
namespace longstride::tests {

/// The layout of a 16 x 16 x 4 instruction in which neighbouring lanes hold neighbouring rows.
struct RowFirstFragments {
  static constexpr int side = 16;
  static constexpr int results = 4;
  static constexpr int group(int lane) { return lane % side; }
  static constexpr int k_of(int lane) { return lane / side; }
  static constexpr int result_column(int k, int result) { return k + 4 * result; }
};

/// If it is positive, so many launches from now the last one throws std::runtime_error.
inline int launches_until_failure = 0;

template <int Lanes, bool HasTraits>
class EmulatedTeam : public arch::BasicTeam<Lanes> {
  using Base = arch::BasicTeam<Lanes>;
  using Offer = EmulatedThread::Offer;

 public:
  using Mask = typename Base::Mask;
  using Fragments =
      std::conditional_t<HasTraits && Lanes == 64, RowFirstFragments, typename Base::Fragments>;
  static constexpr bool has_fast_double = HasTraits;
  static constexpr bool has_double_mma = HasTraits;
  static constexpr bool has_half_mma = HasTraits && Lanes == 32;
  static constexpr bool copies_async = HasTraits;
  static constexpr bool may_wait = HasTraits;
  static constexpr bool reduces_warps = HasTraits;

  static constexpr arch::ProcessorLimits limits{228 << 10, 2048};
  static constexpr int largest_team = 512;
  /// So small that ordinary tests need several launches.
  static constexpr Index largest_league(int) { return 3; }
  static constexpr int largest_scratch(int threads) {
    return 48 * 1024 - arch::scratch_overhead(threads);
  }
  template <class Exec>
  static Index processors(const Exec&) {
    return 1;
  }

  template <class Exec>
  static Index cache_bytes(const Exec&) {
    return Index{48} << 20;
  }

  template <class Exec, class Kernel>
  static void launch(const char* label, const Exec&, Index first_team, int teams,
                     const Kernel& kernel) {
    if (launches_until_failure > 0 && --launches_until_failure == 0)
      throw std::runtime_error("the launch failed");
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

  [[nodiscard]] std::uint32_t greatest_in_warp(std::uint32_t word) const
    requires HasTraits
  {
    const double mine = word;
    const Offer* words = self_.exchange(&mine, sizeof(mine));
    for (int other = 0; other < Lanes; ++other)
      word = std::max(word, static_cast<std::uint32_t>(words[other].part[0]));
    return word;
  }

  template <class T>
  [[nodiscard]] T shuffle(T value, int from_lane) const {
    static_assert(sizeof(T) <= sizeof(Offer));
    std::memcpy(static_cast<void*>(&value),
                self_.exchange(static_cast<const void*>(&value), sizeof(T)) + from_lane, sizeof(T));
    return value;
  }

  template <class Word>
  static Word peek(const Word* word) {
    return *word;
  }
  /// A floating-point sum would depend on the order of the threads.
  template <std::integral Word>
  static Word add(Word* sum, Word term) {
    return std::exchange(*sum, *sum + term);
  }
  static std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) {
    return std::exchange(*word, *word | bits);
  }
  static std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) {
    return std::exchange(*word, std::min(*word, value));
  }
  template <class Word>
  static Word compare_and_swap(Word* word, Word expected, Word desired) {
    return std::exchange(*word, *word == expected ? desired : *word);
  }

  void double_mma(double (&c)[2 * Fragments::results], double a_top, double a_bottom, double b,
                  bool wanted = true) const
    requires HasTraits
  {
    if (!wanted) return;
    const Offer mine{{a_top, a_bottom, b, 0}};
    const Offer* offers = self_.exchange(&mine, sizeof(mine));
    const auto given = [offers](int group, int k) {
      return offers[Lanes == 64 ? k * Fragments::side + group : group * 4 + k].part;
    };
    const int row = Fragments::group(this->lane());
    for (int i = 0; i < 2 * Fragments::results; ++i) {
      const int column =
          Fragments::result_column(Fragments::k_of(this->lane()), i % Fragments::results);
      for (int k = 0; k < 4; ++k) {
        c[i] += given(row, k)[i / Fragments::results] * given(column, k)[2];
      }
    }
  }

  void load_half_fragments(std::uint32_t (&pairs)[4], const std::uint16_t* line,
                           bool transposed) const
    requires has_half_mma
  {
    require_aligned(line, 16);
    const Offer* lines = self_.exchange(line, 16);
    const auto element = [&](int block, int k) {
      const int group = Fragments::group(this->lane());
      const Offer& source = lines[8 * block + (transposed ? k : group)];
      return std::uint32_t{detail::bit_cast<Halves>(source).word[transposed ? group : k]};
    };
    const int k = 2 * Fragments::k_of(this->lane());
    for (int block = 0; block < 4; ++block)
      pairs[block] = element(block, k) | element(block, k + 1) << 16;
  }

  template <bool IsBrainFloat>
    requires has_half_mma
  void half_mma(float (&c)[4], const std::uint32_t (&a)[4], std::uint32_t b_first,
                std::uint32_t b_second) const {
    const std::uint32_t mine[] = {a[0], a[1], a[2], a[3], b_first, b_second};
    const Offer* offers = self_.exchange(mine, sizeof(mine));
    const auto given = [&](int group, int pair, int k) {
      const std::uint32_t bits =
          detail::bit_cast<Halves>(offers[group * 4 + k % 8 / 2]).word[2 * pair + k % 2];
      return IsBrainFloat ? detail::bit_cast<float>(bits << 16) : detail::widen_float16(bits);
    };
    for (int i = 0; i < 4; ++i) {
      const int column = Fragments::result_column(Fragments::k_of(this->lane()), i % 2);
      for (int k = 0; k < 16; ++k) {
        c[i] += given(Fragments::group(this->lane()), k / 8 * 2 + i / 2, k) *
                given(column, 4 + k / 8, k);
      }
    }
  }

  template <class T>
    requires HasTraits
  void copy_async(T* to, const T* from, bool present, bool wanted = true) const {
    if (!wanted) return;
    require_aligned(to, alignof(T));
    if (present) require_aligned(from, alignof(T));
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
  using Halves = arch::WordsOf<Offer, std::uint16_t>;

  static void require_aligned(const void* address, std::size_t bytes) {
    if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0)
      throw std::logic_error("a device would refuse this misaligned address");
  }

  EmulatedTeam(const EmulatedThread& self, Index rank, int thread)
      : Base(rank, thread), self_(self) {}

  const EmulatedThread& self_;
};

}  // namespace longstride::tests
