#pragma once

#include <algorithm>

#include <longstride/base/index.hpp>

namespace longstride::detail::dense_lu::tuning {

/// Places within one matrix then fit 32 bits.
inline constexpr Index widest = Index{1} << 15;

/// The working copies of all threads or teams together, unless one alone is larger.
inline constexpr Index most_work_bytes = Index{128} << 20;

/// A host thread is worth this many multiply-adds, where a step costs `step_work` besides.
inline constexpr Index least_thread_work = Index{1} << 16;
inline constexpr Index step_work = 128;

inline constexpr int team_shift = 8;
inline constexpr int team_threads = 1 << team_shift;
/// The scratch memory of a team's right sides.
inline constexpr int vector_scratch_bytes = 8 << 10;

/// Fewer do not repay the start of a team.
inline constexpr int least_staged_bytes = 16 << 10;
/// Larger results go from registers to the device's memory directly.
inline constexpr int most_staged_bytes = 40 << 10;

/// How many teams leave each thread the registers for so many bytes of values, and for its indices.
constexpr int teams_with_tiles(int threads, int bytes) {
  return std::clamp((64 << 10) / (threads * (bytes / 4 + 36)), 1, 16);
}

constexpr int shift_of(int n) { return n > 1 ? 1 + shift_of(n / 2) : 0; }

}  // namespace longstride::detail::dense_lu::tuning
