#pragma once

// The constants of the triangular solve.

#include <longstride/base/index.hpp>

namespace longstride::detail::triangular {

// Teams.

/// A row gets enough lanes, up to a warp, for each to hold this many entries in registers.
inline constexpr int entries_per_lane = 4;
/// Where teams may wait, a lane takes most entries while its row is still far from the front. So a
/// row that has this many lanes gets more only when each has so many entries, and more rows fit.
inline constexpr int usual_lanes_shift = 2;
inline constexpr int entries_per_busy_lane = 32;
/// The most rows of a bundle. A byte says which of its earlier rows a row needs.
inline constexpr int largest_bundle = 8;
/// A row that is too long for one warp is cut into pieces of this many entries.
inline constexpr Index piece_entries = 512;
/// A slice's gate is found in so many steps to what it needs, each over at least a team's slices.
inline constexpr int gate_steps = 3;
inline constexpr Index gate_distance = 8;
/// How much of x a device's cache is taken to hold, beside the matrix that streams through it.
constexpr Index cached_solution_bytes(Index cache_bytes) { return cache_bytes / 3; }

/// One warp takes about as long for this many entries as the device does for all of them.
constexpr Index longest_whole_row(Index entry_count, Index processors) {
  return larger(2 * piece_entries, entry_count / (4 * processors));
}

/// The same for a warp's rows in the search for levels. Each warp with more costs two launches.
constexpr Index most_entries_of_a_warp(Index entry_count, Index processors) {
  return larger(Index{1} << 15, entry_count / (2 * processors));
}

/// Without the polling, a launch gets through its rows and entries sooner. That pays for a launch
/// at each level only if they are very wide.
constexpr bool launches_levels(Index levels, Index items, Index processors) {
  return items / (processors * 16384) >= levels - 1;
}

/// Far more than the warps ahead of one take for their levels, if they run beside it.
constexpr Index patience_in_rounds(Index processors) { return 2048 * processors; }

// Host threads. Work counts entries, of a third of a nanosecond each.

inline constexpr Index work_of_a_row = 4;
inline constexpr Index least_stretch_work = Index{1} << 14;
inline constexpr Index most_stretch_work = Index{1} << 18;
/// So much work in each level of a stretch hides the latency of its divisions.
inline constexpr Index wanted_level_work = 48;
/// A thread tells the others of its progress after this much.
inline constexpr Index segment_work = 2048;
/// And they learn of it so much later.
inline constexpr Index signal_work = 512;

/// A stretch runs a few segments behind the one before, so many threads need long stretches, and
/// enough of them.
constexpr Index wanted_stretch_work(Index total_work, Index threads) {
  return larger(Index{least_stretch_work},
                smaller(4 * segment_work * threads, total_work / (4 * threads)));
}

/// The right-hand sides of a pass fill a cache line.
inline constexpr int host_pass_bytes = 64;

}  // namespace longstride::detail::triangular
