#pragma once

// What one processor of a GPU holds, and how many teams of a kernel that is.

#include <longstride/base/index.hpp>

namespace longstride::arch {

struct ProcessorLimits {
  int scratch_bytes;
  int threads;
  int reserved_bytes = 0;  ///< Scratch memory that the driver takes for each team.
};

/// A team's scratch memory starts at a multiple of this.
inline constexpr int scratch_alignment = 128;

/// What Kokkos and the alignment add to a team's scratch memory.
constexpr int scratch_overhead(int threads) { return scratch_alignment + 8 * (threads + 2) + 16; }

/// How many of the `wanted` teams a processor holds at once.
constexpr int resident_teams(const ProcessorLimits& limits, int threads, int scratch_bytes,
                             int wanted) {
  const int footprint = scratch_bytes + scratch_overhead(threads) + limits.reserved_bytes;
  return detail::smaller(
      wanted, detail::smaller(limits.threads / threads, limits.scratch_bytes / footprint));
}

/// Kernel::teams_per_processor is a wish, which only the largest processors may grant.
template <class Kernel>
constexpr int resident_teams(const ProcessorLimits& limits) {
  return resident_teams(limits, Kernel::threads, Kernel::scratch_bytes,
                        Kernel::teams_per_processor);
}

}  // namespace longstride::arch
