#pragma once

// What kernels written for teams of warps may assume. A `Team` provides:
//
//   rank(), thread(), lane(), warp()   its place
//   scratch<T>()                       the team's scratch memory, 16-byte aligned
//   barrier(), warp_barrier()
//   ballot(), shuffle()                all 32 lanes must take part
//   multiply_add()                     a 16 x 8 x 4 matrix product in double, by one warp
//   copy_async(), commit_copies(), wait_for_copies<Pending>()
//   add(), set_bits(), minimize(), compare_and_swap()   atomics that return the old value
//   peek()                             a read that may meet those atomics
//   publish(), poll(), pause()         values that other teams wait for
//
// `Teams::launch` starts such a kernel. arch/cuda/teams.hpp implements
// both for CUDA, and the tests emulate them on the host.

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail {

inline constexpr int warp_size = 32;
inline constexpr std::uint32_t whole_warp = 0xffffffffU;

/// Kokkos refuses more than 48 KiB a team, its own words and the alignment included.
constexpr int largest_scratch(int threads) { return 48 * 1024 - 8 * (threads + 2) - 128; }

/// The sum over each aligned group of `lanes` lanes, in an order that never changes.
template <class Team, class T>
LONGSTRIDE_INLINE T sum_over_lanes(const Team& team, T value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value += team.shuffle(value, team.lane() ^ distance);
  }
  return value;
}

}  // namespace longstride::detail
