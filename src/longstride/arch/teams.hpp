#pragma once

// What a kernel for GPUs may assume. Each back end supplies one `Team` class:
//
//   Exec, launch(), device(), free_memory()             the device
//   processors(), cache_bytes(), limits                 its size, and what each processor holds
//   largest_team, largest_league(), largest_scratch()   the limits of a launch
//   lanes, Mask, rank(), thread(), lane(), warp()       the width of a warp, and a thread's place
//   scratch<T>()                                        the team's memory, 16-byte aligned
//   barrier(), warp_barrier()
//   ballot(), shuffle()                                 every lane of the warp must take part
//   add(), set_bits(), minimize(), compare_and_swap()   integer atomics in a team; give the old
//   value peek()                                              a read that may meet those atomics
//   prefetch()                                          a hint that may do nothing
//
// The rest are optional traits. A kernel that uses one has a stand-in for it.
//
//   has_fast_double       float kernels may compute in double
//   has_double_mma        double_mma(), in double, with the layout `Fragments`
//   has_half_mma          load_half_fragments() and half_mma(), with 32 lanes and QuadFragments
//   copies_async          copy_async(), commit_copies(), wait_for_copies<Pending>()
//   reduces_warps         greatest_in_warp(), of 32-bit words
//   may_wait              publish(), poll() and pause(), for values from teams that started earlier
//
// The lanes of a warp may run in lockstep, so a lane never spins on a value that its warp writes.

#include <cstdint>
#include <type_traits>

#include <longstride/arch/bits.hpp>
#include <longstride/arch/limits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::arch {

/// How a warp shares a product of side x 4 by 4 x side. A lane gives A(group, k) and
/// B(k, group), and holds `results` elements of row `group` of C.
template <int Lanes>
struct QuadFragments {
  static constexpr int side = Lanes / 4;
  static constexpr int results = side / 4;

  LONGSTRIDE_INLINE static constexpr int group(int lane) { return lane / 4; }
  LONGSTRIDE_INLINE static constexpr int k_of(int lane) { return lane % 4; }
  LONGSTRIDE_INLINE static constexpr int result_column(int k, int result) {
    return k * results + result;
  }
};

/// What all Team classes share. The optional traits are off until a class turns them on.
template <int Lanes>
class BasicTeam {
 public:
  static_assert(Lanes == 32 || Lanes == 64);
  static constexpr int lanes = Lanes;
  static constexpr int lanes_shift = Lanes == 32 ? 5 : 6;
  using Mask = std::conditional_t<Lanes == 32, std::uint32_t, std::uint64_t>;
  static constexpr Mask all_lanes = ~Mask{0};

  static constexpr bool has_fast_double = false;
  static constexpr bool has_double_mma = false;
  static constexpr bool has_half_mma = false;
  static constexpr bool copies_async = false;
  static constexpr bool may_wait = false;
  static constexpr bool reduces_warps = false;
  using Fragments = QuadFragments<Lanes>;

  LONGSTRIDE_INLINE BasicTeam(Index rank, int thread) : rank_(rank), thread_(thread) {}

  [[nodiscard]] LONGSTRIDE_INLINE Index rank() const { return rank_; }
  [[nodiscard]] LONGSTRIDE_INLINE int thread() const { return thread_; }
  [[nodiscard]] LONGSTRIDE_INLINE int lane() const { return thread_ & (lanes - 1); }
  [[nodiscard]] LONGSTRIDE_INLINE int warp() const { return thread_ >> lanes_shift; }

  LONGSTRIDE_INLINE static void prefetch(const void*) {}

 private:
  Index rank_;
  int thread_;
};

/// A kernel that is right however its threads form warps. Only these may be compiled in users'
/// code.
template <class Kernel>
concept IgnoresWarps = Kernel::ignores_warps;

/// A value as the words that a shuffle or an atomic moves.
template <class T, class Word = std::uint32_t>
struct WordsOf {
  Word word[sizeof(T) / sizeof(Word)];
};

}  // namespace longstride::arch
