#pragma once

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
/// The scratch memory of a team's matrices, and of its right sides.
inline constexpr int matrix_scratch_bytes = 43 << 10;
inline constexpr int vector_scratch_bytes = 8 << 10;

}  // namespace longstride::detail::dense_lu::tuning
